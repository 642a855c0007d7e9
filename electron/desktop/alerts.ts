import type { Notice } from '../../shared/contract/events.ts';
import { MINUTE, SECOND } from '../../shared/limits.ts';
import { plainText } from '../../shared/plain-words.ts';
import type { Clock } from '../platform/clock.ts';
import type { Core } from './core.ts';
import type { MainWindow } from './main-window.ts';
import { approvalMessage, returnMessage, type NotificationText } from './notification-texts.ts';
import { Notifications } from './notifications.ts';
import { Pacer, type Pace } from './pacer.ts';
import { plainLine } from './plain-text.ts';
import type { PromptWindow } from './prompt-window.ts';

/** Showing a notification blocks this thread, so the first one waits for the prompt to paint. */
const APPROVALS: Pace = { afterMs: 500, everyMs: 10 * SECOND };
const NOTICES: Pace = { afterMs: 500, everyMs: MINUTE };
const SIGN_INS: Pace = { afterMs: 0, everyMs: 10 * SECOND };
/** An assistant with this many requests waiting from the last minute cannot undo "Later" with another. */
const FLOOD = 5;

interface Parts {
  core: Core;
  clock: Clock;
  main: MainWindow;
  prompt: PromptWindow;
}

/** Everything that interrupts the person, at a pace that no assistant or source can raise. */
export class Alerts {
  readonly #parts: Parts;
  readonly #notifications = new Notifications();
  readonly #pacers: Record<'approvals' | 'notices' | 'signIns', Pacer>;

  constructor(parts: Parts) {
    const { core, clock } = parts;
    this.#parts = parts;
    this.#pacers = {
      approvals: new Pacer(clock, APPROVALS),
      notices: new Pacer(clock, NOTICES),
      signIns: new Pacer(clock, SIGN_INS),
    };
    core.events
      .on('approvalRequested', (id) => void this.askForApproval(id))
      .on('consentRequested', () => this.#pacers.signIns.run(() => this.#askForConsent()))
      .on('notice', (notice) => this.#tell(notice));
  }

  /** With no id, it asks about whatever is waiting. */
  async askForApproval(id?: string): Promise<void> {
    if ((await this.#parts.core.asPerson('settings.get')).away) return;
    this.#pacers.approvals.run(() => this.#notifyOfApprovals());
    if (id === undefined || (await this.#deservesPrompt(id))) await this.#parts.prompt.show();
  }

  followWaiting(pendingApprovals: number): void {
    this.#parts.prompt.setHasRequests(pendingApprovals > 0);
    if (pendingApprovals === 0) this.#notifications.withdraw('approvals');
  }

  /** Opens the window if something new waits. What needs no answer gets only a notification. */
  async welcomeBack(since: string): Promise<void> {
    const { core, main } = this.#parts;
    const { data: pending } = await core.asPerson('approvals.inbox');
    const waiting = pending.findLast(({ createdAt }) => createdAt >= since);
    if (waiting) return main.open({ screen: 'approvals', workspaceId: waiting.workspaceId });
    const { data: workspaces } = await core.asPerson('workspaces.list');
    for (const { id: workspaceId, name } of workspaces) {
      const { counts } = await core.asPerson('activity.summary', { since }, workspaceId);
      if (counts.changed + counts.refused > 0)
        await this.notify(`away ${workspaceId}`, returnMessage(counts, name), () =>
          main.open({ screen: 'approvals', workspaceId }),
        );
    }
  }

  async notify(topic: string, message: NotificationText, onClick: () => void): Promise<void> {
    const { notifications } = await this.#parts.core.asPerson('settings.get');
    if (notifications) this.#notifications.show(topic, message, onClick);
  }

  stop(): void {
    for (const pacer of Object.values(this.#pacers)) pacer.cancel();
    this.#notifications.withdraw('approvals');
  }

  async #deservesPrompt(id: string): Promise<boolean> {
    const { data: pending } = await this.#parts.core.asPerson('approvals.inbox');
    const index = pending.findIndex((approval) => approval.id === id);
    const request = pending[index];
    if (!request) return false;
    const since = Date.parse(request.createdAt) - MINUTE;
    const recent = pending
      .slice(0, index)
      .filter((it) => it.connectionId === request.connectionId && Date.parse(it.createdAt) > since);
    return recent.length < FLOOD;
  }

  async #notifyOfApprovals(): Promise<void> {
    const { core, prompt } = this.#parts;
    const { data: pending } = await core.asPerson('approvals.inbox');
    const newest = pending.at(-1);
    if (!newest) return;
    await this.notify('approvals', approvalMessage(newest, pending.length - 1), () => void prompt.focus());
  }

  async #askForConsent(): Promise<void> {
    const { core, main } = this.#parts;
    if ((await core.asPerson('settings.overview')).pendingConsents > 0) main.open();
  }

  /** A source has one topic, since it can vary the titles of its notices at will. */
  #tell(notice: Notice): void {
    const { screen, id } = notice.place;
    const topic = `${screen} ${screen === 'sources' ? id : notice.title}`;
    const open = (): void => this.#parts.main.open(notice.place);
    const message = { title: plainLine(notice.title, 200), body: plainText(notice.body) };
    this.#pacers.notices.run(() => this.notify(topic, message, open), topic);
  }
}
