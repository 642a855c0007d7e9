import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

interface ButtonProps extends ComponentProps<'button'> {
  kind?: 'primary' | 'danger' | 'quiet';
  icon?: LucideIcon;
  /** Ignores clicks but keeps the focus, which `disabled` would drop. */
  busy?: boolean;
}

export function Button({ kind, icon: Icon, busy, children, onClick, ...rest }: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      className="button"
      data-kind={kind}
      aria-disabled={busy || undefined}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      {busy ? <LoaderCircle className="spinning" /> : Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: ButtonProps & { label: string; icon: LucideIcon }): ReactNode {
  return <Button kind="quiet" aria-label={label} title={label} {...rest} />;
}
