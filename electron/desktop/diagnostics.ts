import { homedir, release } from 'node:os';
import { sep } from 'node:path';
import type { Overview } from '../../shared/contract/settings.ts';
import { messageOf } from '../../shared/errors.ts';
import type { AppLog } from './app-log.ts';

const LOG_LINES = 200;

/** Assistants and sources are only counted, since their names and addresses may be private. */
function stateLines(overview: Overview): string[] {
  return [
    `Nova ${overview.version} at ${overview.url}${overview.paused ? ', paused' : ''}`,
    `Data folder: ${overview.dataDir}`,
    `Secrets: ${overview.secretProblem ?? 'no problem'} (protection: ${overview.secretProtection})`,
    `Storage: ${overview.storageProblem ?? (overview.recovery ? 'a damaged database was set aside' : 'no problem')}`,
    `Assistants: ${overview.assistants.length}`,
    `Requests waiting: ${overview.pendingApprovals}`,
    `Sources in trouble: ${overview.troubledSources.length}`,
  ];
}

function logLines(log: AppLog): string[] {
  try {
    return log.lastLines(LOG_LINES);
  } catch (error) {
    return [`The log could not be read: ${messageOf(error)}`];
  }
}

/** The text of "Copy diagnostics". `overview` is null when the gateway did not answer. */
export function diagnostics(overview: Overview | null, log: AppLog): string {
  const { platform, arch, versions } = process;
  const lines = [
    ...(overview ? stateLines(overview) : ['Nova did not report its state.']),
    `System: ${platform} ${release()} ${arch}, Electron ${versions.electron}, Node ${versions.node}`,
    '',
    `The end of ${log.file}:`,
    ...logLines(log),
  ];
  return log.mask(lines.join('\n')).replaceAll(homedir() + sep, `~${sep}`);
}
