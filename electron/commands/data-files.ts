import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { z } from 'zod';
import { ADDRESS_FILE, addressFile } from '../../shared/locations.ts';

/** Undefined if the file is missing or malformed. */
export async function readDataFile<Shape>(file: string, shape: z.ZodType<Shape>): Promise<Shape | undefined> {
  try {
    return shape.parse(JSON.parse(await readFile(file, 'utf8')));
  } catch {
    return undefined;
  }
}

/** Checks the pid, because after a crash another program may have the port and must not get the token. */
export async function runningUrl(dataDir: string): Promise<string | undefined> {
  const address = await readDataFile(join(dataDir, ADDRESS_FILE), addressFile);
  return address && isAlive(address.pid) ? address.url : undefined;
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
