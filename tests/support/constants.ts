import { fileURLToPath } from 'node:url';

export const ADMIN_KEY = 'test-admin-key-0123456789';
export const EVERYTHING = ['mcp:connect', '*:read', '*:write'];

export const FILESYSTEM = fileURLToPath(
  import.meta.resolve('@modelcontextprotocol/server-filesystem/dist/index.js'),
);
