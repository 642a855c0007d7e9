import { useMemo, type ReactNode } from 'react';
import { asStepReference } from '../../shared/calls/step-references.ts';
import type { Preview } from '../../shared/contract/previews.ts';
import { isJsonObject, type JsonObject } from '../../shared/json.ts';
import { pointerKeys, pointerTo } from '../../shared/json-pointer.ts';
import { asInstant, inLocalZone } from '../../shared/moments.ts';
import { fieldName, humanize } from '../../shared/titles.ts';
import { DataView, type Decorate } from '../ui/data-view.tsx';
import { Visible } from '../ui/visible.tsx';
import { count } from '../ui/words.ts';
import { FieldEditor, isEditable, type Editing } from './field-editor.tsx';
import { SourceWord } from './source-word.tsx';
import { asAmount, asPricedList, type PricedList } from './values.ts';
import './previews.css';

interface ArgumentsViewProps {
  operationId: string;
  sourceTitle: string;
  sent: JsonObject;
  preview: Pick<Preview, 'subject' | 'labels' | 'code'> | null;
  editing?: Editing | undefined;
  /** In a plan's step, a value may stand for an earlier step's result. */
  isStep?: boolean | undefined;
}

interface ItemsProps {
  table: NonNullable<PricedList['table']>;
  pointer: string;
  decorate: Decorate;
}

function Items({ table: { columns, items }, pointer, decorate }: ItemsProps): ReactNode {
  const isDistinct = new Set(columns.map(humanize)).size === columns.length;
  return (
    <table className="items">
      <thead>
        <tr>
          {columns.map((name) => (
            <th key={name} scope="col">
              <Visible text={(isDistinct ? humanize(name) : name) || '(no name)'} />
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {items.map((item, at) => (
          <tr key={at}>
            {columns.map((name) => (
              <td key={name}>
                {Object.hasOwn(item, name) && (
                  <DataView
                    value={item[name]}
                    pointer={pointerTo(`${pointer}/${at}`, name)}
                    decorate={decorate}
                  />
                )}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function decorator({
  sourceTitle,
  preview,
  editing,
  isStep,
}: Omit<ArgumentsViewProps, 'sent' | 'operationId'>): Decorate {
  const labels = new Map(preview?.labels.map((label) => [label.argument, label]));
  const decorate: Decorate = (plain, value, pointer) => {
    const reference = isStep && asStepReference(value);
    if (reference) {
      const from = labels.get(pointer)?.text ?? `From step ${reference.$step}`;
      return (
        <span className="data-word">
          <Visible text={`${from}: its ${fieldName(reference.pointer) || 'answer'}`} />
        </span>
      );
    }
    const list = asPricedList(value);
    if (list && Array.isArray(value)) {
      return (
        <div className="stack tight">
          {list.table ? <Items table={list.table} pointer={pointer} decorate={decorate} /> : plain}
          <p className="items-total">
            {count(value.length, 'item')}, adding up to <strong>{asAmount(list.total)}</strong>
          </p>
        </div>
      );
    }
    if (typeof value === 'object') return plain;
    const instant = asInstant(value);
    const label = labels.get(pointer);
    const shown = (
      <>
        {instant && <div>{inLocalZone(instant, 'short')}</div>}
        <div className={instant ? 'hint' : preview?.code.includes(pointer) ? 'code' : undefined}>{plain}</div>
        {label && (
          <SourceWord label={label} sourceTitle={sourceTitle} isSubject={label.text === preview?.subject} />
        )}
      </>
    );
    if (!editing || !isEditable(value)) return shown;
    return (
      <FieldEditor pointer={pointer} value={value} editing={editing}>
        {shown}
      </FieldEditor>
    );
  };
  return decorate;
}

/** An API's payload stands beside its other arguments, since the word "Body" above it says nothing. */
function payloadOf(operationId: string, { body, ...others }: JsonObject): JsonObject | undefined {
  if (!operationId.startsWith('api__') || !isJsonObject(body)) return undefined;
  const names = Object.keys(body);
  return names.length > 0 && !names.some((name) => Object.hasOwn(others, name)) ? body : undefined;
}

/** The exact arguments, with what the preview knows of each. */
export function ArgumentsView({
  operationId,
  sourceTitle,
  sent,
  preview,
  editing,
  isStep,
}: ArgumentsViewProps): ReactNode {
  // Drawn once, so that typing beside a large request stays quick.
  return useMemo(() => {
    if (Object.keys(sent).length === 0) return <p className="soft">No details are sent with this request.</p>;
    const decorate = decorator({ sourceTitle, preview, editing, isStep });
    const payload = payloadOf(operationId, sent);
    if (!payload) return <DataView value={sent} decorate={decorate} />;
    const { body: _payload, ...others } = sent;
    const asSent = (pointer: string): string => {
      const [name] = pointerKeys(pointer) ?? [];
      return name !== undefined && Object.hasOwn(payload, name) ? `/body${pointer}` : pointer;
    };
    return (
      <DataView
        value={{ ...others, ...payload }}
        decorate={(plain, value, pointer) => decorate(plain, value, asSent(pointer))}
      />
    );
  }, [operationId, sourceTitle, sent, preview, editing, isStep]);
}
