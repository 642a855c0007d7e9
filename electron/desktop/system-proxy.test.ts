import { expect, test } from 'vitest';
import { firstProxy } from './system-proxy.ts';

test.each([
  ['DIRECT', null],
  ['DIRECT;PROXY cache:3128', null],
  ['PROXY cache:3128;DIRECT', 'http://cache:3128'],
  ['HTTPS cache:443; PROXY other:80', 'https://cache:443'],
  ['SOCKS5 [::1]:1080', 'socks5://[::1]:1080'],
])('%s is %s', (choices, proxy) => {
  expect(firstProxy(choices)).toBe(proxy);
});
