import { Webhook } from 'standardwebhooks';
import { NovaError } from '../../shared/errors.ts';
import type { JsonObject } from '../../shared/json.ts';
import { KiB } from '../../shared/limits.ts';
import type { Clock } from '../platform/clock.ts';
import { newId } from '../platform/ids.ts';
import type { Outbound } from '../sources/outbound.ts';
import type { Store } from '../store/store.ts';
import type { Vault } from '../vault/vault.ts';

interface Needs {
  store: Store;
  clock: Clock;
  vault: Vault;
  outbound: Outbound;
}

/** Sends events signed as Standard Webhooks. */
export class Webhooks {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  /** Resolves with the body of a 2xx answer, and rejects on anything else. */
  async deliver(webhookId: string, type: string, data: JsonObject): Promise<string> {
    const { store, clock, vault, outbound } = this.#needs;
    const webhook = store.webhooks.get(webhookId);
    if (!webhook) throw new NovaError('webhook_not_found', 'The webhook no longer exists.');
    const id = newId('msg');
    const sentAt = new Date(clock.now());
    const body = JSON.stringify({ type, timestamp: sentAt, data });
    const answer = await outbound.send({
      url: webhook.url,
      method: 'POST',
      headers: {
        'content-type': 'application/json',
        'webhook-id': id,
        'webhook-timestamp': String(Math.floor(sentAt.getTime() / 1000)),
        'webhook-signature': new Webhook(vault.unseal(webhook.sealed)).sign(id, sentAt, body),
      },
      body,
      allowPrivateNetwork: webhook.allowPrivateNetwork,
      timeoutMs: webhook.timeoutMs,
      maxBytes: 64 * KiB,
    });
    if (answer.status >= 300)
      throw new NovaError('upstream_error', `${webhook.name} answered ${answer.status}.`);
    return new TextDecoder().decode(answer.body);
  }
}
