import { expect, test } from 'vitest';
import { windowsCommandLine } from './windows-program.ts';

test.each([
  [['--data-dir=C:\\My data', '--hidden'], String.raw`"--data-dir=C:\My data" "--hidden"`],
  [['--data-dir=D:\\'], String.raw`"--data-dir=D:\\"`],
  [['a"b', 'a\\"b', ''], String.raw`"a\"b" "a\\\"b" ""`],
])('%j is one command line on Windows', (args, line) => {
  expect(windowsCommandLine(args)).toBe(line);
});
