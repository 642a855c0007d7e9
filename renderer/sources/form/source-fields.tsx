import { useState, type ReactNode } from 'react';
import { PRIVATE_NETWORK } from '../../../shared/plain-words.ts';
import { urlHoldsCredential } from '../../../shared/servers/credential-hints.ts';
import { WITHHELD } from '../../../shared/servers/withheld-urls.ts';
import { sourceTitle } from '../../../shared/titles.ts';
import type { Draft } from '../../forms/draft.tsx';
import { Advanced } from '../../ui/advanced.tsx';
import { Check, Select, TextField } from '../../ui/fields.tsx';
import { AuthFields } from './auth-fields.tsx';
import { blankNotes } from './setting.ts';
import { SettingList } from './setting-list.tsx';
import type { AuthDraft, SourceForm } from './source-form.ts';
import { UnusualSignInFields } from './unusual-sign-in-fields.tsx';

export function PrivateNetworkCheck(props: {
  checked: boolean;
  onChange: (checked: boolean) => void;
}): ReactNode {
  return (
    <Check label={PRIVATE_NETWORK} hint="Otherwise Nova reaches only public HTTPS addresses." {...props} />
  );
}

export function DisplayNameField({
  others,
  ...props
}: {
  /** The workspace's other sources. */
  others: Parameters<typeof sourceTitle>[0][];
  value: string;
  onChange: (value: string) => void;
  placeholder?: string;
}): ReactNode {
  const isTaken = others.some(
    (other) => sourceTitle(other).toLowerCase() === props.value.trim().toLowerCase(),
  );
  return (
    <TextField
      label="Show it as"
      hint={
        isTaken
          ? 'Another source is shown as this too. A prompt would not tell you which one is meant.'
          : undefined
      }
      maxLength={100}
      {...props}
    />
  );
}

export function urlHint(url: string): string | undefined {
  if (url.includes(WITHHELD))
    return `${WITHHELD} stands for a key. Leave it to keep that key, or type a new one over it.`;
  return urlHoldsCredential(url) ? 'Nova will not show the key in this address again.' : undefined;
}

function NameField({ draft }: { draft: Draft<SourceForm> }): ReactNode {
  return (
    <TextField
      label="Name for assistants"
      hint="Letters, digits, - and _."
      required
      maxLength={56}
      pattern={String.raw`(?!.*__)[\w\-]+`}
      title="Use only letters, digits, - and _, and never two _ in a row."
      {...draft.field('name')}
    />
  );
}

interface SourceFieldsProps {
  draft: Draft<SourceForm>;
  authSuggestions?: AuthDraft[];
  /** For a dialog that shows the command itself. */
  foldsCommand?: boolean;
  /** More for the “Advanced” fold. */
  children?: ReactNode;
}

/** Whatever the source starts with stays in view. The parts that it does not use are folded away. */
export function SourceFields({
  draft,
  authSuggestions,
  foldsCommand,
  children,
}: SourceFieldsProps): ReactNode {
  const { field, value } = draft;
  const [start] = useState(value);
  const isLocal = value.transport === 'stdio';
  const forApi = value.transport === 'api';
  const optional = isLocal
    ? [
        {
          isInView: !foldsCommand,
          part: (
            <TextField
              key="command"
              label="Program"
              className="code"
              hint="It runs on this computer, with your rights."
              required
              {...blankNotes(value.command)}
              {...field('command')}
            />
          ),
        },
        {
          isInView: !foldsCommand && start.args.length > 0,
          part: (
            <SettingList
              key="args"
              title="Arguments"
              one="an argument"
              command={value.command}
              {...field('args')}
            />
          ),
        },
        {
          isInView: start.env.length > 0,
          part: (
            <SettingList
              key="env"
              title="Environment variables"
              one="an environment variable"
              {...field('env')}
            />
          ),
        },
        {
          isInView: start.cwd !== '',
          part: (
            <TextField
              key="cwd"
              label="Working folder"
              className="code"
              placeholder="Optional"
              {...blankNotes(value.cwd)}
              {...field('cwd')}
            />
          ),
        },
      ]
    : [
        {
          isInView: start.headers.length > 0,
          part: <SettingList key="headers" title="Headers" one="a header" {...field('headers')} />,
        },
      ];
  return (
    <>
      {!isLocal && (
        <>
          <TextField
            // Drawn afresh, since a fault of the address may be gone with the tick below.
            key={String(value.allowPrivateNetwork)}
            label={forApi ? 'Base URL' : 'URL'}
            type="url"
            className="code"
            hint={urlHint(value.url)}
            required
            {...blankNotes(value.url, value.urlNote)}
            {...field('url')}
            name="url baseUrl"
          />
          <PrivateNetworkCheck {...draft.flag('allowPrivateNetwork')} />
          <AuthFields forApi={forApi} suggestions={authSuggestions} {...field('auth')} />
        </>
      )}
      {optional.map(({ isInView, part }) => isInView && part)}
      <Advanced>
        <div className="columns">
          <NameField draft={draft} />
          {!isLocal && !forApi && (
            <Select
              label="Transport"
              options={[
                ['http', 'Streamable HTTP'],
                ['sse', 'HTTP with SSE (older servers)'],
              ]}
              {...field('transport')}
            />
          )}
        </div>
        {optional.map(({ isInView, part }) => !isInView && part)}
        {value.auth.type === 'oauth' && <UnusualSignInFields {...field('auth')} />}
        {children}
      </Advanced>
    </>
  );
}
