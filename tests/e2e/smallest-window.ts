import type { Page } from '@playwright/test';
import type { LaunchedNova } from '../support/electron.ts';
import { audit as auditAccess, expect, pastFirstRun } from './scene.ts';

export async function launchSmallest(launch: () => Promise<LaunchedNova>): Promise<LaunchedNova> {
  const nova = await launch();
  const page = await nova.mainWindow();
  const window = await nova.app.browserWindow(page);
  await expect(async () => {
    await window.evaluate((it) => it.setSize(...(it.getMinimumSize() as [number, number])));
    expect(await page.evaluate('innerWidth <= 860 && innerHeight <= 560')).toBe(true);
  }).toPass();
  return nova;
}

/** The main window at its smallest, past the first run. */
export async function smallestWindow(nova: LaunchedNova): Promise<Page> {
  return pastFirstRun(await launchSmallest(async () => nova));
}

/** Runs in the page, so it can use nothing from outside itself. */
function untidyParts(): string[] {
  const all = (selector: string, within: ParentNode = document) =>
    [...within.querySelectorAll(selector)].filter((element) => element.checkVisibility());
  const box = (element: Element) => element.getBoundingClientRect();
  const middle = (element: Element) => box(element).top + box(element).height / 2;
  const areOutOfLine = (row: Element[]) => row.some((each) => Math.abs(middle(each) - middle(row[0]!)) > 2);
  const faults = {
    'scrolls sideways': all('.screen, .modal-body, .prompt-body, .card, .virtual-list').filter(
      (element) => element.scrollWidth > element.clientWidth + 1,
    ),
    'spills out of its dialog': all('dialog').filter(
      (element) => element.scrollHeight > element.clientHeight + 1,
    ),
    'scrolls as a whole': all('html, body, #root').filter(
      (element) => element.scrollHeight > innerHeight + 1,
    ),
    'is taller than its row': all('.virtual-list .row').filter(
      (element) => element.scrollHeight > element.clientHeight + 1,
    ),
    'leaves the window': all('dialog, dialog footer, .sidebar-state, .save-bar, .failure, .toast').filter(
      (element) =>
        box(element).top < 0 || box(element).bottom > innerHeight + 1 || box(element).right > innerWidth + 1,
    ),
    'has fields out of line': all('.columns').filter((row) =>
      areOutOfLine(all(':scope > .field > :is(input, select)', row)),
    ),
    wraps: all('fieldset.cluster').filter((row) => areOutOfLine(all(':scope > :is(input, button)', row))),
    'covers the screen': all('main > .failure, .toast > *').filter((message) =>
      all('.screen').some((screen) => box(screen).bottom > box(message).top + 1),
    ),
  };
  return Object.entries(faults).flatMap(([fault, elements]) =>
    elements.map((element) => `${element.outerHTML.slice(0, 120)} ${fault}`),
  );
}

/** The usual audit, and also that everything is in view and in line. */
export async function audit(page: Page, name: string): Promise<void> {
  await auditAccess(page, name);
  expect.soft(await page.evaluate(untidyParts), name).toEqual([]);
}
