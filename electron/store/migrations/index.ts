import { initial } from './001-initial.ts';

/** Append only. A database's `user_version` is the number of these that it has had. */
export const migrations: readonly string[] = [initial];
