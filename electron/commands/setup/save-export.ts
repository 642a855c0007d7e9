import { copyFile, readFile, stat, writeFile } from 'node:fs/promises';
import writeAtomically from 'write-file-atomic';
import { invalidField, messageOf, NovaError } from '../../../shared/errors.ts';
import { FORMAT } from './setup-file.ts';

/**
 * Replaces only an earlier set-up, unless forced. That may hold changes made by hand, so it is kept under another
 * name, which is returned.
 */
export async function saveExport(file: string, setup: object, force: boolean): Promise<string | undefined> {
  const text = `${JSON.stringify(setup, null, 2)}\n`;
  try {
    const stats = await stat(file).catch(() => undefined);
    if (!stats?.isFile() || stats.size === 0) {
      await writeFile(file, text);
      return undefined;
    }
    const earlier = await readFile(file, 'utf8');
    if (earlier === text) return undefined;
    if (!force && !new RegExp(`format["']?\\s*:\\s*["']?${FORMAT}`).test(earlier))
      throw invalidField(
        file,
        'exists and is not a set-up. Choose another name, or add --force to replace it.',
      );
    const kept = `${file}.previous`;
    await copyFile(file, kept);
    await writeAtomically(file, text);
    return kept;
  } catch (error) {
    throw error instanceof NovaError ? error : invalidField(file, `cannot be written (${messageOf(error)}).`);
  }
}
