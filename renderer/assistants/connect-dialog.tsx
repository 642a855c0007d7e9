import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { FolderOpen } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Assistant, ImportOutcome } from '../../shared/contract/assistants.ts';
import type { OutputOf } from '../../shared/contract/routes.ts';
import { plainText } from '../../shared/plain-words.ts';
import { useAction, type Call } from '../data/actions.ts';
import { callRoute, request } from '../data/bridge.ts';
import { useAssistantConnections } from '../data/lists.ts';
import { usePlace } from '../data/place.ts';
import { Button } from '../ui/button.tsx';
import { FormDialog, InfoDialog } from '../forms/form-dialog.tsx';
import { Callout, Problem } from '../ui/marks.tsx';
import { Visible } from '../ui/visible.tsx';
import { listed } from '../ui/words.ts';
import { ImportReport } from './bypassing.tsx';
import { GrantChoice } from './grant-choice.tsx';
import { fullGrant, noGrant } from './grants.ts';
import { useImportChoices } from './import-choices.tsx';
import { connectsOnlyFolders, importableFor, type Link } from './links.ts';

type PreviewQuery = UseQueryResult<OutputOf<'assistants.preview'>>;

function usePreview(target: { id: string; projectDir?: string }, enabled: boolean): PreviewQuery {
  const { workspaceId } = usePlace();
  return useQuery({
    queryKey: ['preview', target],
    queryFn: () => callRoute('assistants.preview', target, workspaceId),
    meta: { showsOwnError: true },
    gcTime: 0,
    enabled,
  });
}

function Preview({ query: { data, error } }: { query: PreviewQuery }): ReactNode {
  if (!data) return <Problem error={error} />;
  return (
    <div className="stack tight">
      <p>
        <span className="label">Nova {data.createsFile ? 'creates' : 'edits'}</span>{' '}
        <code>{data.configPath}</code>. Disconnecting undoes that.
      </p>
      <details>
        <summary>Show the edit</summary>
        <pre className="diff">
          {data.removed && <del>{data.removed}</del>}
          <ins>{data.added}</ins>
        </pre>
      </details>
    </div>
  );
}

interface ConnectProps {
  assistant: Assistant;
  /** A link to mend, of whose connection nothing is known. */
  mending?: Link | undefined;
  onClose: () => void;
}

export function ConnectDialog({ assistant, mending, onClose }: ConnectProps): ReactNode {
  const { id, name } = assistant;
  const [chosen, setChosen] = useState<string[]>();
  const [projectDir, setProjectDir] = useState(mending?.projectDir ?? undefined);
  const [needsProject] = useState(!mending && connectsOnlyFolders(assistant));
  const [outcomes, setOutcomes] = useState<ImportOutcome[] | null>(null);
  const [importFailure, setImportFailure] = useState<Error>();
  const chooseFolder = useAction(async () => setProjectDir((await request('chooseFolder')) ?? projectDir));
  const [earlierLinks] = useState(assistant.links);
  const ready = !needsProject || projectDir !== undefined;
  const preview = usePreview({ id, projectDir }, ready && !outcomes);
  const isHere = (each: Link): boolean => each.projectDir === (projectDir ?? null);
  const link = assistant.links.find(isHere);
  const earlier = earlierLinks.find(isHere);
  const present = useAssistantConnections()?.find((each) => each.id === earlier?.connectionId)?.permissions;
  const permissions = chosen ?? present ?? (earlier ? noGrant : fullGrant);
  const importable = projectDir || needsProject ? [] : importableFor(assistant);
  const leftBehind = preview.data?.serversLeftBehind ?? [];
  const choices = useImportChoices(
    importable.map((server) => ({ ...server, assistantId: id, assistantName: name })),
    permissions,
  );

  const connect = async (call: Call): Promise<void> => {
    await call('assistants.connect', { id, projectDir, permissions });
    // It is connected now whatever becomes of its servers, so the form must not offer to cancel.
    const imported = choices.request && call('assistants.import', choices.request);
    setOutcomes((await imported?.catch(setImportFailure))?.data ?? []);
  };

  if (outcomes) {
    return (
      <InfoDialog
        title={link?.problem ? `${name} needs connecting again` : `${name} is set up`}
        onClose={onClose}
      >
        {link?.problem ? (
          <Callout tone="warn" role="status" title="Not connected.">
            {plainText(link.problem)} Close this, and choose “Connect again”.
          </Callout>
        ) : link?.confirmedAt ? (
          <Callout tone="good" role="status" title="Connected.">
            {name} has made its first request.
          </Callout>
        ) : (
          <Callout tone="accent" role="status" title="One more step.">
            {assistant.restartHint} Nova confirms when its first request arrives.
          </Callout>
        )}
        <ImportReport outcomes={outcomes} failure={importFailure} />
      </InfoDialog>
    );
  }
  return (
    <FormDialog
      wide
      staysOpen
      title={`Connect ${name}`}
      submit="Connect"
      disabled={!preview.data || !choices.isShown}
      onSubmit={connect}
      onClose={onClose}
    >
      {leftBehind.length > 0 && (
        <Callout tone="warn" title="Some servers are in another workspace.">
          In this folder {name} will be without <Visible text={listed(leftBehind)} />. To keep one, open it
          under Sources in that workspace and copy it here.
        </Callout>
      )}
      <GrantChoice
        value={permissions}
        present={present}
        onChange={(next) => setChosen(next === present ? undefined : next)}
      />
      {choices.fields}
      {assistant.supportsProjects && !mending && (
        <div className="cluster">
          <p className="grow">
            <span className="label">Where:</span>{' '}
            {projectDir ? (
              <code>{projectDir}</code>
            ) : needsProject ? (
              'in one project folder, with permissions of its own'
            ) : (
              'in every project'
            )}
          </p>
          {projectDir && !needsProject && (
            <Button kind="quiet" onClick={() => setProjectDir(undefined)}>
              Use everywhere
            </Button>
          )}
          <Button icon={FolderOpen} onClick={() => chooseFolder.run()}>
            {projectDir ? 'Choose another…' : needsProject ? 'Choose a folder…' : 'Only in one folder…'}
          </Button>
        </div>
      )}
      {projectDir && (
        <p className="hint">
          This counts only when {name} is started in that folder and, if it asks, you trust the folder.
        </p>
      )}
      {earlier?.problem === null && !preview.error ? (
        <p className="hint">It is connected here already, so only what it may use can change.</p>
      ) : (
        ready && <Preview query={preview} />
      )}
    </FormDialog>
  );
}
