import {
  CLIENT_ID,
  CLIENT_SECRET,
  COPY_CLIENT,
  fromNpm,
  NEEDS_NODE,
  readOnly,
  signInTo,
  TOKEN,
  withSignIn,
  type AppEntry,
} from './entry.ts';

/** The server asks for all of these, and Xero refuses it unless each was granted. */
const XERO_SCOPES = [
  'accounting.invoices',
  'accounting.payments',
  'accounting.banktransactions',
  'accounting.manualjournals',
  'accounting.reports.aged.read',
  'accounting.reports.balancesheet.read',
  'accounting.reports.profitandloss.read',
  'accounting.reports.trialbalance.read',
  'accounting.contacts',
  'accounting.settings',
  'payroll.settings',
  'payroll.employees',
  'payroll.timesheets',
];

/** None of Xero's tools has hints. Each of these calls only its API's getters. */
const XERO_READS = `get-timesheet list-accounts list-aged-payables-by-contact list-aged-receivables-by-contact
  list-bank-transactions list-contact-groups list-contacts list-credit-notes list-invoices
  list-items list-manual-journals list-organisation-details list-payments
  list-payroll-employee-leave list-payroll-employee-leave-balances
  list-payroll-employee-leave-types list-payroll-employees list-payroll-leave-periods
  list-payroll-leave-types list-profit-and-loss list-quotes list-report-balance-sheet
  list-tax-rates list-timesheets list-tracking-categories list-trial-balance`;

export const money: AppEntry[] = [
  {
    id: 'stripe',
    name: 'Stripe',
    description: 'Look up customers and payments, and make invoices and refunds.',
    keywords: 'payments, invoices, billing, subscriptions, refunds, credit cards, revenue',
    server: withSignIn('https://mcp.stripe.com'),
    steps: [signInTo('Stripe')],
    confirmed: { url: 'https://github.com/stripe/ai', on: '2026-12-31' },
  },
  {
    id: 'xero',
    name: 'Xero',
    description: 'Work with your invoices, contacts, payments and financial reports.',
    keywords:
      'accounting, invoices, bookkeeping, accounts, bills, quotes, payroll, expenses, tax, vat, bank, profit and loss',
    server: { ...fromNpm('@xeroapi/xero-mcp-server@0.0.17'), overrides: readOnly(XERO_READS) },
    needs: NEEDS_NODE,
    steps: [
      'On Xero’s page, choose “New app” and “Custom connection”. Xero charges for this, and offers it only in some countries.',
      `Under “Scopes”, tick each of these: ${XERO_SCOPES.join(', ')}`,
      'Choose yourself to authorise it. Follow the link that Xero emails you, and pick your organisation.',
      'Back on the app’s page, generate a secret.',
      COPY_CLIENT,
    ],
    page: 'https://developer.xero.com/app/manage',
    asks: [
      { ...CLIENT_ID, place: 'env', name: 'XERO_CLIENT_ID' },
      { ...CLIENT_SECRET, place: 'env', name: 'XERO_CLIENT_SECRET' },
    ],
    confirmed: { url: 'https://github.com/XeroAPI/xero-mcp-server', on: '2026-12-31' },
    run: true,
  },
  {
    id: 'square',
    name: 'Square',
    description: 'Work with your orders, payments, customers and stock.',
    keywords: 'point of sale, pos, payments, orders, inventory, invoices, shop, till, restaurant, cafe',
    server: {
      ...fromNpm('square-mcp-server@0.1.2', 'start'),
      env: { PRODUCTION: 'true' },
      overrides: readOnly('get_service_info get_type_info'),
    },
    needs: NEEDS_NODE,
    steps: [
      'On Square’s page, create an application named Nova, and open it.',
      'Switch from “Sandbox” to “Production”. Under “Credentials”, copy the “Access token” into the box below.',
      'Square does not tell look-ups from changes. Nova asks you about both, and refuses both if you allow only look-ups.',
    ],
    page: 'https://developer.squareup.com/apps',
    asks: [{ ...TOKEN, place: 'env', name: 'ACCESS_TOKEN', label: 'Access token' }],
    confirmed: { url: 'https://github.com/square/square-mcp-server', on: '2026-12-31' },
    run: true,
  },
  {
    id: 'sumup',
    name: 'SumUp',
    description: 'Look up your card payments, and make checkouts.',
    keywords: 'card reader, point of sale, pos, payments, transactions, till',
    server: withSignIn('https://mcp.sumup.com/mcp'),
    steps: [signInTo('SumUp')],
    confirmed: { url: 'https://github.com/sumup/sumup-skills', on: '2026-12-31' },
  },
];
