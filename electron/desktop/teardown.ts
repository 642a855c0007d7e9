import { app, BaseWindow } from 'electron';
import { SECOND } from '../../shared/limits.ts';

const LONGEST_TEARDOWN_MS = 10 * SECOND;

/** Every way of quitting (the menu, a signal, a logout) comes through here, and runs `close` once. */
export function onQuit(
  close: () => Promise<void>,
  onError: (error: unknown) => void,
  platform = process.platform,
): void {
  let closing: Promise<void> | undefined;
  const closeAndExit = (): void => {
    setTimeout(() => app.exit(1), LONGEST_TEARDOWN_MS);
    closing ??= close()
      .catch(onError)
      .then(() => app.exit());
  };
  app.on('will-quit', (event) => {
    event.preventDefault();
    closeAndExit();
  });
  if (platform !== 'win32') return;
  // Windows tells only windows of a logout or a shutdown. This one has no page, and so costs no process.
  new BaseWindow({ show: false }).on('session-end', () => {
    // Windows may end Nova as soon as this returns, so closing does not wait for `will-quit`.
    closeAndExit();
    // Electron would end the process at once, unless it is quitting.
    app.quit();
  });
}
