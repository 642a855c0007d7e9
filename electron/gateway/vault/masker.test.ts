import { expect, test } from 'vitest';
import { Masker } from './masker.ts';

function masked(secrets: string[], text: string) {
  const masker = new Masker();
  for (const secret of secrets) masker.add(secret);
  return masker.mask(text);
}

test.each([
  ['Bearer abc-12345', 'abc-12345'],
  ['--token=abc-12345', 'abc-12345'],
  ['postgres://app:p%40ssword@db.example/main', 'p@ssword'],
  ['abc-12345\n', 'abc-12345'],
  ['a b/c"d', 'a+b%2Fc%22d'],
  ['a b/c"d', 'a b\\/c\\"d'],
  ['$& and more', '$& and more'],
])('the secret %j is masked where it is echoed as %j', (secret, echo) => {
  expect(masked([secret], `got <${echo}>`)).toBe('got <[secret]>');
});

test('a secret that contains another is masked whole', () => {
  expect(masked(['abcd', 'abcd-efgh'], 'abcd-efgh abcd')).toBe('[secret] [secret]');
});

test('a value of under four characters is left alone', () => {
  expect(masked(['the'], 'the other')).toBe('the other');
});
