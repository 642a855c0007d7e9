import { useState, type ReactNode } from 'react';
import type { Assistant, ImportOutcome } from '../../shared/contract/assistants.ts';
import { useAction } from '../data/actions.ts';
import { Button } from '../ui/button.tsx';
import { InfoDialog } from '../forms/form-dialog.tsx';
import { Row, Rows, Section } from '../ui/layout.tsx';
import { Badge, type Labelled } from '../ui/marks.tsx';
import { Visible } from '../ui/visible.tsx';
import { userLink } from './links.ts';

const results: Record<ImportOutcome['status'], Labelled> = {
  imported: { label: 'Now in Nova', tone: 'good' },
  merged: { label: 'Already in Nova', tone: 'good' },
  failed: { label: 'Left where it was', tone: 'warn' },
};

export function ImportReport({ outcomes }: { outcomes: ImportOutcome[] }): ReactNode {
  return (
    <Rows>
      {outcomes.map(({ name, status, problem }, index) => (
        <Row
          key={index}
          title={<Visible text={name} />}
          detail={problem && <Visible text={problem} shape="block" />}
        >
          <Badge {...results[status]} />
        </Row>
      ))}
    </Rows>
  );
}

function obstacleToImport(assistant: Assistant): string | null {
  if (assistant.connectedElsewhere)
    return `Bring it in from the workspace that ${assistant.name} is connected to.`;
  return userLink(assistant) ? null : `Connect ${assistant.name} to bring it in.`;
}

export function Bypassing({ assistants }: { assistants: Assistant[] }): ReactNode {
  const [outcomes, setOutcomes] = useState<ImportOutcome[] | null>(null);
  const direct = assistants.flatMap((assistant) =>
    assistant.bypassing.map((server) => ({
      ...server,
      assistant,
      obstacle: server.cannotImport ?? obstacleToImport(assistant),
    })),
  );
  const importable = direct.filter(({ obstacle }) => !obstacle);
  const bringIn = useAction(async (call, chosen: typeof direct) => {
    const servers = chosen.map(({ assistant, name }) => ({ assistantId: assistant.id, name }));
    setOutcomes((await call('assistants.import', { servers })).data);
  });
  return (
    <>
      {direct.length > 0 && (
        <Section
          title="Still bypassing Nova"
          hint="Assistants reach these servers directly, so none of your approvals or hours apply to them."
          action={
            importable.length > 1 && (
              <Button busy={bringIn.busy} onClick={() => bringIn.run(importable)}>
                Bring in all
              </Button>
            )
          }
        >
          <Rows>
            {direct.map((server, index) => (
              <Row
                key={index}
                title={<Visible text={server.name} />}
                detail={<Visible text={`${server.assistant.name} · ${server.obstacle ?? server.target}`} />}
              >
                {!server.obstacle && (
                  <Button busy={bringIn.busy} onClick={() => bringIn.run([server])}>
                    Bring in
                  </Button>
                )}
              </Row>
            ))}
          </Rows>
        </Section>
      )}
      {outcomes && (
        <InfoDialog title="Bringing in servers" onClose={() => setOutcomes(null)}>
          <ImportReport outcomes={outcomes} />
        </InfoDialog>
      )}
    </>
  );
}
