import { useState, type ReactNode } from 'react';
import type { Assistant, ImportOutcome } from '../../shared/contract/assistants.ts';
import { inPlainWords, plainText } from '../../shared/plain-words.ts';
import { Button } from '../ui/button.tsx';
import { FormDialog, InfoDialog } from '../forms/form-dialog.tsx';
import { Row, Rows, Section } from '../ui/layout.tsx';
import { Badge, Callout, type Labelled } from '../ui/marks.tsx';
import { useUnsavedMark } from '../ui/unsaved.ts';
import { Visible } from '../ui/visible.tsx';
import { useImportChoices, type Importable } from './import-choices.tsx';
import { userLink } from './links.ts';

const results: Record<ImportOutcome['status'], Labelled> = {
  imported: { label: 'Now in Nova', tone: 'good' },
  merged: { label: 'Already in Nova', tone: 'good' },
  failed: { label: 'Left where it was', tone: 'warn' },
};

const UNTESTED =
  'Not tested yet: it did not start outside a project. Nova lists its tools when a session first opens in one.';

/** `failure` is that of the import as a whole. */
export function ImportReport({
  outcomes,
  failure,
}: {
  outcomes: ImportOutcome[];
  failure?: Error;
}): ReactNode {
  useUnsavedMark((failure !== undefined || outcomes.some(({ problem }) => problem)) && 'report');
  if (failure) {
    return (
      <Callout tone="danger" role="alert" title="Its servers were not brought in.">
        <Visible text={inPlainWords(failure)} shape="block" />
      </Callout>
    );
  }
  return (
    <Rows>
      {outcomes.map(({ name, status, problem, tested }, index) => (
        <Row
          key={index}
          title={<Visible text={name} />}
          detail={problem ? <Visible text={plainText(problem)} shape="block" /> : !tested && UNTESTED}
        >
          <Badge {...results[status]} />
        </Row>
      ))}
    </Rows>
  );
}

function ImportDialog({ servers, onClose }: { servers: Importable[]; onClose: () => void }): ReactNode {
  const { request, isShown, fields } = useImportChoices(servers);
  const [outcomes, setOutcomes] = useState<ImportOutcome[] | null>(null);
  if (outcomes) {
    return (
      <InfoDialog title="Bringing in servers" onClose={onClose}>
        <ImportReport outcomes={outcomes} />
      </InfoDialog>
    );
  }
  return (
    <FormDialog
      wide
      staysOpen
      title="Bring servers into Nova"
      submit="Bring in"
      disabled={!request || !isShown}
      onSubmit={async (call) => request && setOutcomes((await call('assistants.import', request)).data)}
      onClose={onClose}
    >
      {fields}
    </FormDialog>
  );
}

function obstacleToImport(assistant: Assistant): string | null {
  if (assistant.connectedElsewhere)
    return `Bring it in from the workspace that ${assistant.name} is connected to.`;
  return userLink(assistant) ? null : `Connect ${assistant.name} to bring it in.`;
}

export function Bypassing({ assistants }: { assistants: Assistant[] }): ReactNode {
  const [chosen, setChosen] = useState<Importable[] | null>(null);
  const direct = assistants.flatMap((assistant) =>
    assistant.bypassing.map((server) => ({
      ...server,
      assistantId: assistant.id,
      assistantName: assistant.name,
      obstacle:
        (server.cannotImport && plainText(server.cannotImport)) ??
        (server.projectDir === null ? obstacleToImport(assistant) : null),
    })),
  );
  const importable = direct.filter(({ obstacle }) => !obstacle);
  return (
    <>
      {direct.length > 0 && (
        <Section
          title="Still bypassing Nova"
          hint="Assistants reach these servers directly, so none of your approvals or hours apply to them."
          action={
            importable.length > 1 && <Button onClick={() => setChosen(importable)}>Bring in all…</Button>
          }
        >
          <Rows>
            {direct.map((server, index) => (
              <Row
                key={index}
                title={<Visible text={server.name} />}
                detail={<Visible text={`${server.assistantName} · ${server.obstacle ?? server.target}`} />}
              >
                {!server.obstacle && <Button onClick={() => setChosen([server])}>Bring in…</Button>}
              </Row>
            ))}
          </Rows>
        </Section>
      )}
      {chosen && <ImportDialog servers={chosen} onClose={() => setChosen(null)} />}
    </>
  );
}
