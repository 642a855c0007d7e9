import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { FolderOpen } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Assistant, ImportOutcome } from '../../shared/contract/assistants.ts';
import type { OutputOf } from '../../shared/contract/routes.ts';
import type { Call } from '../data/actions.ts';
import { callRoute, request } from '../data/bridge.ts';
import { usePlace } from '../data/place.ts';
import { toggled } from '../ui/arrays.ts';
import { Button } from '../ui/button.tsx';
import { Check } from '../ui/fields.tsx';
import { FormDialog, InfoDialog } from '../forms/form-dialog.tsx';
import { Callout, Problem } from '../ui/marks.tsx';
import { Visible } from '../ui/visible.tsx';
import { ImportReport } from './bypassing.tsx';
import { GrantChoice } from './grant-choice.tsx';
import { fullGrant } from './grants.ts';
import { connectsOnlyFolders } from './links.ts';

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
        <code>{data.configPath}</code>
      </p>
      <pre className="diff">
        {data.removed && <del>{data.removed}</del>}
        <ins>{data.added}</ins>
      </pre>
      <p className="hint">
        Apart from servers that you bring in, the rest stays as it is. Disconnecting puts it back.
      </p>
    </div>
  );
}

export function ConnectDialog({
  assistant,
  onClose,
}: {
  assistant: Assistant;
  onClose: () => void;
}): ReactNode {
  const { id, name } = assistant;
  const [permissions, setPermissions] = useState(fullGrant);
  const [projectDir, setProjectDir] = useState<string>();
  const [skipped, setSkipped] = useState<string[]>([]);
  const [needsProject] = useState(connectsOnlyFolders(assistant));
  const [outcomes, setOutcomes] = useState<ImportOutcome[] | null>(null);
  const link = assistant.links.find((each) => each.projectDir === (projectDir ?? null));
  const importable =
    projectDir || needsProject ? [] : assistant.bypassing.filter((server) => !server.cannotImport);
  const ready = !needsProject || projectDir !== undefined;
  const preview = usePreview({ id, projectDir }, ready && !outcomes);

  const connect = async (call: Call): Promise<void> => {
    const servers = importable
      .filter((server) => !skipped.includes(server.name))
      .map((server) => ({ assistantId: id, name: server.name }));
    // If connecting worked and only the import failed, a retry must not connect again.
    if (!link) await call('assistants.connect', { id, projectDir, permissions });
    setOutcomes(servers.length > 0 ? (await call('assistants.import', { servers })).data : []);
  };

  if (outcomes) {
    return (
      <InfoDialog title={`${name} is set up`} onClose={onClose}>
        {link?.confirmedAt ? (
          <Callout tone="good" role="status" title="Connected.">
            {name} has made its first request.
          </Callout>
        ) : (
          <Callout tone="accent" role="status" title="One more step.">
            {assistant.restartHint} Nova confirms when its first request arrives.
          </Callout>
        )}
        <ImportReport outcomes={outcomes} />
      </InfoDialog>
    );
  }
  return (
    <FormDialog
      wide
      staysOpen
      title={`Connect ${name}`}
      submit="Connect"
      disabled={!preview.data}
      onSubmit={connect}
      onClose={onClose}
    >
      <GrantChoice value={permissions} onChange={setPermissions} />
      {importable.length > 0 && (
        <fieldset className="stack tight">
          <legend className="label">Bring in its servers</legend>
          {importable.map((server) => (
            <Check
              key={server.name}
              label={<Visible text={server.name} />}
              hint={<Visible text={server.target} />}
              checked={!skipped.includes(server.name)}
              onChange={(on) => setSkipped(toggled(skipped, server.name, !on))}
            />
          ))}
          <p className="hint">
            Each is tested, and its credentials are moved into Nova, before it is taken out of {name}’s
            settings.
          </p>
        </fieldset>
      )}
      {assistant.supportsProjects && (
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
          <Button
            icon={FolderOpen}
            onClick={() => void request('chooseFolder').then((folder) => folder && setProjectDir(folder))}
          >
            {projectDir ? 'Choose another…' : needsProject ? 'Choose a folder…' : 'Only in one folder…'}
          </Button>
        </div>
      )}
      {ready && <Preview query={preview} />}
    </FormDialog>
  );
}
