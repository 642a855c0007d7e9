import { expect, test } from 'vitest';
import { errorSentences } from './error-sentences.ts';
import { plainText } from './plain-words.ts';

test.each([
  [{ error: 'That time is taken.' }, 'That time is taken.'],
  [{ error: { type: 'card_error', message: 'The card was declined' } }, 'The card was declined.'],
  [{ title: 'Not found', status: 404, detail: 'No such invoice.' }, 'Not found. No such invoice.'],
  [{ message: 'Invalid', errors: [{ message: 'Invalid' }, { message: 'No name' }] }, 'Invalid. No name.'],
  [{ errorMessages: ['No such project'], errors: {} }, 'No such project.'],
])('the explanation is taken out of %j', (answer, words) => {
  expect(errorSentences(JSON.stringify(answer))).toBe(words);
});

test('a web page is told by its title', () => {
  expect(errorSentences('<!DOCTYPE html>\n<html><head><title>Bad gateway</title>')).toBe('Bad gateway.');
});

test.each([
  [
    "loader:1503\n  throw err;\n\nError: Cannot find module 'a'\n    at load (loader:1500:15)\n\nNode.js v24",
    "Error: Cannot find module 'a'.",
  ],
  [
    'Traceback (most recent call last):\r\n  File "a.py", line 1\r\nKeyError: API_KEY\r\n',
    'KeyError: API_KEY.',
  ],
])('a crash is told by its reason, without its stack', (answer, words) => {
  expect(errorSentences(answer)).toBe(words);
});

test.each([
  'Out of paper',
  'Error: No key\nSet API_KEY first',
  '{"code":17}',
  '{"error":"Cut of…',
  '404',
  'null',
  '',
])('an answer with no explanation to take out stays whole: %s', (answer) =>
  expect(errorSentences(answer)).toBe(answer),
);

test("an API's failure is told without its JSON, or the name that assistants know it by", () => {
  expect(plainText('field answered 409 Conflict. It said: {"error":"That time is taken."}')).toBe(
    'The source answered with an error (409 Conflict). It said: That time is taken.',
  );
});

test('a local server that stops is told without its exit code', () => {
  expect(plainText("The server's process exited with code 1. It said: No such folder")).toBe(
    'Its program stopped. It said: No such folder',
  );
});
