import { isUtf8 } from 'node:buffer';
import { isText } from '../../../shared/calls/argument-values.ts';
import { isDryRun, textEditsIn, withEdits, type TextEdit } from '../../../shared/calls/text-edits.ts';
import type { FieldChange, Warning } from '../../../shared/contract/previews.ts';
import { MiB } from '../../../shared/limits.ts';
import { snakeCase } from '../../../shared/text.ts';
import type { Vault } from '../../vault/vault.ts';
import type { DescribedCall } from '../call/described-call.ts';
import { stateOf, type FileState, type LocalFiles, type NamedFile } from '../files/local-files.ts';
import { isMove, pathsIn } from '../files/named-paths.ts';
import type { Describer, Description } from './describer.ts';

/** Of all the files' texts in one preview. */
const SHOWN_CHARS = 2 * MiB;
const WHOLE_CONTENT = /^((new|file)_)?(contents?|text|data)$/;
/** With one of these, the content goes into the file and does not replace it. */
const PLACE_IN_FILE = /(^|_)(line|lines|offset|position|range|index|cell|sheet|heading|append)(_|$)/;
const DESTINATION = /^(destination|dest|dst|to|target|new)(_|$)/;

interface Needs {
  vault: Vault;
  localFiles: LocalFiles;
}

/** What a call means to do with one file, as far as its tool's name and its arguments say. */
type Intent =
  | { does: 'edit'; edits: TextEdit[] }
  | { does: 'write' | 'append'; content: string }
  | { does: 'delete' | 'receive' | 'unknown' };

function intentFor(pointer: string, call: DescribedCall): Intent {
  const tool = snakeCase(call.operation.name);
  const path = call.values.find((value) => value.pointer === pointer);
  const beside = call.values.filter(({ holder, value }) => holder === path?.holder && value !== false);
  const isSet = (name: RegExp): boolean => beside.some((value) => name.test(snakeCase(value.name)));
  if (isMove(call.operation.name))
    return { does: DESTINATION.test(snakeCase(path?.name ?? '')) ? 'receive' : 'unknown' };
  if (/(^|_)(delete|remove|unlink)_(files?|path)$|^(delete|remove|rm)$/.test(tool)) return { does: 'delete' };
  if (pathsIn(beside).length > 1) return { does: 'unknown' };
  const under = pointer.slice(0, pointer.lastIndexOf('/') + 1);
  const edits = textEditsIn(call.values).filter((edit) => edit.pointer.startsWith(under));
  if (edits.length > 0) return { does: 'edit', edits };
  const content = beside.filter(isText).find(({ name }) => WHOLE_CONTENT.test(snakeCase(name)))?.value;
  if (content === undefined) return { does: 'unknown' };
  if (
    tool.includes('append') ||
    isSet(/^append$/) ||
    beside.some(({ name, value }) => name === 'mode' && value === 'append')
  )
    return { does: 'append', content };
  return /insert|prepend|patch/.test(tool) || isSet(PLACE_IN_FILE)
    ? { does: 'unknown' }
    : { does: 'write', content };
}

/** Null for no file, and undefined if it cannot be told. */
function textAfter(intent: Intent, before: string | null): string | null | undefined {
  if (intent.does === 'write') return intent.content;
  if (intent.does === 'append') return (before ?? '') + intent.content;
  if (before === null) return undefined;
  if (intent.does === 'edit') return withEdits(before, intent.edits);
  return intent.does === 'delete' ? null : undefined;
}

function subjectOf(call: DescribedCall): string | undefined {
  const paths = pathsIn(call.values).map(({ value }) => value);
  const shown = paths.map((path) => (path.length > 140 ? `…${path.slice(-139).toWellFormed()}` : path));
  if (paths.length === 2) return shown.join(isMove(call.operation.name) ? ' → ' : ', ');
  return paths.length > 2 ? `${shown[0]}, and ${paths.length - 1} more` : shown[0];
}

/** Shows a local file's text before and after a call, and warns if all of it would be replaced. */
export function fileDescriber({ vault, localFiles }: Needs): Describer {
  function textOf(state: FileState, call: DescribedCall): string | null | undefined {
    if (state.is === 'missing') return null;
    if (state.is !== 'read' || state.content.length > SHOWN_CHARS || !isUtf8(state.content)) return undefined;
    return vault.mask(call.operation.source.workspaceId, state.content.toString());
  }

  async function read(call: DescribedCall, files: NamedFile[]): Promise<Description> {
    const changes: FieldChange[] = [];
    const warnings: Warning[] = [];
    const intents = new Set<Intent['does']>();
    let room = SHOWN_CHARS;
    let keepsCopy = files.length === pathsIn(call.values).length && files.every(({ mayRead }) => mayRead);
    let hasFile = false;
    for (const { pointer: argument, named, path } of files.filter(({ mayRead }) => mayRead)) {
      const state = await stateOf(path);
      const intent = intentFor(argument, call);
      intents.add(intent.does);
      keepsCopy &&= state.is !== 'unread';
      hasFile ||= state.is === 'read';
      const exists = state.is === 'read' || (state.is === 'unread' && state.isFile);
      if (exists && (intent.does === 'write' || intent.does === 'receive'))
        warnings.push({
          code: 'replaces_file',
          argument,
          text: 'This file exists, and all of it would be replaced.',
        });
      const before = textOf(state, call);
      const after = before === undefined ? undefined : textAfter(intent, before);
      if (after === undefined || (room -= (before?.length ?? 0) + (after?.length ?? 0)) < 0) continue;
      changes.push({ argument, file: named, before, after });
    }
    const isHarm = warnings.length > 0 || intents.has('delete');
    const isKnown =
      changes.length === files.length || ((intents.has('receive') || intents.has('edit')) && keepsCopy);
    const effect = isHarm ? 'destroys' : isKnown ? 'changes' : undefined;
    return { subject: subjectOf(call), changes, warnings, effect, keepsCopy: keepsCopy && hasFile };
  }

  return {
    describe: (call) => ({
      subject: subjectOf(call),
      effect: !call.operation.readOnly && isDryRun(call.values) ? 'unknown' : undefined,
    }),
    lookUp: (call) =>
      call.operation.readOnly || isDryRun(call.values)
        ? undefined
        : localFiles.namedIn(call)?.then((files) => read(call, files)),
  };
}
