// Keeps one phone's notifications in step with the requests that wait, and takes its replies.
import { MINUTE, SECOND } from '../../shared/limits.ts';
import { inPlainWords } from '../../shared/plain-words.ts';
import type { ApprovalViews } from '../gateway/approvals/approval-views.ts';
import type { BegunEdits } from '../gateway/approvals/begun-edits.ts';
import { NovaError } from '../../shared/errors.ts';
import { wasCancelled } from '../gateway/approvals/life-cycle.ts';
import type { RequestPreviews } from '../gateway/approvals/request-previews.ts';
import type { CancelTimer, Clock } from '../platform/clock.ts';
import type { Events } from '../platform/events.ts';
import { fingerprint, newToken, sha256 } from '../platform/ids.ts';
import { oneAtATime } from '../platform/one-at-a-time.ts';
import type { Outbound } from '../sources/outbound.ts';
import type { ApprovalRecord, PhoneRecord } from '../store/record-types.ts';
import type { Store } from '../store/store.ts';
import type { Vault } from '../vault/vault.ts';
import { Ntfy, type NtfyMessage } from './ntfy.ts';
import { actOn, outcomeWords, type AnswerNeeds, type Tap } from './phone-answers.ts';
import { ReplyListener } from './reply-listener.ts';
import { withBegunEdits, requestText, type RequestText } from './request-text.ts';

/** A server with accounts has to let anyone write to the topics that begin with this. */
export const REPLY_PREFIX = 'nova-reply';

const RETRY_MS = { first: 5 * SECOND, longest: 5 * MINUTE };
/** Replies that waited on the server arrive together, and are acted on together. */
const GATHER_MS = 100;

export interface PhoneNeeds extends AnswerNeeds {
  store: Store;
  clock: Clock;
  vault: Vault;
  events: Events;
  outbound: Outbound;
  approvalViews: ApprovalViews;
  begunEdits: BegunEdits;
  requestPreviews: RequestPreviews;
}

export interface Topics {
  requests: string;
  replies: string;
}

type Notification = PhoneRecord['published'][string];

export class PairedPhone {
  problem: string | null = null;
  readonly #needs: PhoneNeeds;
  readonly #id: string;
  readonly #inTurn = oneAtATime();
  readonly #texts = new WeakMap<ApprovalRecord, RequestText>();
  /** Requests whose tap is being acted on. */
  readonly #tapped = new Set<string>();
  readonly #taps: Tap[] = [];
  #listener: ReplyListener | undefined;
  #isDue = false;
  #cancelRetry: CancelTimer | undefined;
  #retryMs = RETRY_MS.first;
  #isClosed = false;

  constructor(needs: PhoneNeeds, id: string) {
    this.#needs = needs;
    this.#id = id;
  }

  /** Call whenever anything may have changed. After a failure, it waits for its own time to try again. */
  update(): void {
    if (this.#isDue || this.#cancelRetry) return;
    this.#isDue = true;
    void this.#inTurn(async () => {
      this.#isDue = false;
      await this.#catchUp();
      this.#retryMs = RETRY_MS.first;
    }).catch((error: unknown) => this.#retryLater(error));
  }

  tryNow(): void {
    this.#cancelRetry?.();
    this.#cancelRetry = undefined;
    this.#listener?.reconnect();
    this.update();
  }

  /** A button posts with no account, so the reply topic has to take that. */
  async test(record: PhoneRecord): Promise<void> {
    const { ntfy, topics } = this.#reach(record);
    await ntfy.publish({
      topic: topics.requests,
      title: 'Nova',
      message: 'This phone is paired. Requests come here while you are away.',
    });
    const anonymous = new Ntfy(this.#needs.outbound, { ...record, url: record.server, token: undefined });
    await anonymous.post(topics.replies, 'test').catch(() => {
      throw new NovaError(
        'service_unavailable',
        `The notification was sent, but its buttons could not answer. On the ntfy server, let everyone write to the topics ${REPLY_PREFIX}_*.`,
      );
    });
    this.#setProblem(null);
    this.tryNow();
  }

  close(): void {
    this.#isClosed = true;
    this.#cancelRetry?.();
    this.#listener?.stop();
  }

  get #record(): PhoneRecord | undefined {
    return this.#isClosed ? undefined : this.#needs.store.phones.get(this.#id);
  }

  #reach({ workspaceId, server: url, secretId, allowPrivateNetwork, sealed }: PhoneRecord): {
    ntfy: Ntfy;
    topics: Topics;
  } {
    const { vault, outbound } = this.#needs;
    const topics = JSON.parse(vault.unseal(sealed)) as Topics;
    for (const topic of [topics.requests, topics.replies]) vault.conceal(workspaceId, topic);
    const token = secretId === null ? undefined : vault.reveal({ secretId });
    return { ntfy: new Ntfy(outbound, { url, token, allowPrivateNetwork }), topics };
  }

  async #catchUp(): Promise<void> {
    this.#listenIfAsked();
    for (let task = this.#nextTask(); task; task = this.#nextTask()) {
      await task();
      this.#setProblem(null);
    }
    this.#listenIfAsked();
  }

  /** Chosen afresh after each message, since requests are decided meanwhile. */
  #nextTask(): (() => Promise<void>) | undefined {
    const { store, approvals, requestPreviews } = this.#needs;
    const record = this.#record;
    if (!record) return undefined;
    const waiting = approvals
      .pending()
      .filter((it) => it.workspaceId === record.workspaceId && !it.isTrial && !wasCancelled(it));
    const closed = Object.keys(record.published).find(
      (id) => !waiting.some((approval) => approval.id === id),
    );
    if (closed !== undefined) return () => this.#clear(record, closed);
    const isDue = (approval: ApprovalRecord): boolean => {
      if (this.#tapped.has(approval.id) || requestPreviews.isLookingUp(approval)) return false;
      const out = record.published[approval.id];
      return !out?.isSent || out.textHash !== fingerprint(this.#textOf(approval));
    };
    const due = store.settings().away ? waiting.find(isDue) : undefined;
    return due && (() => this.#publish(record, due));
  }

  #textOf(approval: ApprovalRecord): RequestText {
    const text = this.#texts.get(approval) ?? requestText(this.#needs.approvalViews.whole(approval));
    this.#texts.set(approval, text);
    return Object.keys(this.#needs.begunEdits.of(approval.id)).length > 0 ? withBegunEdits(text) : text;
  }

  /** The tokens are stored first, and replace any earlier ones, so only buttons beside the present text work. */
  async #publish(record: PhoneRecord, approval: ApprovalRecord): Promise<void> {
    const { ntfy, topics } = this.#reach(record);
    const text = this.#textOf(approval);
    const tokens = { approve: text.isWhole ? newToken('yes') : null, deny: newToken('no') };
    const out = {
      textHash: fingerprint(text),
      approve: tokens.approve && sha256(tokens.approve),
      deny: sha256(tokens.deny),
    };
    this.#note(approval.id, { ...out, isSent: false });
    const button = (label: string, body: string | null): NonNullable<NtfyMessage['actions']> =>
      body === null
        ? []
        : [
            {
              action: 'http',
              label,
              url: `${record.server}/${topics.replies}`,
              method: 'POST',
              body,
              clear: true,
            },
          ];
    const actions = [...button('Approve', tokens.approve), ...button('Deny', tokens.deny)];
    this.#listenIfAsked();
    await ntfy.publish({
      topic: topics.requests,
      sequence_id: approval.id,
      title: text.title,
      message: text.message,
      actions,
    });
    if (this.#record?.published[approval.id]?.deny === out.deny)
      this.#note(approval.id, { ...out, isSent: true });
  }

  async #clear(record: PhoneRecord, approvalId: string): Promise<void> {
    const { ntfy, topics } = this.#reach(record);
    await ntfy.clear(topics.requests, approvalId);
    this.#note(approvalId, undefined);
  }

  #note(approvalId: string, notification: Notification | undefined): void {
    const record = this.#record;
    if (!record) return;
    const { [approvalId]: _earlier, ...others } = record.published;
    this.#needs.store.phones.put({
      ...record,
      published: notification ? { ...others, [approvalId]: notification } : others,
    });
  }

  /** With no notification out, there is no connection to the server. */
  #listenIfAsked(): void {
    const record = this.#record;
    if (!record || Object.keys(record.published).length === 0) {
      this.#listener?.stop();
      return void (this.#listener = undefined);
    }
    this.#listener ??= new ReplyListener({
      clock: this.#needs.clock,
      connect: (handlers) => {
        const { ntfy, topics } = this.#reach(record);
        return ntfy.listen(topics.replies, handlers);
      },
      onReply: (text) => this.#hear(text),
      onProblem: (problem) => this.#setProblem(problem),
    });
  }

  /** Spends both of a request's tokens before anything is done, so that no reply counts twice. */
  #hear(reply: string): void {
    const { store, clock, approvals, explain } = this.#needs;
    const hash = sha256(reply.trim());
    const [approvalId, out] =
      Object.entries(this.#record?.published ?? {}).find(
        ([, it]) => it.approve === hash || it.deny === hash,
      ) ?? [];
    if (!approvalId || !out) return;
    if (
      !store.database.tryWrite(() =>
        this.#note(approvalId, { ...out, approve: null, deny: null, isSent: false }),
      )
    )
      return;
    const isAsShown = (): boolean => {
      const approval = approvals.get(approvalId);
      return (
        approval !== undefined &&
        !wasCancelled(approval) &&
        fingerprint(this.#textOf(approval)) === out.textHash
      );
    };
    this.#tapped.add(approvalId);
    if (this.#taps.push({ approvalId, approves: out.approve === hash, isAsShown }) === 1)
      clock.after(GATHER_MS, () => void this.#act(this.#taps.splice(0)).catch(explain));
  }

  /** Each tap gets an answer, since some phones show nothing of a button that was pressed. */
  async #act(taps: Tap[]): Promise<void> {
    const { approvals, approvalViews } = this.#needs;
    if (!this.#record) return;
    const said = await actOn(this.#needs, taps, () => {
      for (const { approvalId } of taps) this.#tapped.delete(approvalId);
      this.update();
    });
    for (const { approvalId: id } of taps) {
      const [record, approval] = [this.#record, approvals.get(id)];
      if (!record || !approval) continue;
      const { ntfy, topics } = this.#reach(record);
      const message = said.get(id) ?? outcomeWords(approvalViews.whole(approval));
      const answer = { topic: topics.requests, title: this.#textOf(approval).title, message, priority: 2 };
      await ntfy.publish(answer).catch((error: unknown) => this.#setProblem(error));
    }
  }

  #retryLater(error: unknown): void {
    if (this.#isClosed) return;
    this.#setProblem(error);
    this.#cancelRetry?.();
    this.#cancelRetry = this.#needs.clock.after(this.#retryMs, () => {
      this.#cancelRetry = undefined;
      this.update();
    });
    this.#retryMs = Math.min(2 * this.#retryMs, RETRY_MS.longest);
  }

  #setProblem(error: unknown): void {
    const { vault, events, explain } = this.#needs;
    const problem = error === null ? null : vault.maskEverywhere(inPlainWords(explain(error)));
    if (problem === this.problem || this.#isClosed) return;
    this.problem = problem;
    events.emit('changed', 'phones');
  }
}
