import type { ReactNode } from 'react';
import { RuleSummary } from '../rules/rule-summary.tsx';
import { Check } from '../ui/fields.tsx';
import { Visible } from '../ui/visible.tsx';
import type { Yes } from './use-yes.ts';

/** One line until it is ticked. It stands by the buttons, so that the whole of a rule is in view when it is saved. */
export function RuleOffer({ yes: { shown, ownRule, offer } }: { yes: Yes }): ReactNode {
  const { connectionName, workspaceId, steps } = shown;
  const sourceTitles = (name: string): string =>
    (steps ?? [shown]).find(({ sourceName }) => sourceName === name)?.sourceTitle ?? name;
  const about = { connectionName, sourceTitles, workspaceId };
  if (ownRule) return <RuleSummary rule={ownRule.body} {...about} />;
  if (!offer) return null;
  const { suggestion, isTaken, take } = offer;
  return (
    <div className="stack tight rule-offer">
      {/* Above the box, which then stays where it was clicked. */}
      {isTaken && <RuleSummary rule={suggestion.rule} {...about} />}
      <Check label={<Visible text={`${suggestion.text} from now on`} />} checked={isTaken} onChange={take} />
    </div>
  );
}
