import { fileURLToPath } from 'node:url';

export const ADMIN_KEY = 'test-admin-key-0123456789';
export const EVERYTHING = ['mcp:connect', '*:read', '*:write'];

export const officialServer = (name: 'everything' | 'filesystem' | 'memory') =>
  fileURLToPath(import.meta.resolve(`@modelcontextprotocol/server-${name}/dist/index.js`));
