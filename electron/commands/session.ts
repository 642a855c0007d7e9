import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { createClient, type NovaClient } from '../../shared/client.ts';
import { invalidField, NovaError } from '../../shared/errors.ts';
import { ADDRESS_FILE, addressFile, defaultDataDir, type Environment } from '../../shared/locations.ts';
import { Directory } from './directory.ts';

/** What every management command works with. */
export interface Session {
  url: string;
  nova: NovaClient;
  directory: Directory;
  json: boolean;
}
export type OpenSession = () => Promise<Session>;

/** A file left by a Nova that was killed must not send the token to whatever has its port now. */
async function runningAt(dataDir: string): Promise<string> {
  try {
    const { url, pid } = addressFile.parse(JSON.parse(await readFile(join(dataDir, ADDRESS_FILE), 'utf8')));
    process.kill(pid, 0);
    return url;
  } catch {
    throw new NovaError(
      'service_unavailable',
      `Nova is not running on ${dataDir}. Open the app or run "nova serve", or set NOVA_URL or NOVA_DATA_DIR.`,
    );
  }
}

function fetchFrom(url: string): typeof fetch {
  return (target, options) =>
    fetch(target, options).catch(() => {
      throw new NovaError('service_unavailable', `Nova does not answer at ${url}. Check that it is running.`);
    });
}

export async function openSession(env: Environment, json: boolean): Promise<Session> {
  const token = env.NOVA_TOKEN?.trim();
  if (!token) {
    throw new NovaError(
      'unauthorized',
      'Set NOVA_TOKEN to a management token. Create one in the window under Settings; "nova serve" prints one on its first start.',
    );
  }
  const url =
    env.NOVA_URL || (await runningAt(env.NOVA_DATA_DIR || defaultDataDir(process.platform, env, homedir())));
  if (!/^https?:$/.test(URL.parse(url)?.protocol ?? '')) {
    throw invalidField('NOVA_URL', 'must be a full URL, such as http://127.0.0.1:6682');
  }
  const nova = createClient({ url, token, fetch: fetchFrom(url) });
  return { url, nova, directory: new Directory(nova), json };
}
