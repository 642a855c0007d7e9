import { screen, type BrowserWindow, type Rectangle } from 'electron';
import { bringForward } from './main-window.ts';
import { openPage } from './pages.ts';
import type { UnsavedWork } from './unsaved-work.ts';

const WIDTH = 440;
const HEIGHT = 740;
const MARGIN = 16;

/** The small window that asks for a yes. Its page reads the inbox itself. */
export class PromptWindow {
  readonly #unsaved: UnsavedWork;
  #window: BrowserWindow | undefined;
  #loaded: Promise<BrowserWindow> | undefined;
  #isKept = false;
  #hasRequests = true;

  constructor(unsaved: UnsavedWork) {
    this.#unsaved = unsaved;
  }

  get window(): BrowserWindow | undefined {
    return this.#window;
  }

  /** Resolves once no prompt is in the middle of opening. */
  async opened(): Promise<void> {
    await this.#loaded;
  }

  /** Appears without taking the keyboard from whatever the person is typing. */
  async show(): Promise<void> {
    this.#hasRequests = true;
    const window = await (this.#loaded ??= this.#create());
    if (!window.isDestroyed() && !window.isVisible()) window.showInactive();
  }

  /** Shows the prompt and gives it the keyboard, after a click in the tray or on a notification. */
  async focus(): Promise<void> {
    const window = await (this.#loaded ??= this.#create());
    if (!window.isDestroyed()) bringForward(window);
  }

  /** Puts the prompt away. It is only hidden if something was typed in it, which is then there next time. */
  dismiss(): void {
    this.#window?.[this.#unsaved.isIn(this.#window) ? 'hide' : 'destroy']();
  }

  /** With no requests it closes, unless it is showing how a run went. */
  setHasRequests(hasRequests: boolean): void {
    this.#hasRequests = hasRequests;
    if (!hasRequests && !this.#isKept) this.#window?.destroy();
  }

  keepOpen(isKept: boolean): void {
    this.#isKept = isKept;
    this.setHasRequests(this.#hasRequests);
  }

  #create(): Promise<BrowserWindow> {
    const window = openPage('prompt.html', {
      title: 'Nova approval',
      ...cornerOfScreen(),
      minWidth: 380,
      minHeight: 500,
      alwaysOnTop: true,
      minimizable: false,
      maximizable: false,
      fullscreenable: false,
      acceptFirstMouse: true,
    });
    window.setVisibleOnAllWorkspaces(true, { visibleOnFullScreen: true, skipTransformProcessType: true });
    this.#unsaved.guard(window, () => this.dismiss());
    this.#window = window;
    this.#isKept = false;
    return new Promise((resolve) => {
      window.webContents.once('did-finish-load', () => resolve(window));
      window.once('closed', () => {
        this.#window = this.#loaded = undefined;
        resolve(window);
      });
    });
  }
}

/** On the screen where the person is, in the right-hand corner that notifications leave free. */
function cornerOfScreen(): Rectangle {
  const area = screen.getDisplayNearestPoint(screen.getCursorScreenPoint()).workArea;
  const height = Math.min(HEIGHT, area.height - 2 * MARGIN);
  const y = process.platform === 'win32' ? area.y + MARGIN : area.y + area.height - height - MARGIN;
  return { x: area.x + area.width - WIDTH - MARGIN, y, width: WIDTH, height };
}
