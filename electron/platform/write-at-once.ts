import { writeFile } from 'node:fs';
import { promisify } from 'node:util';

/** `writeFile` in one system call. That of `fs/promises` goes back to a busy main thread after every 512 KiB. */
export const writeAtOnce = promisify(writeFile);
