import { ChevronLeft, ChevronRight, type LucideIcon } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { Avatar } from './marks.tsx';

interface ScreenProps {
  title: ReactNode;
  lead?: ReactNode;
  actions?: ReactNode;
  back?: { label: string; go: () => void };
  children: ReactNode;
}

export function Screen({ title, lead, actions, back, children }: ScreenProps): ReactNode {
  const heading = useRef<HTMLHeadingElement>(null);
  // If the control that opened this screen is gone, the keyboard focus moves to the title.
  useEffect(() => {
    if (document.activeElement === document.body) heading.current?.focus();
  }, []);
  return (
    <div className="screen">
      <header>
        <div className="grow stack tight">
          {back && (
            <button
              type="button"
              className="link back cluster"
              aria-label={`Back to ${back.label}`}
              onClick={back.go}
            >
              <ChevronLeft />
              {back.label}
            </button>
          )}
          <h1 ref={heading} tabIndex={-1}>
            {title}
          </h1>
          {lead && <div className="soft">{lead}</div>}
        </div>
        <div className="cluster">{actions}</div>
      </header>
      {children}
    </div>
  );
}

interface SectionProps {
  title: string;
  hint?: ReactNode;
  action?: ReactNode;
  children?: ReactNode;
}

export function Section({ title, hint, action, children }: SectionProps): ReactNode {
  return (
    <section className="section">
      <div className="cluster">
        <div className="grow">
          <h2>{title}</h2>
          {hint && <p className="soft">{hint}</p>}
        </div>
        {action}
      </div>
      {children}
    </section>
  );
}

/** A titled card of form fields. */
export function Panel({ children, ...section }: SectionProps): ReactNode {
  return (
    <Section {...section}>
      <div className="card padded stack">{children}</div>
    </Section>
  );
}

export function Rows({ empty, children }: { empty?: string; children: ReactNode[] | undefined }): ReactNode {
  if (children?.length) return <ul className="card rows">{children}</ul>;
  return children && empty && <p className="nothing-yet">{empty}</p>;
}

interface RowProps {
  leading?: ReactNode;
  title: ReactNode;
  detail?: ReactNode;
  /** Makes the whole row a button. */
  onOpen?: () => void;
  children?: ReactNode;
}

export function RowContent({ leading, title, detail, onOpen, children }: RowProps): ReactNode {
  const text = (
    <>
      <span className="row-title truncate">{title}</span>
      {detail && <span className="row-detail">{detail}</span>}
    </>
  );
  return (
    <div className="row">
      {leading}
      {onOpen ? (
        <button type="button" className="grow row-opener" onClick={onOpen}>
          {text}
        </button>
      ) : (
        <div className="grow">{text}</div>
      )}
      {children}
      {onOpen && <ChevronRight className="soft" />}
    </div>
  );
}

export function Row(props: RowProps): ReactNode {
  return (
    <li>
      <RowContent {...props} />
    </li>
  );
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  actions?: ReactNode;
  children: ReactNode;
}

export function Empty({ icon, title, actions, children }: EmptyProps): ReactNode {
  return (
    <div className="empty">
      <Avatar of={icon} />
      <h2>{title}</h2>
      <p className="soft">{children}</p>
      {actions && <div className="cluster">{actions}</div>}
    </div>
  );
}

export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="data">
      {Object.entries(facts).map(([label, fact]) =>
        fact ? (
          <div key={label} data-beside>
            <dt>{label}</dt>
            <dd className="data-text">{fact}</dd>
          </div>
        ) : null,
      )}
    </dl>
  );
}
