import { useIsMutating } from '@tanstack/react-query';
import { useState, type ReactNode } from 'react';
import type { ImportPreview, ImportRequest } from '../../shared/contract/assistants.ts';
import type { Access } from '../../shared/permissions.ts';
import { useSourceTitles } from '../data/lists.ts';
import { useRoute } from '../data/queries.ts';
import { toggled } from '../ui/arrays.ts';
import { Check } from '../ui/fields.tsx';
import { Visible } from '../ui/visible.tsx';
import { consequences, ImportEffects, RuleEdits, type ServerImport } from './import-effects.tsx';

export interface Importable {
  assistantId: string;
  assistantName: string;
  name: string;
  target: string;
  projectDir: string | null;
}

interface Choices {
  /** What to import, or undefined if nothing is ticked. */
  request: ImportRequest | undefined;
  /** False until the person can see what importing would grant. */
  isShown: boolean;
  fields: ReactNode;
}

const keyOf = ({ assistantId, name }: Pick<Importable, 'assistantId' | 'name'>): string =>
  `${assistantId} ${name}`;

/** Lets the person choose which servers to bring in, and shows first what each assistant will be able to do. */
export function useImportChoices(importable: Importable[], permissions?: string[]): Choices {
  const [skipped, setSkipped] = useState<string[]>([]);
  const [granted, setGranted] = useState<Record<string, Access[]>>({});
  const [carryPermissions, setCarryPermissions] = useState(true);
  const ticked = importable.filter((server) => !skipped.includes(keyOf(server)));
  const asked = ticked.map(({ assistantId, name }) => ({ assistantId, name }));
  const latest = useRoute(
    'assistants.previewImport',
    asked.length > 0 ? { servers: asked, permissions } : undefined,
  )?.data;
  // While the import runs, a fresh preview would describe its half-done work.
  const [previews, setPreviews] = useState(latest);
  if (useIsMutating() === 0 && latest !== previews) setPreviews(latest);
  const previewOf = (server: Importable): ImportPreview | undefined =>
    ticked.includes(server) ? previews?.find((each) => keyOf(each) === keyOf(server)) : undefined;
  const shown = ticked.flatMap((server) => previewOf(server) ?? []);
  const grantOf = (server: Pick<Importable, 'assistantId' | 'name'>): Access[] =>
    granted[keyOf(server)] ?? [];
  const importOf = (server: Importable): ServerImport | undefined => {
    const preview = previewOf(server);
    const isForProject = server.projectDir !== null;
    return preview && { assistantName: server.assistantName, isForProject, preview, grant: grantOf(server) };
  };
  const titleOf = useSourceTitles();
  const [first = [], ...others] = ticked
    .flatMap((server) => importOf(server) ?? [])
    .map((each) => consequences(each, titleOf));
  // Told once, so that what is special about one server stands out.
  const common =
    others.length > 0 ? first.filter((line) => others.every((lines) => lines.includes(line))) : [];
  const cautions = new Set(shown.flatMap(({ caution }) => caution ?? []));
  const hasEdits = shown.some(({ ownRules }) => ownRules.some(({ added }) => added.length > 0));

  const fields = importable.length > 0 && (
    <>
      <fieldset className="stack tight">
        <legend className="label">Servers to bring in</legend>
        {importable.map((server) => {
          const planned = importOf(server);
          return (
            <div key={keyOf(server)}>
              <Check
                label={<Visible text={server.name} />}
                hint={<Visible text={server.target} />}
                checked={ticked.includes(server)}
                onChange={(on) => setSkipped(toggled(skipped, keyOf(server), !on))}
              />
              {planned && (
                <ImportEffects
                  {...planned}
                  lines={consequences(planned, titleOf).filter((line) => !common.includes(line))}
                  onGrant={(grant) => setGranted({ ...granted, [keyOf(server)]: grant })}
                />
              )}
            </div>
          );
        })}
        {common.length > 0 && (
          <p>
            <Visible text={`For each: ${common.join(' ')}`} />
          </p>
        )}
        {[...cautions].map((caution) => (
          <p key={caution} className="hint">
            {caution}
          </p>
        ))}
        <p className="hint">
          Nova tests each and stores its keys before it removes the assistant’s own entry.
        </p>
      </fieldset>
      {hasEdits && (
        <div className="stack tight">
          <Check
            label="Carry over the assistant’s own permissions"
            hint="Its tools get new names, so it would ask again about those that you have allowed. What you have denied stays denied either way."
            checked={carryPermissions}
            onChange={setCarryPermissions}
          />
          {carryPermissions && <RuleEdits previews={shown} />}
        </div>
      )}
    </>
  );
  const servers = asked.map((server) => ({ ...server, grant: grantOf(server) }));
  return {
    request: servers.length > 0 ? { servers, carryPermissions } : undefined,
    isShown: shown.length === ticked.length,
    fields,
  };
}
