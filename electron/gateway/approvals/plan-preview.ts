import { withoutReferences } from '../../../shared/calls/step-references.ts';
import type { Preview, Warning } from '../../../shared/contract/previews.ts';
import { sizeInMemory, type JsonObject } from '../../../shared/json.ts';
import { valueAt } from '../../../shared/json-pointer.ts';
import { MiB } from '../../../shared/limits.ts';
import { plural, shorten } from '../../../shared/text.ts';
import { isoTime } from '../../platform/clock.ts';
import type { StepRecord } from '../../store/approval-records.ts';
import type { RequestPreview } from '../../store/preview-table.ts';
import { blankPreview, worstEffect } from '../previews/previews.ts';
import { shownTitle } from './life-cycle.ts';

/** Steps past this much show no earlier values. */
const CHANGES_BYTES = 8 * MiB;
const MOST_WARNINGS = 100;

const ALREADY_SENT: Warning = {
  code: 'already_sent',
  argument: '',
  text: 'Another plan has already sent this step. Approving sends it again.',
};

/** The arguments of each step, out of a plan's. */
export function stepArguments(plan: JsonObject): JsonObject[] {
  return Array.isArray(plan.steps)
    ? plan.steps.map((step) => valueAt(step, ['arguments']) as JsonObject)
    : [];
}

/** `described` has each step's preview, made without the values that earlier steps will supply. */
export function planPreview(
  { steps: records, createdAt }: { steps: StepRecord[]; createdAt: number },
  args: JsonObject[],
  described: (Preview | undefined)[],
): RequestPreview {
  const steps: Preview[] = [];
  let room = CHANGES_BYTES;
  for (const [at, record] of records.entries()) {
    const preview = described[at] ?? blankPreview(shownTitle(record));
    const references = [...withoutReferences(args[at] ?? {}).references];
    const borrowed = references.map(([argument, { $step }]) => {
      const earlier = records[$step - 1];
      const text = shorten(`From step ${$step}${earlier ? `, “${shownTitle(earlier)}”` : ''}`, 160);
      return { argument, text, seenAt: isoTime(createdAt) };
    });
    // A step that names no record, address or path of its own is about what the earlier one made.
    const hasOwnSubject = preview.labels.length > 0 || /[@/\\]/.test(preview.subject);
    const source = hasOwnSubject ? undefined : steps[(record.needs[0] ?? 0) - 1];
    room -= sizeInMemory(preview.changes);
    steps.push({
      ...preview,
      subject: source?.subject ?? preview.subject,
      labels: [...preview.labels, ...borrowed],
      changes: room < 0 ? [] : preview.changes,
      warnings: record.wasSentBefore ? [ALREADY_SENT, ...preview.warnings] : preview.warnings,
    });
  }
  const warnings = steps.flatMap((step, at) =>
    step.warnings.map((it) => ({
      ...it,
      argument: `/steps/${at}/arguments${it.argument}`,
      text: `Step ${at + 1}: ${it.text}`,
    })),
  );
  return {
    ...blankPreview(`${plural(steps.length, 'step')} · ${steps[0]?.subject}`),
    warnings: warnings.slice(0, MOST_WARNINGS),
    effect: worstEffect(records.map(({ shown }, at) => steps[at]?.effect ?? shown.effect)),
    steps,
  };
}
