import { useMemo } from 'react';
import type { Approval, Edits } from '../../shared/contract/approvals.ts';
import type { InputOf } from '../../shared/contract/routes.ts';
import type { RuleBody, Suggestion } from '../../shared/contract/rules.ts';
import {
  candidatesInArguments,
  termsSoFar,
  toTerms,
  type Candidate,
  type RuleDraft,
} from '../rules/rule-draft.ts';
import { useCorrection, type Correction } from './use-correction.ts';
import { useSkipping, type Skipping } from './use-skipping.ts';
import { approveLabel } from './wording.ts';

export interface Yes extends Correction {
  skipping: Skipping;
  candidates: Candidate[];
  /** The rule that the person is making. `body` is undefined while it is incomplete. */
  ownRule: { draft: RuleDraft; body: RuleBody | undefined } | undefined;
  /** Offered only for the call as it came. */
  suggestion: Suggestion | undefined;
  label: string;
  input: (suggestion?: Suggestion) => InputOf<'approvals.approve'>;
}

const NO_EDITS: Edits = {};

/** All that goes into the person's yes, for the prompt and for the window's dialog. */
export function useYes(asked: Approval, edits: Edits, draft: RuleDraft | null): Yes {
  const { id, steps, connectionId, operationId, operationName, suggestions } = asked;
  const correction = useCorrection(asked, steps ? NO_EDITS : edits);
  const skipping = useSkipping(asked, steps ? edits : NO_EDITS);
  const { shown, changed } = correction;
  const rule = asked.ruleWouldApply ? draft : null;
  const hasRule = rule !== null;
  const candidates = useMemo(
    () => (hasRule ? candidatesInArguments(shown.arguments, operationName) : []),
    [hasRule, shown.arguments, operationName],
  );
  const terms = rule && termsSoFar(rule, candidates, Date.now());
  const body = terms
    ? { effect: 'allow' as const, connectionId, operationIds: [operationId], ...terms }
    : undefined;
  const { skipped } = skipping;
  return {
    ...correction,
    mayApprove: correction.mayApprove && skipped.length !== steps?.length,
    skipping,
    candidates,
    ownRule: rule ? { draft: rule, body } : undefined,
    suggestion: hasRule || changed ? undefined : suggestions[0],
    label: approveLabel(asked, { hasRule, isChanged: changed !== undefined, skipped: skipped.length }),
    input: (suggestion) => ({
      id,
      run: true,
      ...changed,
      ...(skipped.length > 0 && { skip: skipped }),
      ...(rule && { rule: toTerms(rule, candidates, Date.now()) }),
      ...(suggestion && { suggestion: suggestion.text }),
    }),
  };
}
