import { expect, test } from 'vitest';
import { isSafeRedirect, redirectMatches } from './redirects.ts';

test.each([
  'http://127.0.0.1:33418/',
  'http://localhost/callback?from=nova',
  'http://[::1]:80/callback',
  'https://editor.example/redirect',
  'cursor://anysphere.cursor-mcp/oauth/callback',
  'com.example.app:/callback',
])('%s may be registered', (uri) => {
  expect(isSafeRedirect(uri)).toBe(true);
});

test.each([
  '',
  '/callback',
  'http://editor.example/callback',
  'http://localhost.editor.example/',
  'http://localhost@editor.example/',
  'https://user:password@editor.example/',
  'https://editor.example/#fragment',
  'https://editor.example/a\r\nb',
  'JavaScript:alert(1)',
  ' javascript:alert(1)',
  'data:text/html,hello',
  'file:///home/user',
  'ms-settings:privacy',
])('%j may not', (uri) => {
  expect(isSafeRedirect(uri)).toBe(false);
});

test.each([
  ['http://127.0.0.1:1000/cb', 'http://127.0.0.1:2000/cb', true],
  ['http://localhost/cb', 'http://localhost:2000/cb', true],
  ['http://[::1]/cb', 'http://[::1]:2000/cb', true],
  ['http://127.0.0.1/cb', 'http://localhost/cb', false],
  ['http://127.0.0.1/cb', 'http://127.0.0.1/cb/', false],
  ['http://127.0.0.1/cb', 'http://127.0.0.1/x/../cb', false],
  ['http://127.0.0.1/cb', 'http://127.0.0.1/cb?more', false],
  ['http://127.0.0.1/cb', 'http://127.0.0.1:99999/cb', false],
  ['https://editor.example/cb', 'https://editor.example:8443/cb', false],
])('having registered %s, asking for %s is %s', (registered, asked, matches) => {
  expect(redirectMatches(registered, asked)).toBe(matches);
});
