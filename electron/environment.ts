import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DEFAULT_PORT } from '../shared/limits.ts';
import type { Environment } from '../shared/locations.ts';
import { StartError } from './platform/start-error.ts';

const SHORTEST_ADMIN_KEY = 16;
/** Beside the database rather than in it, since it is needed to start at all. */
const PORT_FILE = 'port';

export interface EnvironmentOptions {
  port: number;
  adminKey: string | undefined;
  masterKey: string | undefined;
}

/** A flag wins over its variable, and that over the port chosen in the window. */
export function optionsFromEnvironment(
  env: Environment,
  dataDir: string,
  portFlag?: string,
): EnvironmentOptions {
  const adminKey = env.NOVA_ADMIN_KEY?.trim() || undefined;
  if (adminKey && adminKey.length < SHORTEST_ADMIN_KEY) {
    throw new StartError(
      'bad_setting',
      `NOVA_ADMIN_KEY must have at least ${SHORTEST_ADMIN_KEY} characters. Lengthen it, or unset it.`,
    );
  }
  const port = (portFlag ?? (env.NOVA_PORT || savedPort(dataDir))).trim();
  if (!/^\d{1,5}$/.test(port) || Number(port) > 65_535) {
    throw new StartError(
      'bad_setting',
      `"${port}" is not a port. Give --port or NOVA_PORT a number from 0 to 65535.`,
    );
  }
  return { port: Number(port), adminKey, masterKey: env.NOVA_MASTER_KEY || undefined };
}

export function savePort(dataDir: string, port: number): void {
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  writeFileSync(join(dataDir, PORT_FILE), `${port}\n`, { mode: 0o600 });
}

function savedPort(dataDir: string): string {
  const file = join(dataDir, PORT_FILE);
  return existsSync(file) ? readFileSync(file, 'utf8') : String(DEFAULT_PORT);
}
