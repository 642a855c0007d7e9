import type { Effect, FieldChange, Label, Warning } from '../../../shared/contract/previews.ts';
import { shorten } from '../../../shared/text.ts';
import { isoTime, type Clock } from '../../platform/clock.ts';
import type { Store } from '../../store/store.ts';
import type { DescribedCall } from '../call/described-call.ts';
import { callIdsOf, ELEMENT, type CallId, type CallIds } from '../records/call-ids.ts';
import { changesTo } from '../records/field-changes.ts';
import { labelText } from '../records/label-text.ts';
import type { Wanted } from '../records/matching.ts';
import { asId, isContainer, isUnique, nounIn, wordSet } from '../records/nouns.ts';
import { RecordMemory } from '../records/record-memory.ts';
import type { Describer } from './describer.ts';

/** Ids that the caller makes up, and numbers that are no record's. No result needs to have shown them. */
const NOT_FROM_A_RESULT = wordSet(
  'request correlation trace idempotency external client_reference reference tax vat phone mobile fax card page line row column serial tracking house street routing version port',
);
const TRASH_SWITCH = /^(in_?|is_?)?(trash(ed)?|deleted)$/i;
const HARM =
  /\b(delete|remove|erase|destroy|wipe|purge|drop|trash|void|revoke|terminate|deactivate|discard|reset)/i;

function wantedBy(id: CallId, { subject, scope, containers }: CallIds): Wanted {
  // A user's id means the same in every repository that a call names, but an issue's number does not.
  return { ...id, scope, containers: id === subject || id.sort === 'number' ? containers : [] };
}

function shouldBeKnown({ id, name, kind, sort }: CallId, call: CallIds): boolean {
  const noun = nounIn(name);
  if (!sort || sort === 'code' || NOT_FROM_A_RESULT.has(noun)) return false;
  if (/ref$/i.test(name)) return kind === ELEMENT || isUnique(id);
  return !(call.does === 'creates' && kind === call.kind && (noun === '' || noun === kind));
}

/** Some tools have one hint for calls that differ widely: every click on a page, or every POST of an API. */
function effectOf(
  { operation, values }: DescribedCall,
  { isRead }: CallIds,
  elements: Label[],
): Effect | undefined {
  if (operation.readOnly) return undefined;
  if (values.some(({ name, value }) => value === true && TRASH_SWITCH.test(name))) return 'destroys';
  if (elements.length > 0) return elements.some(({ text }) => HARM.test(text)) ? 'destroys' : 'unknown';
  return isRead && operation.effect === 'destroys' && /search$/i.test(operation.name) ? 'unknown' : undefined;
}

/** Names the records that a call's ids stand for, and the fields that it would change, from earlier results. */
export function recordDescriber({ store, clock }: { store: Store; clock: Clock }): Describer {
  return {
    quotesResults: true,

    describe(call) {
      const ids = callIdsOf(call);
      if (ids.ids.length === 0) return { effect: effectOf(call, ids, []) };
      const memory = new RecordMemory(store, call, clock.now());
      const recalled = ids.ids.map((id) => ({ id, ...memory.recall(wantedBy(id, ids)) }));
      const labels = new Map<CallId, Label>();
      const warnings: Warning[] = [];
      for (const { id, record, wasShown } of recalled) {
        const text = record && labelText(record, id.id, memory);
        if (text)
          labels.set(id, {
            argument: id.pointer,
            text,
            seenAt: isoTime(record.seenAt),
            record: record.record,
          });
        else if (!wasShown && shouldBeKnown(id, ids)) {
          const said = `Nova has not seen “${shorten(id.written, 60)}” in any result from ${call.operation.source.name}.`;
          warnings.push({ code: 'unknown_id', argument: id.pointer, text: said });
        }
      }
      const record = recalled.find(({ id }) => id === ids.subject)?.record;
      const changes = (record ? changesTo(record, call, ids) : [])
        .filter(({ field }) => !record?.outdated?.includes(field))
        .map(({ field, ...change }) => withEarlierLabel(change, ids, memory));
      const elements = [...labels].flatMap(([{ kind }, label]) => (kind === ELEMENT ? label : []));
      return {
        subject: subjectAmong(labels, ids),
        labels: [...labels.values()],
        changes,
        warnings,
        effect: effectOf(call, ids, elements),
      };
    },

    *learn(call, { result, at }) {
      const ids = callIdsOf(call);
      const memory = new RecordMemory(store, call, at);
      if (ids.subject && !ids.isRead && !ids.isGuess && ids.does !== 'creates') {
        const wanted = wantedBy(ids.subject, ids);
        const { record } = memory.recall(wanted);
        const changed = record ? changesTo(record, call, ids).map(({ field }) => field) : [];
        // An action such as "void" changes the status without naming it.
        memory.noteWrite(wanted, [...changed, ...(changed.length === 0 ? ['status', 'state'] : [])]);
      }
      yield* memory.learn(result, ids);
    },
  };
}

/** A change from one id to another names both. */
function withEarlierLabel(change: FieldChange, ids: CallIds, memory: RecordMemory): FieldChange {
  const next = ids.ids.find(({ pointer }) => pointer === change.argument);
  const id = asId(change.before);
  if (!next?.sort || id === undefined) return change;
  const { record } = memory.recall({ ...wantedBy(next, ids), id });
  const beforeLabel = record && labelText(record, id, memory);
  return beforeLabel ? { ...change, beforeLabel } : change;
}

/** If the thing that is acted on has no label, another id's label would pass for it. */
function subjectAmong(labels: Map<CallId, Label>, { subject, isGuess }: CallIds): string | undefined {
  if (subject && !isGuess) return labels.get(subject)?.text;
  const all = [...labels].toSorted(
    ([one], [other]) => Number(isContainer(one.kind)) - Number(isContainer(other.kind)),
  );
  const [first] = all;
  if (!first) return undefined;
  const others = all.filter(([{ name }]) => name === first[0].name).length - 1;
  return others > 0 ? `${first[1].text}, and ${others} more` : first[1].text;
}
