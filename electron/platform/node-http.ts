/** An `import` from `node:http` reads all its exports, and one of them loads Node's own `fetch`, which is large. */
export const { createServer, STATUS_CODES } = process.getBuiltinModule('node:http');
