import { isUtf8 } from 'node:buffer';
import { constants, existsSync } from 'node:fs';
import {
  access,
  chmod,
  mkdir,
  readFile,
  readlink,
  realpath,
  rename,
  rm,
  rmdir,
  stat,
  writeFile,
} from 'node:fs/promises';
import { dirname, extname, resolve } from 'node:path';
import { messageOf, NovaError } from '../../../shared/errors.ts';
import { retryWhileHeld } from '../../../shared/held-files.ts';
import type { JsonObject } from '../../../shared/json.ts';
import { MiB } from '../../../shared/limits.ts';
import { newId } from '../../platform/ids.ts';
import { ConfigProblem, type Format } from './format.ts';
import { jsonFormat } from './json-format.ts';
import { tomlFormat } from './toml-format.ts';
import { yamlFormat } from './yaml-format.ts';

const LARGEST_CONFIG = 64 * MiB;
const FORMATS: Record<string, Format> = { '.toml': tomlFormat, '.yaml': yamlFormat, '.yml': yamlFormat };
const BOM = '\ufeff';

/** A config as it was when read. */
export interface ConfigFile {
  /** The path with symbolic links resolved, so that saving does not replace a link. */
  realPath: string;
  format: Format;
  bom: boolean;
  text: string;
  /** Null when there is no such file. */
  mode: number | null;
}

/** The file was saved by someone else between reading and writing it. */
export class ConfigChanged extends ConfigProblem {}

const hasCode = (error: unknown, code: string): boolean =>
  error instanceof Error && 'code' in error && error.code === code;

const FILE_PROBLEMS = {
  EACCES: 'or its folder is closed to Nova',
  EPERM: 'is locked, or closed to Nova',
  EBUSY: 'is in use by another program',
  EROFS: 'is on a read-only disk',
  ENOSPC: 'is on a full disk',
  ELOOP: 'is a link that leads back to itself',
};

function problemIn(error: unknown): string {
  if (error instanceof ConfigProblem) return error.message;
  const known = Object.entries(FILE_PROBLEMS).find(([code]) => hasCode(error, code));
  return known?.[1] ?? `cannot be used (${messageOf(error)})`;
}

/** Runs `work`, and turns a failure into an error that names the config file. */
export async function withConfigErrors<Result>(path: string, work: () => Promise<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof NovaError) throw error;
    const message = `${path} ${problemIn(error)}. Nova has left it as it is. Correct that, then try again.`;
    throw new NovaError('assistant_config_error', message, { path }, { cause: error });
  }
}

async function followLinks(path: string): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if (!hasCode(error, 'ENOENT')) throw error;
    const target = await readlink(path).catch(() => undefined);
    return target === undefined ? path : followLinks(resolve(await realpath(dirname(path)), target));
  }
}

export async function readConfig(path: string): Promise<ConfigFile> {
  const realPath = await followLinks(path);
  const format = FORMATS[extname(path)] ?? jsonFormat;
  const stats = await stat(realPath).catch((error: unknown) => {
    if (!hasCode(error, 'ENOENT')) throw error;
  });
  if (!stats) return { realPath, format, bom: false, text: '', mode: null };
  if (!stats.isFile()) throw new ConfigProblem('is not a file');
  if (stats.size > LARGEST_CONFIG) throw new ConfigProblem(`is larger than ${LARGEST_CONFIG / MiB} MiB`);
  const bytes = await readFile(realPath);
  if (!isUtf8(bytes)) throw new ConfigProblem('is not saved as UTF-8');
  const text = bytes.toString();
  const bom = text.startsWith(BOM);
  return { realPath, format, bom, text: bom ? text.slice(1) : text, mode: stats.mode & 0o777 };
}

export function readDocument(path: string): Promise<JsonObject> {
  return withConfigErrors(path, async () => {
    const { format, text } = await readConfig(path);
    return format.parse(text);
  });
}

export type ReadDocument = typeof readDocument;

/** Reads each file once, however many servers it is asked about. */
export function readingOnce(read: ReadDocument): ReadDocument {
  const documents = new Map<string, Promise<JsonObject>>();
  return (path) => {
    const document = documents.get(path) ?? read(path);
    documents.set(path, document);
    return document;
  };
}

/** Takes a broken file for empty, since its assistant cannot follow it either. */
export function lenientReader(): ReadDocument {
  return readingOnce((path) => readDocument(path).catch(() => ({})));
}

/** The outermost folder that writing this file would have to create. */
export function missingFolder(path: string): string | null {
  const folder = dirname(path);
  return existsSync(folder) || folder === path ? null : (missingFolder(folder) ?? folder);
}

export async function assertWritable({ realPath, mode }: ConfigFile): Promise<void> {
  if (mode !== null && (mode & 0o200) === 0) throw new ConfigProblem('is read-only');
  await access(dirname(missingFolder(realPath) ?? realPath), constants.W_OK);
}

/** Replaces the file atomically. Throws if another program has changed it since it was read. */
export async function writeConfig(file: ConfigFile, text: string, mode: number): Promise<void> {
  await assertWritable(file);
  await mkdir(dirname(file.realPath), { recursive: true });
  const draft = `${file.realPath}.${newId('nova')}`;
  try {
    await writeFile(draft, file.bom ? BOM + text : text, { mode, flag: 'wx', flush: true });
    await chmod(draft, mode);
    // Whoever holds the file may be saving it, so it is compared before each attempt.
    await retryWhileHeld(async () => {
      if ((await readConfig(file.realPath)).text !== file.text) throw new ConfigChanged('keeps changing');
      await rename(draft, file.realPath);
    });
  } finally {
    await retryWhileHeld(() => rm(draft, { force: true }));
  }
}

/** Also removes the folders that Nova created for it, up to `createdFolder`, if they are empty. */
export async function deleteConfig({ realPath }: ConfigFile, createdFolder: string | null): Promise<void> {
  await retryWhileHeld(() => rm(realPath, { force: true }));
  if (createdFolder === null) return;
  for (let folder = dirname(realPath); folder.startsWith(createdFolder); folder = dirname(folder)) {
    await rmdir(folder).catch(() => undefined);
  }
}
