import { ChevronDown, ChevronRight, Globe } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Connection } from '../../shared/contract/connections.ts';
import type { SourceOperation } from '../../shared/contract/sources.ts';
import { EVERY_SOURCE, hasAccess } from '../../shared/permissions.ts';
import { filtersOut, restricts } from '../../shared/policy/tool-filter.ts';
import { sourceTitle } from '../../shared/titles.ts';
import { useSources } from '../data/lists.ts';
import { DraftForm, useDraft } from '../forms/draft.tsx';
import { OperationPicker } from '../sources/operation-picker.tsx';
import { Check } from '../ui/fields.tsx';
import { Section } from '../ui/layout.tsx';
import { count } from '../ui/words.ts';
import { filterFor, withAccess, withOperation } from './grants.ts';

const accesses = [
  ['read', 'Read'],
  ['write', 'Change'],
] as const;

export function PermissionTree({ connection }: { connection: Connection }): ReactNode {
  const sources = useSources() ?? [];
  const draft = useDraft({ permissions: connection.permissions.toSorted() });
  const [openId, setOpenId] = useState<string | null>(null);
  const { permissions } = draft.value;
  const grant = (next: string[]): void => draft.set({ permissions: next.toSorted() });
  const names = sources.map(({ name }) => name);
  const checks = (source: string, spoken: string): ReactNode =>
    accesses.map(([access, label]) => (
      <Check
        key={access}
        label={label}
        aria-label={`${label} ${spoken}`}
        checked={hasAccess(permissions, source, access)}
        onChange={(on) => grant(withAccess(permissions, source, access, on, names))}
      />
    ));

  return (
    <DraftForm
      draft={draft}
      onSave={(call) => call('connections.update', { id: connection.id, permissions })}
    >
      <Section title="What it may use" hint="Grant a whole source, or open one to pick single tools.">
        <ul className="card rows tree">
          <li className="row">
            <Globe className="soft" />
            <span className="grow">
              <strong>Every source</strong> <span className="soft">including those you add later</span>
            </span>
            {checks(EVERY_SOURCE, 'every source')}
          </li>
          {sources.map((source) => {
            const open = source.id === openId;
            const picked = permissions.filter((permission) =>
              permission.startsWith(`${source.name}.`),
            ).length;
            const filter = filterFor(connection, source.name);
            const covered = (operation: SourceOperation): boolean =>
              hasAccess(permissions, source.name, operation.readOnly ? 'read' : 'write');
            return (
              <li key={source.id}>
                <div className="row">
                  <button
                    type="button"
                    className="grow cluster branch"
                    aria-expanded={open}
                    onClick={() => setOpenId(open ? null : source.id)}
                  >
                    {open ? <ChevronDown /> : <ChevronRight />}
                    <strong className="truncate">{sourceTitle(source)}</strong>
                    <span className="soft">
                      {count(source.toolCount, 'tool')}
                      {picked > 0 && `, ${picked} picked`}
                      {restricts(filter) && ', with limits below'}
                    </span>
                  </button>
                  {checks(source.name, sourceTitle(source))}
                </div>
                {open && (
                  <div className="leaves stack tight">
                    <OperationPicker
                      source={source}
                      isChecked={(operation) =>
                        !filtersOut(filter, operation.name) &&
                        (covered(operation) ||
                          operation.permissions.every((key) => permissions.includes(key)))
                      }
                      isFixed={(operation) => covered(operation) || filtersOut(filter, operation.name)}
                      onChange={(operation, on) => grant(withOperation(permissions, operation, on))}
                    />
                    {accesses.some(([access]) => hasAccess(permissions, source.name, access)) && (
                      <p className="hint">Untick Read or Change above to pick among the greyed tools.</p>
                    )}
                  </div>
                )}
              </li>
            );
          })}
        </ul>
      </Section>
    </DraftForm>
  );
}
