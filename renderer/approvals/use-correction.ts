import { useCallback, useEffect, useMemo, useState } from 'react';
import type { Approval, Edits } from '../../shared/contract/approvals.ts';
import type { Preview } from '../../shared/contract/previews.ts';
import type { JsonObject } from '../../shared/json.ts';
import { pointerKeys, valueAt, withValueAt } from '../../shared/json-pointer.ts';
import { callRoute } from '../data/bridge.ts';
import { useAnswer } from '../data/use-answer.ts';
import { isEditable, type Editing } from '../previews/field-editor.tsx';
import { choicesAt } from '../sources/argument-inputs.ts';
import { useSettled } from '../ui/use-settled.ts';

export interface Correction {
  /** The request as it would be approved: with the person's values, and with the preview of those. */
  shown: Approval;
  editing: Editing;
  /** What to send with the yes. */
  changed: { arguments: JsonObject } | undefined;
  /** False while a field is open, and until the corrected call has passed and its preview has been on screen a moment. */
  mayApprove: boolean;
  error: Error | null;
}

function withEdits(original: JsonObject, edits: Edits): JsonObject {
  return Object.entries(edits).reduce(
    (args, [pointer, value]) => withValueAt(args, pointerKeys(pointer) ?? [], value) as JsonObject,
    original,
  );
}

/** A preview of other arguments must not be left on screen, so until the new one comes there is none. */
function blank({ code }: Preview): Preview {
  return { subject: '', labels: [], changes: [], warnings: [], effect: null, code, keepsCopy: false };
}

/** `kept` is what Nova holds for the request, so that a correction begun in one window is there in the other. */
export function useCorrection(approval: Approval, kept: Edits): Correction {
  const { id, workspaceId, arguments: original, preview } = approval;
  // As JSON, so that equal edits are the same value and ask for no new preview.
  const keptJson = JSON.stringify(kept);
  const [json, setJson] = useState(keptJson);
  useEffect(() => setJson(keptJson), [keptJson]);
  const [field, setField] = useState<Editing['field']>();
  const edited = useMemo(() => withEdits(original, JSON.parse(json) as Edits), [original, json]);
  const check = useCallback(
    () => callRoute('approvals.previewChanged', { id, arguments: edited }, workspaceId),
    [id, workspaceId, edited],
  );
  const { answer, isCurrent } = useAnswer(edited === original ? undefined : check);
  const checked = isCurrent ? answer : undefined;
  const isSettled = useSettled(checked);

  // Read only once a value is being corrected, so that the prompt opens no later for it.
  const readSchema = useCallback(
    () => callRoute('approvals.inputSchema', { id }, workspaceId),
    [id, workspaceId],
  );
  const { answer: schema } = useAnswer(field && readSchema);

  const editing = useMemo(
    (): Editing => ({
      original,
      field,
      choicesAt: (pointer) =>
        !schema || schema instanceof Error
          ? []
          : choicesAt(schema, pointerKeys(pointer) ?? []).filter(isEditable),
      open: (pointer) => setField({ pointer, isOpen: true }),
      close(pointer, value) {
        setField({ pointer, isOpen: false });
        if (value === undefined) return;
        const { [pointer]: _earlier, ...others } = JSON.parse(json) as Edits;
        const edits =
          value === valueAt(original, pointerKeys(pointer) ?? []) ? others : { ...others, [pointer]: value };
        setJson(JSON.stringify(edits));
        // If the request has gone meanwhile, there is nothing to keep them for.
        callRoute('approvals.keepEdits', { id, edits }, workspaceId).catch(() => undefined);
      },
    }),
    [id, workspaceId, original, field, schema, json],
  );
  const none = useMemo(() => blank(preview), [preview]);

  const isTyping = field?.isOpen === true;
  if (edited === original)
    return { shown: approval, editing, changed: undefined, mayApprove: !isTyping, error: null };
  const isReady = checked !== undefined && !(checked instanceof Error);
  return {
    shown: { ...approval, arguments: edited, preview: isReady ? checked : none, lookingUp: false },
    editing,
    changed: { arguments: edited },
    mayApprove: isReady && isSettled && !isTyping,
    error: checked instanceof Error ? checked : null,
  };
}
