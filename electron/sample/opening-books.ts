import { DAY } from '../../shared/limits.ts';
import type { Account, Books } from './books.ts';

export function dayAfter(now: number, days: number): string {
  return new Date(now + days * DAY).toISOString().slice(0, 10);
}

function account(id: string, name: string, type: Account['type'], address: string): Account {
  return {
    id,
    name,
    type,
    address,
    billing_email: `billing@${name.toLowerCase().replaceAll(' ', '-')}.example`,
  };
}

export const unscheduled = {
  status: 'unscheduled',
  crew_id: null,
  starts_at: null,
  duration_minutes: null,
} as const;
export const draft = { status: 'draft', sent_to: null, due_on: null } as const;
const active = { status: 'active', void_reason: null } as const;

/** Dates are set around `now`, so that the sample always looks current. */
export function openingBooks(now: number): Books {
  const bakery = account('acc_1001', 'Harbor Street Bakery', 'commercial', '14 Harbor Street');
  const dental = account('acc_1002', 'Maple Court Dental', 'commercial', '220 Maple Court');
  const library = account('acc_1003', 'Northgate Library', 'public', '1 Northgate Square');
  const storage = account('acc_1004', 'Riverside Cold Storage', 'commercial', '87 Wharf Road');
  const hotel = account('acc_1005', 'Lantern Hill Hotel', 'commercial', '5 Lantern Hill');
  const labor = { description: 'Labor, per hour', unit_price: 95 };
  const compressor = { description: 'Compressor, 5 hp', unit_price: 2350 };
  return {
    accounts: [bakery, dental, library, storage, hotel],
    quotes: [
      {
        id: 'quo_2001',
        account_id: storage.id,
        title: 'Replace the compressor of freezer 2',
        line_items: [
          { ...compressor, quantity: 1 },
          { ...labor, quantity: 6 },
        ],
        total: 2920,
        status: 'open',
        valid_until: dayAfter(now, 21),
      },
    ],
    workOrders: [
      {
        id: 'wo_3001',
        account_id: bakery.id,
        summary: 'Walk-in cooler is running warm',
        amount: 380,
        ...unscheduled,
      },
      {
        id: 'wo_3002',
        account_id: hotel.id,
        summary: 'Yearly boiler inspection',
        amount: 240,
        ...unscheduled,
      },
      {
        id: 'wo_3003',
        account_id: library.id,
        summary: 'Replace rooftop unit filters',
        amount: 310,
        status: 'scheduled',
        crew_id: 'crew_north',
        starts_at: `${dayAfter(now, 2)}T09:00:00.000Z`,
        duration_minutes: 120,
      },
    ],
    invoices: [
      { id: 'inv_4001', account_id: bakery.id, description: 'Oven hood fan repair', total: 465, ...draft },
      {
        id: 'inv_4002',
        account_id: dental.id,
        description: 'Two thermostats, installed',
        total: 610,
        ...draft,
      },
      {
        id: 'inv_4003',
        account_id: hotel.id,
        description: 'Emergency call-out, no hot water',
        total: 720,
        status: 'sent',
        sent_to: hotel.billing_email,
        due_on: dayAfter(now, -6),
      },
    ],
    agreements: [
      { uid: 'agr_5001', account_id: dental.id, plan: 'Two visits a year', yearly_price: 540, ...active },
      {
        uid: 'agr_5002',
        account_id: storage.id,
        plan: 'Monthly visits and call-outs',
        yearly_price: 6900,
        ...active,
      },
    ],
    crews: [
      { id: 'crew_north', name: 'North van', trades: ['heating', 'ventilation'] },
      { id: 'crew_south', name: 'South van', trades: ['refrigeration', 'air conditioning'] },
    ],
    prices: [
      labor,
      compressor,
      { description: 'Diagnostic visit', unit_price: 120 },
      { description: 'Boiler inspection', unit_price: 240 },
      { description: 'Programmable thermostat', unit_price: 210 },
      { description: 'Filter set, rooftop unit', unit_price: 60 },
    ],
  };
}
