import { useCallback, useEffect, useMemo, useRef } from 'react';
import type { Approval } from '../../shared/contract/approvals.ts';
import type { Preview } from '../../shared/contract/previews.ts';
import { pointerKeys, valueAt } from '../../shared/json-pointer.ts';
import { isJsonObject, type JsonObject } from '../../shared/json.ts';
import { callRoute } from '../data/bridge.ts';
import { useAnswer } from '../data/use-answer.ts';
import type { Editing } from '../previews/arguments-view.tsx';
import type { FieldValue } from '../previews/field-editor.tsx';

/** The values that the person has corrected, by JSON Pointer. */
export type Edits = Readonly<Record<string, FieldValue>>;
export const NO_EDITS: Edits = {};

export interface Correction {
  /** The request as it would be approved: with the person's values, and with the preview of those. */
  shown: Approval;
  editing: Editing;
  /** What to send with the yes. */
  changed: { arguments: JsonObject } | undefined;
  /** False while the corrected call is being checked, and if it does not pass. */
  mayApprove: boolean;
  error: Error | null;
}

function withValue(holder: unknown, [key, ...rest]: string[], value: FieldValue): unknown {
  if (key === undefined) return value;
  if (Array.isArray(holder)) return holder.with(Number(key), withValue(holder[Number(key)], rest, value));
  return isJsonObject(holder) ? { ...holder, [key]: withValue(holder[key], rest, value) } : holder;
}

/** A preview of other arguments must not be left on screen, so until the new one comes there is none. */
function blank({ code }: Preview): Preview {
  return { subject: '', labels: [], changes: [], warnings: [], effect: null, code, keepsCopy: false };
}

export function useCorrection(approval: Approval, edits: Edits, onEdits: (edits: Edits) => void): Correction {
  const { id, workspaceId, arguments: original, preview } = approval;
  const edited = useMemo(
    () =>
      Object.entries(edits).reduce(
        (args, [pointer, value]) => withValue(args, pointerKeys(pointer) ?? [], value) as JsonObject,
        original,
      ),
    [original, edits],
  );
  const check = useCallback(
    () => callRoute('approvals.previewChanged', { id, arguments: edited }, workspaceId),
    [id, workspaceId, edited],
  );
  const { answer, isCurrent } = useAnswer(edited === original ? undefined : check);

  // Kept out of `editing`, whose identity decides whether the arguments are drawn again.
  const latest = useRef({ edits, onEdits });
  useEffect(() => {
    latest.current = { edits, onEdits };
  });
  const editing = useMemo(
    (): Editing => ({
      original,
      onChange(pointer, value) {
        const { [pointer]: _earlier, ...others } = latest.current.edits;
        const isOriginal = value === valueAt(original, pointerKeys(pointer) ?? []);
        latest.current.onEdits(isOriginal ? others : { ...others, [pointer]: value });
      },
    }),
    [original],
  );
  const none = useMemo(() => blank(preview), [preview]);

  if (edited === original)
    return { shown: approval, editing, changed: undefined, mayApprove: true, error: null };
  const checked = isCurrent ? answer : undefined;
  const isReady = checked !== undefined && !(checked instanceof Error);
  return {
    shown: { ...approval, arguments: edited, preview: isReady ? checked : none, lookingUp: false },
    editing,
    changed: { arguments: edited },
    mayApprove: isReady,
    error: checked instanceof Error ? checked : null,
  };
}
