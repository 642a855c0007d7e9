import { expect, test } from 'vitest';
import { correctionsFor } from './corrections.ts';

test.each([
  'npx -y @playwright/mcp@latest',
  'docker run -i mcr.microsoft.com/playwright/mcp',
  String.raw`node C:\tools\node_modules\@playwright\mcp\cli.js`,
  'playwright-mcp --headless',
])('the tools that can overwrite files count as writes in %s', (line) => {
  expect(correctionsFor(line.split(' ')).overrides?.browser_snapshot).toEqual({ readOnly: false });
});

test('any other server is left as it describes itself', () => {
  expect(correctionsFor(['npx', 'notes-server', '/home/me/playwright'])).toEqual({});
});
