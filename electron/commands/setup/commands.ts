import type { Command } from 'commander';
import { inputName, readData } from '../input.ts';
import type { OpenContext } from '../context.ts';
import { table } from '../tables.ts';
import { print, printJson, remark } from '../terminal.ts';
import { applySetup, type Applied } from './apply.ts';
import { describeChange } from './changes.ts';
import { exportSetup } from './export.ts';
import { saveExport } from './save-export.ts';
import { readSetup } from './setup-file.ts';

function indented(heading: string, lines: string[]): string[] {
  return lines.length > 0 ? [[heading, ...lines].join('\n  ')] : [];
}

/** Safe to paste into a shell, whatever the name holds. */
function quoted(name: string): string {
  return /^\w[\w.-]*$/.test(name) ? name : `'${name.replaceAll("'", "'\\''")}'`;
}

function summary({ steps, secretsToSupply, credentials }: Applied): string {
  return [
    table(
      steps.map(({ kind, name, outcome, changes }) => ({
        kind,
        name,
        outcome,
        changed: changes.length > 0 ? [...new Set(changes.map(({ field }) => field))] : null,
      })),
    ),
    ...indented(
      'Changes:',
      steps.flatMap(({ name, changes }) => changes.map((change) => `${name}: ${describeChange(change)}`)),
    ),
    ...indented(
      'Notes:',
      steps.flatMap(({ name, notes }) => notes.map((note) => `${name}: ${note}`)),
    ),
    ...indented(
      'These failed:',
      steps.flatMap(({ name, problem }) => (problem ? `${name}: ${problem}` : [])),
    ),
    ...indented(
      'New tokens and signing secrets, shown only now:',
      credentials.map(({ name, value }) => `${name}: ${value}`),
    ),
    ...indented(
      'Supply these secrets, then apply the file again to enable the sources that use them:',
      secretsToSupply.map((name) => `nova secrets rotate ${quoted(name)}`),
    ),
  ].join('\n\n');
}

export function addSetupCommands(program: Command, open: OpenContext): void {
  program
    .command('export [file]')
    .description("Write the workspace's set-up, without secrets or tokens, to a file or standard output")
    .action(async (file = '-') => {
      const { setup, notes } = await exportSetup((await open()).nova);
      if (file === '-') printJson(setup);
      const kept = file !== '-' && (await saveExport(file as string, setup));
      if (kept) remark(`What the file held before is in ${kept}.`);

      for (const note of [...notes, ...indented('Secrets to supply on the other computer:', setup.secrets)])
        remark(note);
    });
  program
    .command('apply [file]')
    .description(
      'Create and update, by name, what an exported set-up holds; reads standard input with no file',
    )
    .action(async (file: string = '-') => {
      const { nova, json } = await open();
      const applied = await applySetup(nova, readSetup(await readData(file), inputName(file)));
      if (json) printJson(applied);
      else print(summary(applied));
      if (applied.steps.some(({ outcome }) => outcome === 'failed')) process.exitCode = 1;
    });
}
