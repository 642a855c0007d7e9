/** Importing `node:http` evaluates its lazy exports, and so loads Node's own undici: a tenth of Nova's start. */
export const { createServer, STATUS_CODES } = process.getBuiltinModule('node:http');
