import { useState, type ReactNode } from 'react';
import type { Api, DocumentChanges } from '../../shared/contract/apis.ts';
import { sourceTitle } from '../../shared/titles.ts';
import { InfoDialog } from '../forms/form-dialog.tsx';
import { Button } from '../ui/button.tsx';
import { Row, Rows, Section } from '../ui/layout.tsx';
import { Callout } from '../ui/marks.tsx';
import { Visible } from '../ui/visible.tsx';
import { count, listed, moment } from '../ui/words.ts';

const KINDS = [
  ['renamed', 'Renamed'],
  ['changed', 'Changed'],
  ['added', 'Added'],
  ['removed', 'Removed'],
] as const;

export function summaryOf({ counts }: DocumentChanges): string {
  const parts = KINDS.flatMap(([kind]) =>
    counts[kind] > 0 ? `${counts[kind].toLocaleString()} ${kind}` : [],
  );
  return parts.length > 0 ? `Tools: ${listed(parts)}.` : 'Its tools are the same as before.';
}

/** A block follows its route, so it does not reach a tool that takes over under another path and name. */
function LostBlocks({ api: { blockedTools, documentChanges: changes } }: { api: Api }): ReactNode {
  const lost = changes?.removed.filter(({ name }) => blockedTools?.includes(name)) ?? [];
  if (lost.length === 0 || !changes?.counts.added) return null;
  return (
    <Callout
      tone="warn"
      title={`${count(lost.length, 'tool that you blocked is', 'tools that you blocked are')} gone.`}
    >
      Check whether an added tool does the same as <Visible text={listed(lost.map(({ route }) => route))} />.
      The block has not moved to any of them.
    </Callout>
  );
}

export function ShowChanges({ api }: { api: Api }): ReactNode {
  const { documentChanges: changes } = api;
  const [open, setOpen] = useState(false);
  const kinds = KINDS.filter(([kind]) => changes?.counts[kind]);
  if (!changes || kinds.length === 0) return null;
  return (
    <>
      <Button onClick={() => setOpen(true)}>What changed…</Button>
      {open && (
        <InfoDialog
          wide
          title={`The latest document of ${sourceTitle(api)}`}
          lead={`Read ${moment(changes.readAt)}. What you had blocked, allowed or set to ask stays with the same routes.`}
          onClose={() => setOpen(false)}
        >
          <div className="stack" tabIndex={0}>
            <LostBlocks api={api} />
            {kinds.map(([kind, title]) => {
              const unlisted = changes.counts[kind] - changes[kind].length;
              return (
                <Section
                  key={kind}
                  title={title}
                  hint={unlisted > 0 && `${unlisted.toLocaleString()} more are not listed.`}
                >
                  <Rows>
                    {changes[kind].map((tool) => (
                      <Row
                        key={tool.name}
                        title={
                          <Visible text={'was' in tool ? `${String(tool.was)} → ${tool.name}` : tool.name} />
                        }
                        detail={<Visible text={tool.route} />}
                      />
                    ))}
                  </Rows>
                </Section>
              );
            })}
          </div>
        </InfoDialog>
      )}
    </>
  );
}

/** Tells of a new document until the person has put the notice away. */
export function DocumentNews({ api }: { api: Api }): ReactNode {
  const key = `document seen ${api.id}`;
  const [seen, setSeen] = useState(() => localStorage.getItem(key));
  const changes = api.documentChanges;
  if (!changes || changes.readAt === seen || api.health === 'reading') return null;
  const dismiss = (): void => {
    localStorage.setItem(key, changes.readAt);
    setSeen(changes.readAt);
  };
  return (
    <>
      <Callout
        tone="accent"
        role="status"
        title={`New document, read ${moment(changes.readAt)}.`}
        action={
          <>
            <ShowChanges api={api} />
            <Button kind="quiet" onClick={dismiss}>
              Dismiss
            </Button>
          </>
        }
      >
        {summaryOf(changes)}
      </Callout>
      <LostBlocks api={api} />
    </>
  );
}
