import type { ReactNode } from 'react';
import type { ImportPreview } from '../../shared/contract/assistants.ts';
import type { Access } from '../../shared/permissions.ts';
import { plainText } from '../../shared/plain-words.ts';
import type { SourceTitles } from '../../shared/titles.ts';
import { describeReach, mayDo } from '../policy/reach.ts';
import { toggled } from '../ui/arrays.ts';
import { Check } from '../ui/fields.tsx';
import { Visible } from '../ui/visible.tsx';
import { listed } from '../ui/words.ts';
import { describeFilter, leavesNoTool } from './grants.ts';

export interface ServerImport {
  assistantName: string;
  isForProject: boolean;
  preview: ImportPreview;
  /** What the person gives on top of the assistant's grant. */
  grant: Access[];
}

const ACCESSES = [
  ['read', 'Let it read'],
  ['write', 'Let it make changes'],
] as const;

/** What bringing a server in comes to, a sentence for each effect. */
export function consequences(
  { assistantName, isForProject, preview, grant }: ServerImport,
  titleOf: SourceTitles,
): string[] {
  if (preview.problem) return [`It will be left where it is. ${plainText(preview.problem)}`];
  const { name, sourceName, merges, toolFilter, alsoReachedBy, lostIn, ownRules } = preview;
  const title = titleOf(sourceName ?? name);
  const access = [...new Set([...preview.access, ...grant])];
  const limitedIn = new Set(
    ownRules.flatMap(({ effect, projectDir }) => (effect === 'allow' ? [] : (projectDir ?? []))),
  );
  return [
    ...(leavesNoTool(toolFilter)
      ? [`${assistantName} will not be able to use its tools, since its limits leave none.`]
      : [
          access.length > 0
            ? `${assistantName} will be able to ${mayDo(access)}.`
            : `${assistantName} will not be able to use it until you allow that.`,
          ...describeFilter(toolFilter),
        ]),
    lostIn.length > 0 &&
      `It will be gone from ${listed(lostIn.map((folder) => folder ?? 'a folder'))}, connected to another workspace. To keep it there, copy the source to that workspace afterwards.`,
    !isForProject &&
      limitedIn.size > 0 &&
      `Limits set for ${listed([...limitedIn])} will hold in its other projects too.`,
    merges && (title === name ? 'Nova has it already.' : `Nova has it already, as ${title}.`),
    isForProject && !merges && 'It will be closed to other projects.',
    ...describeReach(alsoReachedBy, 'will also be able to'),
  ].filter((line) => typeof line === 'string');
}

/** The rules that the assistant's own settings would gain, by file. */
export function RuleEdits({ previews }: { previews: ImportPreview[] }): ReactNode {
  const rules = previews.flatMap(({ ownRules }) => ownRules).filter(({ added }) => added.length > 0);
  return [...Map.groupBy(rules, ({ addedTo }) => addedTo)].map(([path, inFile]) => (
    <div key={path} className="stack tight">
      <p>
        <span className="label">Nova adds to</span> <code>{path}</code>
      </p>
      <pre className="diff">
        <ins>
          <Visible
            shape="block"
            text={[
              ...new Set(inFile.flatMap(({ effect, added }) => added.map((text) => `${effect}: ${text}`))),
            ].join('\n')}
          />
        </ins>
      </pre>
    </div>
  ));
}

interface EffectsProps extends ServerImport {
  lines: string[];
  onGrant: (grant: Access[]) => void;
}

export function ImportEffects({ assistantName, preview, grant, lines, onGrant }: EffectsProps): ReactNode {
  const { name, problem, toolFilter } = preview;
  const lacking =
    problem || leavesNoTool(toolFilter)
      ? []
      : ACCESSES.filter(([access]) => !preview.access.includes(access));
  if (lines.length + lacking.length === 0) return null;
  return (
    <div className="import-effects">
      {lines.map((line) => (
        <p key={line}>
          <Visible text={line} />
        </p>
      ))}
      {lacking.length > 0 && (
        <div className="cluster">
          {lacking.map(([access, label]) => (
            <Check
              key={access}
              label={label}
              aria-label={`${label}: ${name} for ${assistantName}`}
              checked={grant.includes(access)}
              onChange={(on) => onGrant(toggled(grant, access, on))}
            />
          ))}
        </div>
      )}
    </div>
  );
}
