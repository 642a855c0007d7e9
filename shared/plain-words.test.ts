import { expect, test } from 'vitest';
import { plainText } from './plain-words.ts';

test.for([
  [
    'This assistant has too many calls in flight (the limit is 256, or 64 MiB of arguments). Wait for some to finish.',
    'This assistant has too many calls under way (the limit is 256, or 64 MiB of details).',
  ],
  [
    'The JSON has too many keys and values (the limit is 650,000, or a tenth of that in one object). Send less at once.',
    'The request holds too many separate values.',
  ],
  [
    'This answer was dropped, because the connection has too many answers waiting unread. If this call changes something, check whether it took effect before repeating it.',
    'This answer was dropped, because the assistant has too many answers waiting unread. It may have run.',
  ],
] as const)('an assistant’s limit is told without advice for its model: %s', ([message, words]) => {
  expect(plainText(message)).toBe(words);
});
