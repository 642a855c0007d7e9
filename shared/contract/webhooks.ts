import { z } from 'zod';
import { MINUTE } from '../limits.ts';
import { byId, displayName, durationMs, id, patchOf, readAndDelete, route, timestamp } from './route.ts';

const fields = {
  name: displayName.default('Webhook'),
  url: z.string().trim().min(1).max(8192),
  allowPrivateNetwork: z.boolean().default(false),
  timeoutMs: durationMs().max(MINUTE).default(5000),
};

const webhook = z.object({ id, object: z.literal('webhook'), ...fields, createdAt: timestamp });
export type Webhook = z.infer<typeof webhook>;

const withSecret = webhook.extend({ signingSecret: z.string().describe('Shown once.') });

export const webhooks = {
  ...readAndDelete({
    path: '/v1/webhooks',
    object: 'webhook',
    words: ['a webhook', 'webhooks'],
    item: webhook,
  }),
  create: route({
    method: 'POST',
    path: '/v1/webhooks',
    status: 201,
    summary: 'Create a webhook',
    input: z.strictObject(fields),
    output: withSecret,
  }),
  update: route({
    method: 'PATCH',
    path: '/v1/webhooks/:id',
    summary: 'Change a webhook',
    input: z.strictObject({ id, ...patchOf(fields) }),
    output: webhook,
  }),
  rotate: route({
    method: 'POST',
    path: '/v1/webhooks/:id/rotate',
    summary: 'Replace the signing secret',
    input: byId,
    output: withSecret,
  }),
};
