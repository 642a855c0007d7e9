import { z } from 'zod';
import { noInput } from '../../shared/contract/route.ts';
import { dayAfter, unscheduled } from './opening-books.ts';
import { accountId, add, expectStatus, find, matching, operation } from './operation.ts';

const QUOTE_DAYS = 30;

const lineItem = z.strictObject({
  description: z
    .string()
    .min(1)
    .meta({ examples: ['Diagnostic visit'] }),
  quantity: z.number().positive().default(1),
  unit_price: z
    .number()
    .min(0)
    .meta({ description: 'In dollars.', examples: [120] }),
});

/** Accounts, quotes and agreements. */
export const sales = [
  operation({
    method: 'GET',
    path: '/v1/accounts',
    operationId: 'list_accounts',
    summary: 'List customer accounts',
    description:
      'Gives each customer with its id, address and billing email. Start here to find an account_id.',
    permissions: ['accounts.read'],
    input: z.strictObject({ search: z.string().optional().describe("Part of the customer's name.") }),
    run: ({ books, input: { search = '' } }) =>
      books.accounts.filter(({ name }) => name.toLowerCase().includes(search.toLowerCase())),
  }),
  operation({
    method: 'GET',
    path: '/v1/accounts/{account_id}',
    operationId: 'get_account',
    summary: 'Get a customer account with the balance that it owes',
    permissions: ['accounts.read'],
    exampleId: 'acc_1001',
    input: noInput,
    run({ books, id }) {
      const unpaid = matching(books.invoices, { account_id: id, status: 'sent' });
      return {
        ...find(books.accounts, id, 'account'),
        balance_due: unpaid.reduce((sum, { total }) => sum + total, 0),
      };
    },
  }),
  operation({
    method: 'POST',
    path: '/v1/accounts',
    operationId: 'create_account',
    summary: 'Add a new customer account',
    permissions: ['accounts.write'],
    status: 201,
    input: z.strictObject({
      name: z.string().min(1),
      type: z.enum(['commercial', 'public']).default('commercial'),
      address: z.string().min(1),
      billing_email: z.email(),
    }),
    run: ({ books, input }) => add(books.accounts, 'acc', input),
  }),
  operation({
    method: 'GET',
    path: '/v1/prices',
    operationId: 'list_prices',
    summary: 'List the prices of parts and labor',
    permissions: ['quotes.read'],
    input: noInput,
    run: ({ books }) => books.prices,
  }),
  operation({
    method: 'GET',
    path: '/v1/quotes',
    operationId: 'list_quotes',
    summary: 'List quotes',
    permissions: ['quotes.read'],
    input: z.strictObject({ account_id: accountId, status: z.enum(['open', 'accepted']) }).partial(),
    run: ({ books, input }) => matching(books.quotes, input),
  }),
  operation({
    method: 'POST',
    path: '/v1/quotes',
    operationId: 'create_quote',
    summary: 'Create a quote for a customer',
    description: `An estimate of what a job will cost. It adds up the line items and is valid for ${QUOTE_DAYS} days.`,
    permissions: ['quotes.write'],
    status: 201,
    input: z.strictObject({
      account_id: accountId,
      title: z.string().min(1).default('Service work').describe('What the job is.'),
      line_items: z.array(lineItem).min(1).max(100),
    }),
    run({ books, now, input }) {
      find(books.accounts, input.account_id, 'account');
      const cents = input.line_items.reduce(
        (sum, item) => sum + Math.round(item.quantity * item.unit_price * 100),
        0,
      );
      return add(books.quotes, 'quo', {
        ...input,
        total: cents / 100,
        status: 'open',
        valid_until: dayAfter(now, QUOTE_DAYS),
      });
    },
  }),
  operation({
    method: 'POST',
    path: '/v1/quotes/{quote_id}/accept',
    operationId: 'accept_quote',
    summary: 'Accept a quote and open a work order for it',
    permissions: ['quotes.write', 'work_orders.write'],
    exampleId: 'quo_2001',
    status: 201,
    input: noInput,
    run({ books, id }) {
      const quote = find(books.quotes, id, 'quote');
      expectStatus(quote, 'open');
      quote.status = 'accepted';
      return add(books.workOrders, 'wo', {
        account_id: quote.account_id,
        summary: quote.title,
        amount: quote.total,
        ...unscheduled,
      });
    },
  }),
  operation({
    method: 'DELETE',
    path: '/v1/quotes/{quote_id}',
    operationId: 'delete_quote',
    summary: 'Delete an open quote for good',
    permissions: ['quotes.delete'],
    exampleId: 'quo_2001',
    input: noInput,
    run({ books, id }) {
      const quote = find(books.quotes, id, 'quote');
      expectStatus(quote, 'open');
      books.quotes = books.quotes.filter((other) => other !== quote);
      return { id, deleted: true };
    },
  }),
  operation({
    method: 'GET',
    path: '/v1/agreements',
    operationId: 'list_agreements',
    summary: 'List maintenance agreements',
    permissions: ['agreements.read'],
    input: z.strictObject({ account_id: accountId, status: z.enum(['active', 'void']) }).partial(),
    run: ({ books, input }) => matching(books.agreements, input),
  }),
  // Without an operationId, to show how Nova names an operation from its route.
  operation({
    method: 'POST',
    path: '/v1/agreements/{agreement_uid}/void',
    summary: 'Void an agreement',
    description: "Cancels a customer's maintenance contract. This cannot be undone.",
    permissions: ['agreements.void'],
    destructive: true,
    exampleId: 'agr_5001',
    input: z.strictObject({ reason: z.string().optional() }),
    run({ books, id, input }) {
      const agreement = find(books.agreements, id, 'agreement');
      expectStatus(agreement, 'active');
      return Object.assign(agreement, { status: 'void', void_reason: input.reason ?? null });
    },
  }),
];
