import { setImmediate as nextTurn } from 'node:timers/promises';
import { app, dialog, type BrowserWindow, type WebContents } from 'electron';

/** Knows which windows hold something that closing them would lose, and asks before that happens. */
export class UnsavedWork {
  readonly #pages = new WeakSet<WebContents>();
  #question: Promise<boolean> | undefined;
  #isQuitting = false;

  constructor() {
    // A logout or a signal cannot wait for an answer, and the person's own Quit has asked already.
    app.on('before-quit', () => (this.#isQuitting = true));
  }

  mark(page: WebContents, isUnsaved: boolean): void {
    if (isUnsaved) this.#pages.add(page);
    else this.#pages.delete(page);
  }

  isIn(window: BrowserWindow | undefined): window is BrowserWindow {
    return window !== undefined && this.#pages.has(window.webContents);
  }

  /** While the window holds unsaved work, an attempt to close it runs `instead`. */
  guard(window: BrowserWindow, instead: () => void): void {
    window.on('close', (event) => {
      if (this.#isQuitting || !this.isIn(window)) return;
      event.preventDefault();
      instead();
    });
  }

  /** While one question is open, another is answered with no. */
  async mayDiscard(window: BrowserWindow, action: 'close' | 'quit'): Promise<boolean> {
    if (this.#question) return false;
    this.#question = ask(window, action);
    return this.#question.finally(() => (this.#question = undefined));
  }
}

async function ask(window: BrowserWindow, action: 'close' | 'quit'): Promise<boolean> {
  const { response } = await dialog.showMessageBox(window, {
    type: 'warning',
    title: 'Unsaved changes',
    message: `Discard your changes and ${action}?`,
    detail: 'This window holds something that has not been saved, or that Nova cannot show again.',
    buttons: ['Go back', `Discard and ${action}`],
    defaultId: 0,
    cancelId: 0,
  });
  // On Linux the answer can arrive inside the window's own focus event, where closing the window crashes Electron.
  await nextTurn();
  return response === 1;
}
