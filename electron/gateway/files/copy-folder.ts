import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { newId } from '../../platform/ids.ts';

/** The folder that holds files as they were before a call. The `undo` table says which belongs to what. */
export class CopyFolder {
  readonly #folder: string;
  /** The copies of calls that have not ended, which no row names yet. */
  readonly #inUse = new Set<string>();

  constructor(dataDir: string) {
    this.#folder = join(dataDir, 'undo');
  }

  async add(content: Buffer): Promise<string> {
    const name = newId('copy');
    this.#inUse.add(name);
    try {
      await mkdir(this.#folder, { recursive: true, mode: 0o700 });
      await writeFile(join(this.#folder, name), content, { mode: 0o600 });
      return name;
    } catch (error) {
      await this.remove([name]);
      throw error;
    }
  }

  read(name: string): Promise<Buffer> {
    return readFile(join(this.#folder, name));
  }

  /** From now on the copy stays only while a row names it. */
  handOver(name: string): void {
    this.#inUse.delete(name);
  }

  async remove(names: string[]): Promise<void> {
    for (const name of names) {
      this.#inUse.delete(name);
      await rm(join(this.#folder, name), { force: true });
    }
  }

  /** `wanted` is asked after the folder has been listed, so that it covers every copy in the list. */
  async sweep(wanted: () => Set<string>): Promise<void> {
    const names = await readdir(this.#folder).catch(() => []);
    const kept = names.length > 0 ? wanted() : new Set();
    await this.remove(names.filter((name) => !kept.has(name) && !this.#inUse.has(name)));
  }
}
