import { hash } from 'node:crypto';
import type { ServerResponse } from 'node:http';

export interface HtmlPage {
  title: string;
  /** HTML. */
  body: string;
  /** A URL that the browser opens automatically after a second. */
  next?: string;
}

const STYLE = `
  :root { color-scheme: light dark; font: 15px/1.55 system-ui, sans-serif; }
  body { margin: 0; min-height: 100vh; display: grid; place-items: center;
    background: light-dark(#f2f0ec, #111216); color: light-dark(#5e606c, #a5a8b5); }
  main { box-sizing: border-box; width: min(28rem, 92vw); padding: 2.5rem; text-align: center; border-radius: 16px;
    background: light-dark(#fff, #1f2128); border: 1px solid light-dark(#e6e3dd, #30333d); overflow-wrap: anywhere; }
  header, a { color: light-dark(#3a41bd, #aab0ff); font-weight: 600; }
  h1 { margin: 1rem 0 0.5rem; font-size: 1.45rem; line-height: 1.25; }
  h1, bdi { color: light-dark(#1d1f2b, #ecedf2); font-weight: 600; }
  p { margin: 0.5rem 0 0; }
  code { display: block; margin: 1.5rem 0; padding: 0.9rem; border-radius: 12px; letter-spacing: 0.15em;
    font: 600 1.9rem ui-monospace, 'Cascadia Mono', 'DejaVu Sans Mono', monospace;
    background: light-dark(#ecedfc, #282b4d); color: light-dark(#3a41bd, #aab0ff); }
  small { display: block; font-size: 0.85rem; }`;

/** Forbids scripts, forms and framing, so that no site can use these pages to trick the person into a click. */
const POLICY = `default-src 'none'; style-src 'sha256-${hash('sha256', STYLE, 'base64')}'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'`;

export function waitingPage(clientName: string, matchCode: string, next: string): HtmlPage {
  return {
    title: 'Continue in Nova',
    body: markup`<p><bdi>${clientName}</bdi> asks to use your tools. Open Nova, check that it shows this code, and
      choose what to allow.</p><code>${matchCode}</code>
      <small>This page goes on by itself once you have decided. If you did not start this, deny it in Nova.</small>`,
    next,
  };
}

/** Replaces the waiting page when `next` opens another app, because the browser's tab then stays open. */
export function handOverPage(clientName: string, next: string): HtmlPage {
  return {
    title: 'Back to your assistant',
    body: markup`<p>Your answer is on its way to <bdi>${clientName}</bdi>, and you can close this tab.</p>
      <p><a href="${next}">Open the assistant</a></p>`,
    next,
  };
}

export function problemPage(problem: string): HtmlPage {
  return { title: 'This sign-in cannot go on', body: markup`<p>${problem}</p>` };
}

export function sendPage(response: ServerResponse, status: number, { title, body, next }: HtmlPage): void {
  response.writeHead(status, {
    'content-type': 'text/html; charset=utf-8',
    'content-security-policy': POLICY,
    'x-content-type-options': 'nosniff',
  });
  response.end(
    [
      '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">',
      next ? markup`<meta http-equiv="refresh" content="1; url=${next}">` : '',
      `<title>${title}</title><style>${STYLE}</style>`,
      `<main><header>Nova</header><h1>${title}</h1>${body}</main></html>`,
    ].join(''),
  );
}

function markup(parts: TemplateStringsArray, ...texts: string[]): string {
  const escaped = texts.map((text) => text.replace(/[&<>"']/g, (mark) => `&#${mark.charCodeAt(0)};`));
  return String.raw({ raw: parts }, ...escaped);
}
