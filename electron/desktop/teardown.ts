import { app } from 'electron';
import { SECOND } from '../../shared/limits.ts';

const LONGEST_TEARDOWN_MS = 10 * SECOND;

/** Every way of quitting (the menu, a signal, a logout) comes through here, and runs `close` once. */
export function onQuit(close: () => Promise<void>, onError: (error: unknown) => void): void {
  let closing: Promise<void> | undefined;
  app.on('will-quit', (event) => {
    event.preventDefault();
    setTimeout(() => app.exit(1), LONGEST_TEARDOWN_MS);
    closing ??= close()
      .catch(onError)
      .then(() => app.exit());
  });
}
