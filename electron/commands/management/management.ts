import type { Command } from 'commander';
import type { Environment } from '../../../shared/locations.ts';
import { addEverydayCommands } from './everyday.ts';
import { addRouteCommands } from './route-commands.ts';
import { openContext, type OpenContext } from '../context.ts';
import { addSetupCommands } from '../setup/commands.ts';

/** Everything but `serve` and `bridge`. These commands reach Nova through REST alone. */
export function addManagementCommands(program: Command, env: Environment): void {
  const open: OpenContext = () => openContext(env, program.opts().json === true);
  addEverydayCommands(program.commandsGroup('Every day:'), open);
  addSetupCommands(program.commandsGroup('Moving a set-up:'), open);
  addRouteCommands(program.commandsGroup('Resources:'), open);
  program.addHelpText(
    'after',
    '\nAll but serve and bridge need a management token in NOVA_TOKEN. They find the running Nova\nby themselves, or at NOVA_URL.',
  );
}
