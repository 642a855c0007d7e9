import { ShieldCheck } from 'lucide-react';
import { useCallback, useState, type ReactNode } from 'react';
import type { RuleBody, Suggestion } from '../../shared/contract/rules.ts';
import { GLOBS } from '../../shared/rules/ready-made.ts';
import { callRoute } from '../data/bridge.ts';
import { useAnswer } from '../data/use-answer.ts';
import { RuleSummary } from '../rules/rule-summary.tsx';
import { Button } from '../ui/button.tsx';
import { Visible } from '../ui/visible.tsx';
import { count } from '../ui/words.ts';
import type { Yes } from './use-yes.ts';

/** So that the prompt is drawn first. */
const DRY_RUN_AFTER_MS = 250;

/** A suggestion for a folder leaves out keys and dot-files together. */
function exceptionsOf({ except }: RuleBody): string {
  if (except.length === 0) return '';
  return except.some(({ value }) => value === GLOBS.keys) ? ' Not keys or dot-files.' : ' With exceptions.';
}

interface RuleInBriefProps {
  rule: RuleBody;
  workspaceId: string;
  /** The whole rule, which the line unfolds into. */
  children: ReactNode;
}

function RuleInBrief({ rule, workspaceId, children }: RuleInBriefProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const tryOut = useCallback(() => callRoute('rules.dryRun', rule, workspaceId), [rule, workspaceId]);
  const { answer } = useAnswer(tryOut, DRY_RUN_AFTER_MS);
  return (
    <details className="hint" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        {!answer || answer instanceof Error
          ? 'Approves this too.'
          : `Covers ${answer.covered.toLocaleString()} of ${count(answer.examined, 'call')} so far.`}
        {exceptionsOf(rule)}
      </summary>
      {isOpen && children}
    </details>
  );
}

/** Stands by the buttons, so that a rule is in view when it is saved. */
export function RuleOffer({
  yes,
  onAccept,
}: {
  yes: Yes;
  onAccept: (suggestion: Suggestion) => void;
}): ReactNode {
  const { shown, ownRule, suggestion, mayApprove } = yes;
  const { connectionName, workspaceId, steps } = shown;
  const sourceTitles = (name: string): string =>
    (steps ?? [shown]).find(({ sourceName }) => sourceName === name)?.sourceTitle ?? name;
  const about = { connectionName, sourceTitles, workspaceId };
  if (ownRule) return <RuleSummary rule={ownRule.body} {...about} />;
  if (!suggestion) return null;
  return (
    <div className="suggested-rule">
      <Button icon={ShieldCheck} disabled={!mayApprove} onClick={() => onAccept(suggestion)}>
        <Visible text={suggestion.text.replace(/^Allow/, 'Always allow')} />
      </Button>
      <RuleInBrief rule={suggestion.rule} workspaceId={workspaceId}>
        <RuleSummary rule={suggestion.rule} {...about} />
      </RuleInBrief>
    </div>
  );
}
