import { ExternalLink, FolderOpen } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { appRegistration } from '../../../shared/apps/registration.ts';
import type { App, AppAsk } from '../../../shared/contract/apps.ts';
import { freeDisplayName, freeSourceName } from '../../../shared/free-name.ts';
import { sourceTitle } from '../../../shared/titles.ts';
import { useAction, type Call } from '../../data/actions.ts';
import { request } from '../../data/bridge.ts';
import { useSources } from '../../data/lists.ts';
import { FormDialog } from '../../forms/form-dialog.tsx';
import { Button } from '../../ui/button.tsx';
import { FieldGroup, TextField } from '../../ui/fields.tsx';
import { withSecrets } from '../form/saving-secrets.ts';
import { signIn } from '../form/sign-in.tsx';
import { DisplayNameField } from '../form/source-fields.tsx';
import { WritesChoice, type Writes } from '../form/writes-choice.tsx';

function AnswerField({
  ask,
  value,
  onChange,
}: {
  ask: AppAsk;
  value: string;
  onChange: (value: string) => void;
}): ReactNode {
  const { name, label, hint, secret, folder } = ask;
  const choose = useAction(async () => onChange((await request('chooseFolder')) ?? value));
  if (!folder)
    return (
      <TextField
        required
        autoComplete="off"
        type={secret ? 'password' : 'text'}
        {...{ name, label, hint, value, onChange }}
      />
    );
  // Chosen and never typed, so that it cannot be one that is missing.
  return (
    <FieldGroup {...{ name, label, hint }}>
      <div className="cluster">
        <Button icon={FolderOpen} onClick={() => choose.run()}>
          {value ? 'Choose another…' : 'Choose a folder…'}
        </Button>
        <code className="grow">{value}</code>
      </div>
    </FieldGroup>
  );
}

function Steps({
  app: {
    needs,
    signIn: { steps, url },
  },
}: {
  app: App;
}): ReactNode {
  const open = useAction((_call, page: string) => request('openExternal', page));
  const all = needs ? [needs, ...steps] : steps;
  return (
    <>
      {all.length > 0 && (
        <ol className="app-steps">
          {all.map((step) => (
            <li key={step}>{step}</li>
          ))}
        </ol>
      )}
      {url && (
        <div className="cluster">
          <Button icon={ExternalLink} onClick={() => open.run(url)}>
            Open {new URL(url).host}
          </Button>
        </div>
      )}
    </>
  );
}

interface AppDialogProps {
  app: App;
  onAdded: (id: string) => void;
  onBack: () => void;
}

export function AppDialog({ app, onAdded, onBack }: AppDialogProps): ReactNode {
  const sources = useSources() ?? [];
  // Fixed at the start, since the list gains this very source while the dialog is still open.
  const [others] = useState(sources);
  const [answers, setAnswers] = useState<Record<string, string>>({});
  const [writes, setWrites] = useState<Writes>('ask');
  const [typedTitle, setTypedTitle] = useState<string>();
  const title = typedTitle ?? freeDisplayName(app.name, others.map(sourceTitle));
  const signsIn = app.server.auth?.type === 'oauth';

  // Apart from the form, since the source is added whatever becomes of the sign-in.
  const signingIn = useAction(signIn);

  const add = async (call: Call): Promise<void> => {
    const name = freeSourceName(app.server.name, sources);
    const displayName = title.trim() || app.name;
    const server = await withSecrets(call, { name: displayName }, async (storeSecret) =>
      call('toolServers.register', {
        ...(await appRegistration(app, answers, storeSecret)),
        name,
        displayName,
        writes,
      }),
    );
    onAdded(server.id);
    if (signsIn) signingIn.run(server);
  };

  return (
    <FormDialog
      wide
      staysOpen
      title={`Add ${app.name}`}
      lead={app.description}
      submit={signsIn ? 'Add and sign in' : 'Add'}
      cancel="Back"
      disabled={app.asks.some(({ name, folder }) => folder && !answers[name])}
      onSubmit={add}
      onClose={onBack}
    >
      <Steps app={app} />
      {app.asks.map((ask) => (
        <AnswerField
          key={ask.name}
          ask={ask}
          value={answers[ask.name] ?? ''}
          onChange={(value) => setAnswers((given) => ({ ...given, [ask.name]: value }))}
        />
      ))}
      <WritesChoice value={writes} onChange={setWrites} />
      <DisplayNameField others={others} value={title} onChange={setTypedTitle} />
    </FormDialog>
  );
}
