import { CircleAlert, CircleCheck, Info, TriangleAlert, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { errorSentences } from '../../shared/error-sentences.ts';
import { NovaError } from '../../shared/errors.ts';
import { inPlainWords, withoutEnvelope } from '../../shared/plain-words.ts';
import { Visible } from './visible.tsx';

export type Tone = 'neutral' | 'accent' | 'good' | 'warn' | 'danger';

export interface Labelled {
  label: string;
  tone: Tone;
}

export function Badge({ label, tone, icon: Icon }: Labelled & { icon?: LucideIcon }): ReactNode {
  return (
    <span className="badge" data-tone={tone}>
      {Icon && <Icon />}
      {label}
    </span>
  );
}

export function Status({ label, tone }: Labelled): ReactNode {
  return (
    <span className="status" data-tone={tone}>
      {label}
    </span>
  );
}

/** An icon, or a name's initials, on a tile. */
export function Avatar({
  of: Subject,
  tone = 'accent',
}: {
  of: string | LucideIcon;
  tone?: Tone;
}): ReactNode {
  return (
    <span className="avatar" data-tone={tone} aria-hidden>
      {typeof Subject === 'string' ? (
        Subject.match(/(?<!\p{L})\p{L}/gu)
          ?.slice(0, 2)
          .join('')
          .toUpperCase()
      ) : (
        <Subject />
      )}
    </span>
  );
}

const calloutIcons: Record<Tone, LucideIcon> = {
  neutral: Info,
  accent: Info,
  good: CircleCheck,
  warn: TriangleAlert,
  danger: CircleAlert,
};

interface CalloutProps {
  tone: Tone;
  icon?: LucideIcon;
  title?: string;
  action?: ReactNode;
  role?: 'alert' | 'status';
  children?: ReactNode;
}

export function Callout({
  tone,
  icon: Icon = calloutIcons[tone],
  title,
  action,
  role,
  children,
}: CalloutProps): ReactNode {
  return (
    <div className="callout" data-tone={tone} role={role}>
      <Icon />
      <div className="grow">
        {title && <strong>{title} </strong>}
        {children}
      </div>
      {action}
    </div>
  );
}

function Quotation({ text }: { text: string }): ReactNode {
  return (
    <pre tabIndex={0}>
      <Visible text={text} shape="block" />
    </pre>
  );
}

/** Shows a failure in plain words, followed by the source's own message if there is one. */
export function Problem({ error, action }: { error: Error | null; action?: ReactNode }): ReactNode {
  if (!error) return null;
  const message = inPlainWords(error);
  const said = error instanceof NovaError && error.detail.upstream_message;
  const whole = typeof said === 'string' ? withoutEnvelope(said).trim() : '';
  const upstream = errorSentences(whole);
  return (
    <Callout tone="danger" role="alert" action={action}>
      <Visible text={message} shape="block" />
      {!message.includes(upstream) && <Quotation text={upstream} />}
      {whole !== upstream && (
        <details>
          <summary>The whole answer</summary>
          <Quotation text={whole} />
        </details>
      )}
    </Callout>
  );
}
