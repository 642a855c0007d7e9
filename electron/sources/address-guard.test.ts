import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { addressesOf, addressRefusal, urlRefusal } from './address-guard.ts';

const OWN_PORT = 6682;

/** Judges without dialling. */
async function refusal(text: string, allowPrivateNetwork: boolean, resolved: string[] = []) {
  const [url, reach] = [new URL(text), { allowPrivateNetwork }];
  return (
    urlRefusal(url, reach) ??
    addressRefusal(url, await addressesOf(url, async () => resolved), reach, OWN_PORT)
  );
}

test.each(['8.8.8.8', '[2606:4700::1111]', '[::ffff:8.8.8.8]', '[64:ff9b::808:808]'])(
  '%s is public, so it needs HTTPS',
  async (host) => {
    expect(await refusal(`https://${host}`, false)).toBeNull();
    expect(await refusal(`http://${host}`, true)).toContain('must use HTTPS');
  },
);

test.each([
  '127.0.0.1',
  '127.1',
  '2130706433',
  '0x7f.0.0.1',
  '0177.0.0.1',
  '0.0.0.0',
  'localhost',
  'app.localhost.',
  '10.0.0.1',
  '172.16.0.1',
  '192.168.1.1',
  '100.64.0.1',
  '[::1]',
  '[::]',
  '[fd12::1]',
  '[::ffff:127.0.0.1]',
])('%s needs allowPrivateNetwork, and is never admitted at Nova’s port', async (host) => {
  expect(await refusal(`https://${host}`, false)).toContain('needs allowPrivateNetwork');
  expect(await refusal(`http://${host}`, true)).toBeNull();
  expect(await refusal(`http://${host}:${OWN_PORT}`, true)).toContain('own port');
});

test.each([
  '169.254.169.254',
  '[fe80::1]',
  '[::ffff:169.254.169.254]',
  '[fd00:ec2::254]',
  '100.100.100.200',
  '224.0.0.1',
  '255.255.255.255',
  '0.1.2.3',
  '[ff02::1]',
  '[2001::1]',
  '[64:ff9b:1::a00:1]',
])('%s is never admitted', async (host) => {
  expect(await refusal(`https://${host}`, true)).toContain('never allowed');
});

test.each(['file:///etc/hosts', 'ftp://example.com', 'https://user:pass@example.com'])(
  '%s is no URL to call',
  async (url) => {
    expect(await refusal(url, true)).toMatch(/^must /);
  },
);

describe('a name', () => {
  test('is refused if any of its addresses is', async () => {
    expect(await refusal('https://tools.example', false, ['8.8.8.8', '10.0.0.1'])).toContain('10.0.0.1');
  });

  test('on the home network is reached at its routable address alone', async () => {
    const resolve = async () => ['fe80::1%eth0', '192.168.1.9'];
    expect(await addressesOf(new URL('http://nas.local'), resolve)).toEqual(['192.168.1.9']);
    expect(await refusal('http://nas.local', true, ['fe80::1%eth0'])).toContain('link-local');
  });
});

test('an IPv4 address is judged the same inside any IPv6 wrapping', async () => {
  const firstByte = fc.oneof(fc.constantFrom(10, 100, 127, 169, 172, 192), fc.integer({ min: 1, max: 255 }));
  const secondByte = fc.oneof(fc.constantFrom(16, 64, 168, 254), fc.nat(255));
  const property = fc.asyncProperty(
    firstByte,
    secondByte,
    fc.nat(255),
    fc.boolean(),
    async (a, b, c, allow) => {
      const hex = `${((a << 8) | b).toString(16)}:${((c << 8) | 7).toString(16)}`;
      const isAdmitted = async (host: string) => (await refusal(`https://${host}`, allow)) === null;
      for (const wrapped of [
        `::ffff:${hex}`,
        `::${hex}`,
        `::ffff:0:${hex}`,
        `64:ff9b::${hex}`,
        `2002:${hex}::1`,
      ]) {
        expect(await isAdmitted(`[${wrapped}]`)).toBe(await isAdmitted(`${a}.${b}.${c}.7`));
      }
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 200 });
});
