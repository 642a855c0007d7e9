import { isDeepStrictEqual } from 'node:util';
import type { NovaClient } from '../../../shared/client/client.ts';
import type { Rule } from '../../../shared/contract/rules.ts';
import { ruleSentence } from '../../../shared/rules/sentence.ts';
import { withoutCredentials, type FieldChange } from './changes.ts';
import { listRules } from './current.ts';
import { entries, entryOf, type Setup } from './setup-file.ts';

type RuleEntry = Setup['connections'][number]['rules'][number];

/** The fields whose change makes Nova take a source's operations out of its rules. */
const ADDRESS = /^(url|baseUrl|allowedHosts|command|args|cwd)$/;

/** The connection that a rule is for. Its id is null for every assistant. */
interface Holder {
  id: string | null;
  name: string;
}

interface Loss {
  /** As it was before the file was applied. */
  rule: Rule;
  /** The changes of the source that cost the rule. `change` stays among them unless the rule is put back. */
  changes: FieldChange[];
  change: FieldChange;
  byAddress: boolean;
}

function isSame(rule: Rule, entry: RuleEntry): boolean {
  return isDeepStrictEqual(entryOf(entries.rule, rule), entry);
}

function ruleChange(what: 'added' | 'removed', { id, name }: Holder, entry: RuleEntry): FieldChange {
  const safe = {
    ...entry,
    conditions: withoutCredentials(entry.conditions),
    except: withoutCredentials(entry.except),
  };
  const { effect, except, ...terms } = safe;
  const rule = {
    connection: name,
    ...(effect !== 'allow' && { effect }),
    ...terms,
    ...(except.length > 0 && { except }),
  };
  return {
    field: 'rules',
    before: what === 'removed' ? rule : null,
    after: what === 'added' ? rule : null,
    sentence: ruleSentence({ ...safe, connectionId: id }, name, (source) => source),
  };
}

/** Adds a file's standing rules, and accounts for those that a change to a source removes. */
export class StandingRules {
  readonly #nova: NovaClient;
  readonly #atStart: Rule[];
  #now: Rule[];
  #losses: Loss[] = [];

  constructor(nova: NovaClient, rules: Rule[]) {
    this.#nova = nova;
    this.#atStart = this.#now = rules;
  }

  /** Call this after changing a source. It adds the rules that went, or lost operations, to `changes`. */
  async noteLosses(changes: FieldChange[]): Promise<void> {
    const earlier = this.#now;
    if (earlier.length === 0) return;
    this.#now = await listRules(this.#nova);
    const byAddress = changes.some(({ field }) => ADDRESS.test(field));
    for (const { id, operationIds, ...terms } of earlier) {
      const left = this.#now.find((rule) => rule.id === id)?.operationIds ?? [];
      if (left.length === operationIds.length) continue;
      const gone = { ...terms, operationIds: operationIds.filter((operation) => !left.includes(operation)) };
      const holder = { id: terms.connectionId, name: terms.connectionName };
      const change = ruleChange('removed', holder, entryOf(entries.rule, gone));
      changes.push(change);
      const rule = this.#atStart.find((first) => first.id === id);
      if (rule) this.#losses.push({ rule, changes, change, byAddress });
    }
  }

  /** Gives a connection the file's rules that it lacks, and notes the new ones in `changes`. */
  async add(connection: Holder, wanted: RuleEntry[], changes: FieldChange[]): Promise<void> {
    // If one fails, no allow must be left standing without the denial that was to limit it.
    for (const entry of wanted.toSorted(
      (a, b) => Number(a.effect === 'allow') - Number(b.effect === 'allow'),
    )) {
      if (entry.expiresAt !== null && Date.parse(entry.expiresAt) <= Date.now()) continue;
      const matches = (rule: Rule): boolean => rule.connectionId === connection.id && isSame(rule, entry);
      if (this.#now.some(matches)) continue;
      const known = this.#atStart.find(matches);
      if (known) await this.#restore(known);
      else if (await this.#create(connection.id, entry)) changes.push(ruleChange('added', connection, entry));
    }
  }

  /** False if it was there already, under the names that its operations have now. */
  async #create(connectionId: string | null, entry: RuleEntry): Promise<boolean> {
    const rule = await this.#nova.rules.create({ ...entry, connectionId });
    const isTwin = this.#now.some(
      (other) => other.connectionId === connectionId && isSame(other, entryOf(entries.rule, rule)),
    );
    if (isTwin) await this.#nova.rules.delete({ id: rule.id });
    else this.#now = [...this.#now, rule];
    return !isTwin;
  }

  /** Only after a change of address. If a document changed the rule, its names may now mean other routes. */
  async #restore(rule: Rule): Promise<void> {
    const losses = this.#losses.filter((loss) => loss.rule === rule);
    if (!losses.some(({ byAddress }) => byAddress)) return;
    await this.#create(rule.connectionId, entryOf(entries.rule, rule));
    if (this.#now.some(({ id }) => id === rule.id)) await this.#nova.rules.delete({ id: rule.id });
    for (const { changes, change } of losses) changes.splice(changes.indexOf(change), 1);
    this.#losses = this.#losses.filter((loss) => loss.rule !== rule);
  }
}
