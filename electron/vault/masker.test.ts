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
  ['Ab+cd/EF&gh<é==', 'Ab\\u002Bcd/EF\\u0026gh\\u003c\\u00E9=='],
  ['Ab+cd/EF&gh<é==', 'Ab%2Bcd/EF%26gh%3c%C3%A9%3D%3D'],
  ['Ab+cd/EF&gh<é==', 'Ab+cd&#x2F;EF&amp;gh&lt;é=='],
  ['line one\nline "two"', JSON.stringify(JSON.stringify('line one\nline "two"')).slice(3, -3)],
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
