import type { ActivitySummary } from '../../shared/contract/activity.ts';
import { PLAN_OPERATION, type ApprovalOutline } from '../../shared/contract/approvals.ts';
import type { Connection } from '../../shared/contract/connections.ts';
import { hoursMoment } from '../../shared/moments.ts';
import { plural } from '../../shared/text.ts';
import { callerName, operationTitle } from '../../shared/titles.ts';
import { plainLine } from './plain-text.ts';

export interface NotificationText {
  title: string;
  body: string;
}

/** Holds no arguments, since a notification may show on a locked screen and stay in the system's history. */
export function approvalMessage(approval: ApprovalOutline, othersWaiting: number): NotificationText {
  // A plan's title is its assistant's own text, like an argument.
  const isPlan = approval.operationId === PLAN_OPERATION;
  const others = othersWaiting > 0 ? ` ${othersWaiting} more waiting.` : '';
  return {
    title: `${plainLine(callerName(approval), 80)} asks for your approval`,
    body: `${plainLine(operationTitle({ title: isPlan ? 'A plan' : approval.title, name: approval.operationName }), 80)} in ${plainLine(approval.sourceTitle, 80)}.${others}`,
  };
}

export function returnMessage(
  { changed, failed, refused }: ActivitySummary['counts'],
  workspace: string,
): NotificationText {
  const wentWrong = failed > 0 ? ` ${plural(failed, 'other change')} went wrong.` : '';
  return {
    title: 'While you were away',
    body: `${plural(changed - failed, 'change')} and ${plural(refused, 'refusal')} in ${plainLine(workspace, 80)}.${wentWrong}`,
  };
}

function extensionOf({ name, hoursExtendedUntil: until, workingHours, paused }: Connection): string {
  if (!until) return `${name} may already work at any hour.`;
  return `${name} may work until ${hoursMoment(until, workingHours?.timeZone)}${paused ? ', but is paused' : ''}.`;
}

/** `isAllPaused` is the pause of every assistant, which a connection does not report. */
export function extensionMessage(connections: Connection[], isAllPaused: boolean): NotificationText {
  const sentences = connections.map((it) => extensionOf({ ...it, paused: it.paused || isAllPaused }));
  return { title: 'One more hour', body: sentences.join(' ') };
}
