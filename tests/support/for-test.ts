import { onTestFinished } from 'vitest';
import { connectClient } from './mcp-client.ts';
import { startTestNova } from './nova.ts';
import { startToolServer } from './tool-server.ts';

/** Starts as `start` does, and closes when the test ends. */
function forTest<Args extends unknown[], Started extends { close(): Promise<void> }>(
  start: (...args: Args) => Promise<Started>,
) {
  return async (...args: Args) => {
    const started = await start(...args);
    onTestFinished(() => started.close());
    return started;
  };
}

export const novaForTest = forTest(startTestNova);
export const clientForTest = forTest(connectClient);
export const toolServerForTest = forTest(startToolServer);
