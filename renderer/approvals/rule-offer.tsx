import { ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Suggestion } from '../../shared/contract/rules.ts';
import { RuleSummary } from '../rules/rule-summary.tsx';
import { Button } from '../ui/button.tsx';
import { Visible } from '../ui/visible.tsx';
import type { Yes } from './use-yes.ts';

/** Stands by the buttons, so that the whole of a rule is in view when it is saved. */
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
        <span>
          <Visible text={suggestion.text} />
        </span>
      </Button>
      <RuleSummary lead="Approves this, and from now on:" rule={suggestion.rule} {...about} />
    </div>
  );
}
