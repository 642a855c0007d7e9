import { correctionsFor } from '../../../../shared/servers/corrections.ts';
import {
  CLIENT_ID,
  CLIENT_SECRET,
  COPY_CLIENT,
  fromNpm,
  NEEDS_NODE,
  REDIRECT,
  signInTo,
  TOKEN,
  withSignIn,
  type AppEntry,
} from './entry.ts';

/** Canva's own examples return to the numeric address. */
const CANVA_REDIRECT = REDIRECT.replace('localhost', '127.0.0.1');

const BROWSER = '@playwright/mcp@0.0.86';

export const web: AppEntry[] = [
  {
    id: 'canva',
    name: 'Canva',
    description: 'Find, create and export designs.',
    keywords: 'design, graphics, presentations, slides, posters, logos, social media, images',
    server: withSignIn('https://mcp.canva.com/mcp', { redirectUri: CANVA_REDIRECT }),
    needs: 'Your Canva account must have two-step sign-in switched on.',
    steps: [
      'In Canva’s “Developer Portal”, choose “Create an app”, and name it Nova.',
      'Open “Outside Canva”, choose “Start integrating”, and switch on “Canva MCP”.',
      `Add this as a “Redirect URL”: ${CANVA_REDIRECT}`,
      'Generate a secret.',
      COPY_CLIENT,
      signInTo('Canva'),
    ],
    page: 'https://www.canva.com/developers',
    asks: [CLIENT_ID, CLIENT_SECRET],
    confirmed: { url: 'https://www.canva.dev/docs/apps/mcp/access/', on: '2026-12-31' },
  },
  {
    id: 'wix',
    name: 'Wix',
    description: 'Manage your site, with its store, bookings and blog.',
    keywords: 'website, online store, shop, ecommerce, blog',
    server: withSignIn('https://mcp.wix.com/mcp'),
    steps: [signInTo('Wix')],
    confirmed: { url: 'https://github.com/wix/skills', on: '2026-12-31' },
  },
  {
    id: 'webflow',
    name: 'Webflow',
    description: 'Edit and publish your site’s pages and content.',
    keywords: 'website, cms, landing pages, blog, seo',
    server: withSignIn('https://mcp.webflow.com/mcp'),
    steps: [signInTo('Webflow'), 'Choose the sites that assistants may use.'],
    confirmed: { url: 'https://github.com/webflow/mcp-server', on: '2026-12-31' },
  },
  {
    id: 'zapier',
    name: 'Zapier',
    description: 'Reach thousands of other apps through Zapier, such as QuickBooks, Outlook and Shopify.',
    keywords:
      'automation, workflows, zaps, quickbooks online, microsoft outlook, microsoft excel, microsoft teams, shopify, mailchimp, paypal, clickup, zoom, zendesk',
    server: { transport: 'http', url: 'https://mcp.zapier.com/api/v1/connect' },
    steps: [
      'On Zapier’s page, choose “Add MCP Server”, “See all” and “Other”.',
      'Add the apps and actions that assistants may use.',
      'On the “Connect” tab, choose “Generate token”. Copy the token alone, not the address, into the box below.',
    ],
    page: 'https://mcp.zapier.com',
    asks: [TOKEN],
    confirmed: { url: 'https://docs.zapier.com/mcp/get-started/connect/other', on: '2026-12-31' },
  },
  {
    id: 'browser',
    name: 'Web browser',
    description: 'Open websites, click and fill in forms, in a browser window of its own.',
    keywords: 'playwright, chrome, browse, internet, web pages, screenshots, scraping, testing',
    server: { ...fromNpm(BROWSER, '--isolated'), ...correctionsFor([BROWSER]) },
    needs: `Google Chrome must be installed on this computer. ${NEEDS_NODE}`,
    steps: [
      'There is nothing to sign in to. The browser starts afresh each time, without your passwords or history.',
    ],
    confirmed: { url: 'https://github.com/microsoft/playwright-mcp', on: '2026-12-31' },
    run: true,
  },
  {
    id: 'exa',
    name: 'Exa web search',
    description: 'Search the web, and read the pages that it finds.',
    keywords: 'search, internet, research, news',
    server: { transport: 'http', url: 'https://mcp.exa.ai/mcp' },
    steps: ['You need no account. Exa sees what is searched for, and limits how often you may search.'],
    confirmed: { url: 'https://github.com/exa-labs/exa-mcp-server', on: '2026-12-31' },
  },
];
