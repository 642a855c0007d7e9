import type { Page } from '@playwright/test';

/** Unfolds “Advanced” in the topmost dialog, or on the page if none is open. */
export async function openAdvanced(page: Page) {
  await page.locator('body, dialog[open]').last().getByText('Advanced', { exact: true }).click();
}
