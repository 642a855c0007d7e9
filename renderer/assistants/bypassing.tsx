import { useState, type ReactNode } from 'react';
import type { Assistant, ImportOutcome } from '../../shared/contract/assistants.ts';
import { inPlainWords, plainText } from '../../shared/plain-words.ts';
import { useSourceTitles } from '../data/lists.ts';
import { Button } from '../ui/button.tsx';
import { FormDialog, InfoDialog } from '../forms/form-dialog.tsx';
import { Row, Rows, Section } from '../ui/layout.tsx';
import { Badge, Callout, type Labelled } from '../ui/marks.tsx';
import { useUnsavedMark } from '../ui/unsaved.ts';
import { Visible } from '../ui/visible.tsx';
import { listed } from '../ui/words.ts';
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
  const titleOf = useSourceTitles();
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
      {outcomes.map(({ name, sourceId, status, problem, tested }, index) => (
        <Row
          key={index}
          title={<Visible text={sourceId ? titleOf(name) : name} />}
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
  if (assistant.connectedElsewhere) return 'Connected to another workspace';
  return userLink(assistant) ? null : 'Not connected yet';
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
  // Servers with the same obstacle share a row, so that it is told once.
  const rows = Map.groupBy(direct, ({ assistantId, obstacle }, at) => `${assistantId} ${obstacle ?? at}`);
  return (
    <>
      {direct.length > 0 && (
        <Section
          title="Still bypassing Nova"
          hint="Your approvals and hours do not apply to these servers."
          action={
            importable.length > 1 && <Button onClick={() => setChosen(importable)}>Bring in all…</Button>
          }
        >
          <Rows>
            {[...rows].map(
              ([key, [server, ...alike]]) =>
                server && (
                  <Row
                    key={key}
                    title={<Visible text={listed([server, ...alike].map(({ name }) => name))} />}
                    detail={
                      <Visible text={`${server.assistantName} · ${server.obstacle ?? server.target}`} />
                    }
                  >
                    {!server.obstacle && <Button onClick={() => setChosen([server])}>Bring in…</Button>}
                  </Row>
                ),
            )}
          </Rows>
        </Section>
      )}
      {chosen && <ImportDialog servers={chosen} onClose={() => setChosen(null)} />}
    </>
  );
}
