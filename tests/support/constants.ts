export const ADMIN_KEY = 'test-admin-key-0123456789';
export const EVERYTHING = ['mcp:connect', '*:read', '*:write'];
