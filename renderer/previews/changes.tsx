import { ArrowRight } from 'lucide-react';
import { useMemo, type ReactNode } from 'react';
import { argumentValues } from '../../shared/calls/argument-values.ts';
import { textEditsIn, type TextEdit } from '../../shared/calls/text-edits.ts';
import type { FieldChange, Preview } from '../../shared/contract/previews.ts';
import type { JsonObject } from '../../shared/json.ts';
import { asInstant, inLocalZone } from '../../shared/moments.ts';
import { fieldName } from '../../shared/titles.ts';
import { DataView } from '../ui/data-view.tsx';
import { Visible } from '../ui/visible.tsx';
import { TextChange } from './text-change.tsx';
import { fileName } from './wording.ts';
import './previews.css';

const MOST_EDITS = 20;
const ONE_LINE_CHARS = 120;

/** The log cuts long texts, each at its own place, and a diff would show the cuts as changes. */
function isWhole({ before, after }: TextEdit): boolean {
  return !before.endsWith('…') && !after.endsWith('…');
}

function isText(value: unknown): value is string | null {
  return value === null || typeof value === 'string';
}

function Value({ value, label }: { value: unknown; label: string | undefined }): ReactNode {
  if (label !== undefined) {
    return (
      <q>
        <Visible text={label} />
      </q>
    );
  }
  const instant = asInstant(value);
  if (instant) return inLocalZone(instant);
  const isWordList =
    Array.isArray(value) &&
    value.length > 0 &&
    value.every((item) => /^[^,\n]{1,40}$/.test(String(item)) && typeof item !== 'object');
  return <DataView value={isWordList ? value.join(', ') : value} />;
}

function Change({ change, preview }: { change: FieldChange; preview: Preview }): ReactNode {
  const { argument, before, after, file } = change;
  const isLong = [before, after].some(
    (text) => typeof text === 'string' && (text.length > ONE_LINE_CHARS || text.includes('\n')),
  );
  if (isText(before) && isText(after) && file !== undefined)
    return <TextChange title={fileName(file)} before={before} after={after} isNumbered />;
  if (isText(before) && isText(after) && isLong)
    return (
      <TextChange title={fieldName(argument)} before={before ?? ''} after={after ?? ''} isNumbered={false} />
    );
  const label = preview.labels.find((it) => it.argument === argument);
  return (
    <div className="field-change">
      <span className="soft">
        <Visible text={fieldName(argument)} />
      </span>
      <div className="cluster wrap">
        <div data-side="before">
          <Value value={before} label={change.beforeLabel} />
        </div>
        <ArrowRight role="img" aria-label="to" />
        <div data-side="after">
          <Value value={after} label={label?.text} />
        </div>
      </div>
    </div>
  );
}

/** Each field or file that differs. Where Nova could not read a file, the call's own edits still show what they replace. */
export function Changes({
  title,
  preview,
  sent,
}: {
  title: string;
  preview: Preview | null;
  sent: JsonObject;
}): ReactNode {
  const changes = preview?.changes ?? [];
  const hasFile = changes.some(({ file }) => file !== undefined);
  const edits = useMemo(
    () => (hasFile ? [] : textEditsIn(argumentValues(sent)).filter(isWhole)),
    [hasFile, sent],
  );
  if (changes.length + edits.length === 0) return null;
  return (
    <section className="stack tight" aria-label={title}>
      <h2 className="part-title">{title}</h2>
      <div className="card changes" tabIndex={0}>
        {preview &&
          changes.map((change) => <Change key={change.argument} change={change} preview={preview} />)}
        {edits.slice(0, MOST_EDITS).map(({ pointer, before, after }, at) => (
          <TextChange
            key={pointer}
            title={edits.length > 1 ? `Edit ${at + 1} of ${edits.length}, as asked` : 'The edit, as asked'}
            before={before}
            after={after}
            isNumbered={false}
          />
        ))}
      </div>
    </section>
  );
}
