import { app, dialog, type BrowserWindow } from 'electron';
import type { Place } from '../../shared/contract/events.ts';
import { inPlainWords } from '../../shared/plain-words.ts';
import { send } from './ipc.ts';
import { openPage } from './pages.ts';
import type { UnsavedWork } from './unsaved-work.ts';

/** The window is destroyed when it is closed, so that Nova in the tray holds no renderer process. */
export class MainWindow {
  readonly #unsaved: UnsavedWork;
  readonly #onClosed: () => void;
  #window: BrowserWindow | undefined;

  constructor(unsaved: UnsavedWork, onClosed: () => void) {
    this.#unsaved = unsaved;
    this.#onClosed = onClosed;
  }

  get window(): BrowserWindow | undefined {
    return this.#window;
  }

  open(place?: Place): void {
    this.#show(place, (window) => place && send(window, 'navigate', place));
  }

  /**
   * For an action that was begun in the tray. A notification would not do: the system may not show it, and the person
   * would think that a failed pause had worked. On macOS a message with no window would hold up every assistant.
   */
  showFailure(error: Error): void {
    const title = 'Nova could not do that';
    const options = { type: 'error', title, message: title, detail: inPlainWords(error) } as const;
    this.#show(undefined, (window) => void dialog.showMessageBox(window, options));
  }

  #show(place: Place | undefined, onShown: (window: BrowserWindow) => void): void {
    const window = this.#window ?? this.#create(place);
    const show = (): void => {
      bringForward(window);
      onShown(window);
    };
    if (window.webContents.isLoading()) window.webContents.once('did-finish-load', show);
    else show();
  }

  #create(place: Place | undefined): BrowserWindow {
    const window = openPage(place ? `index.html#/${place.screen}` : 'index.html', {
      title: 'Nova',
      width: 1080,
      height: 740,
      minWidth: 860,
      minHeight: 560,
    });
    this.#unsaved.guard(window, () => void this.#closeIfAgreed(window));
    window.once('closed', () => {
      this.#window = undefined;
      app.dock?.hide();
      this.#onClosed();
    });
    void app.dock?.show();
    return (this.#window = window);
  }

  async #closeIfAgreed(window: BrowserWindow): Promise<void> {
    if (await this.#unsaved.mayDiscard(window, 'close')) window.destroy();
  }
}

export function bringForward(window: BrowserWindow): void {
  if (window.isMinimized()) window.restore();
  window.show();
  // An app that lives in the menu bar is not made active by showing a window.
  if (process.platform === 'darwin') app.focus({ steal: true });
}
