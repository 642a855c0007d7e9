import { expect, test } from 'vitest';
import { autostartEntry } from './autostart-entry.ts';

test.each([
  ['/opt/My Apps/nova', String.raw`"/opt/My Apps/nova"`],
  ['/home/$USER/100%', String.raw`"/home/\\$USER/100%%"`],
  ['a"b\\c', String.raw`"a\\"b\\\\c"`],
  ['one\nTerminal=true', String.raw`"one\nTerminal=true"`],
])('%j stays one argument', (command, written) => {
  expect(autostartEntry({ command, args: ['--hidden'] }).split('\n')).toContain(`Exec=${written} "--hidden"`);
});
