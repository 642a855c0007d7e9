import { z } from 'zod';
import { byId, id, readAndDelete, route, timestamp } from './route.ts';

export const PUBLIC_NTFY = 'https://ntfy.sh';

const fields = {
  server: z.string().trim().min(1).max(300).default(PUBLIC_NTFY).describe("The ntfy server's address."),
  secretId: id.nullable().default(null).describe('A secret that holds an access token for the server.'),
  allowPrivateNetwork: z.boolean().default(false),
};

const phone = z.object({
  id,
  object: z.literal('phone'),
  ...fields,
  problem: z.string().nullable().describe('Why the server could not be used, the last time that Nova tried.'),
  createdAt: timestamp,
});
export type Phone = z.infer<typeof phone>;

export const phones = {
  ...readAndDelete({ path: '/v1/phones', object: 'phone', words: ['a phone', 'phones'], item: phone }),
  create: route({
    method: 'POST',
    path: '/v1/phones',
    status: 201,
    summary:
      'Pair a phone through ntfy, whose operator can then read and answer requests; also needs nova/approvals:write',
    alsoNeeds: ['nova/approvals:write'],
    input: z.strictObject(fields),
    output: phone.extend({
      subscribeUrl: z.string().describe('Shown once. Whoever has it can decide requests.'),
      notice: z.string(),
    }),
  }),
  test: route({
    method: 'POST',
    path: '/v1/phones/:id/test',
    summary: 'Send a test notification, and check that its buttons could answer',
    input: byId,
    output: phone,
  }),
};

export const PAIRING_NOTICE =
  'Whoever runs the ntfy server can read your requests, and can approve or deny them. A server of your own avoids that.';
