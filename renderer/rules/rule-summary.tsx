import { useCallback, type ReactNode } from 'react';
import type { DryRun, RuleBody } from '../../shared/contract/rules.ts';
import { inPlainWords } from '../../shared/plain-words.ts';
import { ruleSentence, toolNames } from '../../shared/rules/sentence.ts';
import { operationTitle, splitOperationId, type SourceTitles } from '../../shared/titles.ts';
import { callRoute } from '../data/bridge.ts';
import { useAnswer } from '../data/use-answer.ts';
import { CallTitle } from '../previews/subject.tsx';
import { Visible } from '../ui/visible.tsx';
import { count } from '../ui/words.ts';
import './rules.css';

const CALLS_LISTED = 20;
/** So that typing does not ask at every key. */
const PAUSE_MS = 250;

export function NeverMatches({
  neverMatches,
  toolTitles,
}: Pick<DryRun, 'neverMatches' | 'toolTitles'>): ReactNode {
  if (neverMatches.length === 0) return null;
  return (
    <span className="rule-caution">
      <Visible text={`It can never apply to ${toolNames(neverMatches, 'or', toolTitles)}.`} />
    </span>
  );
}

function PastCalls({
  run: { data, covered, examined, denied, doubts, neverMatches, toolTitles },
}: {
  run: DryRun;
}): ReactNode {
  const words = `It would have covered ${covered.toLocaleString()} of ${count(examined, 'logged call')}${doubts > 0 ? `, and asked about ${doubts.toLocaleString()} that it cannot judge` : ''}.`;
  return (
    <>
      {covered === 0 ? (
        <p className="hint">{examined === 0 ? 'The log has no such call to try it on.' : words}</p>
      ) : (
        <details className="hint">
          <summary>{words}</summary>
          <ul tabIndex={0} aria-label="Calls that it would have covered">
            {data.slice(0, CALLS_LISTED).map(({ id, title, operationId, subject, project }) => (
              <li key={id} className="truncate">
                <CallTitle
                  title={operationTitle({ title, name: splitOperationId(operationId).name })}
                  subject={subject}
                  project={project}
                />
              </li>
            ))}
          </ul>
        </details>
      )}
      {denied > 0 && <span className="rule-caution">That includes {count(denied, 'denied call')}.</span>}
      <NeverMatches neverMatches={neverMatches} toolTitles={toolTitles} />
    </>
  );
}

interface RuleSummaryProps {
  /** Undefined while it is incomplete. */
  rule: RuleBody | undefined;
  connectionName: string;
  /** Passed in, since the prompt's window has no cache of lists to look them up in. */
  sourceTitles: SourceTitles;
  workspaceId: string;
}

/** A rule before it is saved: the whole of it as a sentence, and what it would have done so far. */
export function RuleSummary({
  rule,
  connectionName,
  sourceTitles,
  workspaceId,
}: RuleSummaryProps): ReactNode {
  // As JSON, so that an equal rule asks for no new dry run.
  const json = rule && JSON.stringify({ ...rule, expiresAt: null });
  const tryOut = useCallback(
    () => callRoute('rules.dryRun', JSON.parse(json ?? '') as RuleBody, workspaceId),
    [json, workspaceId],
  );
  const { answer, isCurrent } = useAnswer(json === undefined ? undefined : tryOut, PAUSE_MS);
  const toolTitles = answer instanceof Error ? undefined : answer?.toolTitles;
  if (!rule) return <p className="rule-summary hint">Fill in the rule to read it here as a sentence.</p>;
  return (
    <div className="rule-summary" role="group" aria-label="The rule">
      <p>
        <Visible text={ruleSentence(rule, connectionName, sourceTitles, toolTitles)} />
      </p>
      {!isCurrent || !answer ? (
        <p className="hint">Trying it on the log…</p>
      ) : answer instanceof Error ? (
        <span className="rule-caution">{inPlainWords(answer)}</span>
      ) : (
        <PastCalls run={rule.effect === 'allow' ? answer : { ...answer, denied: 0 }} />
      )}
    </div>
  );
}
