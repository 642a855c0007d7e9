import { createClient, type NovaClient } from '../../shared/client/client.ts';
import { invalidField, NovaError } from '../../shared/errors.ts';
import type { Environment } from '../../shared/locations.ts';
import { findDataDir, ownDataFolders, runningUrl } from './data-files.ts';

/** What every management command works with. */
export interface CommandContext {
  url: string;
  nova: NovaClient;
  json: boolean;
}
export type OpenContext = () => Promise<CommandContext>;

async function runningAt(dataDir: string): Promise<string> {
  const url = await runningUrl(dataDir);
  if (url !== undefined) return url;
  throw new NovaError(
    'service_unavailable',
    `Nova is not running on ${dataDir}. Open the app or run "nova serve", or set NOVA_URL or NOVA_DATA_DIR.`,
  );
}

function fetchFrom(url: string): typeof fetch {
  return (target, options) =>
    fetch(target, options).catch(() => {
      throw new NovaError('service_unavailable', `Nova does not answer at ${url}. Check that it is running.`);
    });
}

export async function openContext(env: Environment, json: boolean): Promise<CommandContext> {
  const token = env.NOVA_TOKEN?.trim();
  if (!token) {
    throw new NovaError(
      'unauthorized',
      'Set NOVA_TOKEN to a management token. Create one in the window under Settings; "nova serve" prints one on its first start.',
    );
  }
  const url = env.NOVA_URL || (await runningAt(findDataDir(ownDataFolders(env), env.NOVA_DATA_DIR)));
  if (!/^https?:$/.test(URL.parse(url)?.protocol ?? '')) {
    throw invalidField('NOVA_URL', 'must be a full URL, such as http://127.0.0.1:6682');
  }
  const nova = createClient({ url, token, fetch: fetchFrom(url) });
  return { url, nova, json };
}
