import { z } from 'zod';
import { noInput } from '../../shared/contract/route.ts';
import { MINUTE } from '../../shared/limits.ts';
import type { WorkOrder } from './books.ts';
import { dayAfter, draft } from './opening-books.ts';
import { accountId, add, expectStatus, find, matching, operation, Refusal } from './operation.ts';

const PAYMENT_DAYS = 30;

function overlaps(order: WorkOrder, start: number, minutes: number): boolean {
  const orderStart = Date.parse(order.starts_at ?? '');
  return orderStart < start + minutes * MINUTE && start < orderStart + (order.duration_minutes ?? 0) * MINUTE;
}

/** Work orders and their invoices. */
export const fieldWork = [
  operation({
    method: 'GET',
    path: '/v1/crews',
    operationId: 'list_crews',
    summary: 'List the crews of technicians and their trades',
    permissions: ['work_orders.read'],
    input: noInput,
    run: ({ books }) => books.crews,
  }),
  operation({
    method: 'GET',
    path: '/v1/work-orders',
    operationId: 'list_work_orders',
    summary: 'List work orders',
    description: 'The jobs that wait for a date, are booked, or are done.',
    permissions: ['work_orders.read'],
    input: z
      .strictObject({ account_id: accountId, status: z.enum(['unscheduled', 'scheduled', 'completed']) })
      .partial(),
    run: ({ books, input }) => matching(books.workOrders, input),
  }),
  operation({
    method: 'POST',
    path: '/v1/work-orders/{work_order_id}/schedule',
    operationId: 'schedule_work_order',
    summary: 'Schedule a work order',
    description:
      'Books a crew for a visit, or moves the appointment. A crew cannot be in two places at once.',
    permissions: ['work_orders.schedule'],
    exampleId: 'wo_3001',
    input: z.strictObject({
      starts_at: z.iso.datetime({ offset: true }).meta({ examples: ['2030-03-04T09:00:00Z'] }),
      duration_minutes: z.int().min(15).max(600).default(120),
      crew_id: z.string().optional().describe('From list_crews. Without it, the first crew that is free.'),
    }),
    run({ books, id, input: { starts_at, duration_minutes, crew_id } }) {
      const order = find(books.workOrders, id, 'work order');
      expectStatus(order, 'unscheduled', 'scheduled');
      const start = new Date(starts_at);
      const clashes = matching(books.workOrders, { status: 'scheduled' }).filter(
        (other) => other !== order && overlaps(other, start.getTime(), duration_minutes),
      );
      const candidates = crew_id ? [find(books.crews, crew_id, 'crew')] : books.crews;
      const crew = candidates.find((candidate) => !clashes.some((other) => other.crew_id === candidate.id));
      if (!crew)
        throw new Refusal(409, `That time is taken by ${clashes.map((other) => other.id).join(' and ')}.`);
      return Object.assign(order, {
        status: 'scheduled',
        crew_id: crew.id,
        starts_at: start.toISOString(),
        duration_minutes,
      });
    },
  }),
  operation({
    method: 'POST',
    path: '/v1/work-orders/{work_order_id}/complete',
    operationId: 'complete_work_order',
    summary: 'Mark a work order as done and draft its invoice',
    permissions: ['work_orders.write', 'invoices.write'],
    exampleId: 'wo_3003',
    status: 201,
    input: noInput,
    run({ books, id }) {
      const order = find(books.workOrders, id, 'work order');
      expectStatus(order, 'scheduled');
      order.status = 'completed';
      return add(books.invoices, 'inv', {
        account_id: order.account_id,
        description: order.summary,
        total: order.amount,
        ...draft,
      });
    },
  }),
  operation({
    method: 'GET',
    path: '/v1/invoices',
    operationId: 'list_invoices',
    summary: 'List invoices',
    description:
      'Bills that are drafts, sent and unpaid, or paid. One that is sent and past due_on is overdue.',
    permissions: ['invoices.read'],
    input: z.strictObject({ account_id: accountId, status: z.enum(['draft', 'sent', 'paid']) }).partial(),
    run: ({ books, input }) => matching(books.invoices, input),
  }),
  operation({
    method: 'POST',
    path: '/v1/invoices/{invoice_id}/send',
    operationId: 'send_invoice',
    summary: 'Send an invoice to the customer',
    description:
      'Sends a draft bill, or a reminder of an unpaid one. This is a sample, so no email really goes out.',
    permissions: ['invoices.send'],
    exampleId: 'inv_4001',
    input: z.strictObject({ to: z.email().optional().describe("Without it, the account's billing email.") }),
    run({ books, now, id, input }) {
      const invoice = find(books.invoices, id, 'invoice');
      expectStatus(invoice, 'draft', 'sent');
      return Object.assign(invoice, {
        status: 'sent',
        sent_to: input.to ?? find(books.accounts, invoice.account_id, 'account').billing_email,
        due_on: invoice.due_on ?? dayAfter(now, PAYMENT_DAYS),
      });
    },
  }),
  operation({
    method: 'POST',
    path: '/v1/invoices/{invoice_id}/payment',
    operationId: 'record_payment',
    summary: 'Record that an invoice has been paid in full',
    permissions: ['invoices.write'],
    exampleId: 'inv_4003',
    input: noInput,
    run({ books, id }) {
      const invoice = find(books.invoices, id, 'invoice');
      expectStatus(invoice, 'sent');
      return Object.assign(invoice, { status: 'paid' });
    },
  }),
];
