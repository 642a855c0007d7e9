import type { ReactNode } from 'react';
import type { OutputOf } from '../../shared/contract/routes.ts';
import { parseIfJson } from '../../shared/json-text.ts';
import { mapStrings, type JsonObject } from '../../shared/json.ts';
import { plainAnswer, withoutEnvelope } from '../../shared/plain-words.ts';
import { DataView } from './data-view.tsx';
import { Callout } from './marks.tsx';

/** Shows JSON text as fields, and any other text as it is. */
export function TextAsData({ text }: { text: string }): ReactNode {
  const inside = plainAnswer(text);
  const value = parseIfJson(inside);
  return <DataView value={value === undefined ? inside : value} />;
}

function Block({ block }: { block: JsonObject }): ReactNode {
  const { type, text, data, mimeType } = block;
  if (typeof text === 'string') return <TextAsData text={text} />;
  if (type !== 'image' || typeof data !== 'string' || typeof mimeType !== 'string')
    return <DataView value={mapStrings(block, withoutEnvelope)} />;
  return <img className="result-image" alt="Returned by the tool" src={`data:${mimeType};base64,${data}`} />;
}

export function ResultView({ answer }: { answer: OutputOf<'connections.tryCall'> }): ReactNode {
  if ('job_id' in answer) {
    return (
      <Callout tone="accent" title="Still running.">
        Its result will appear in Activity.
      </Callout>
    );
  }
  return (
    <div className="well stack" role="group" aria-label="Result" tabIndex={0}>
      {answer.isError && <Callout tone="danger" title="The tool reported an error." />}
      {answer.content.map((block, index) => (
        <div key={index}>
          <Block block={block} />
        </div>
      ))}
      {answer.content.length === 0 && <p className="soft">It finished, and returned nothing.</p>}
    </div>
  );
}
