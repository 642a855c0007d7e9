import { nativeTheme, powerMonitor } from 'electron';
import type { ResourceName } from '../../shared/contract/routes.ts';
import type { Overview } from '../../shared/contract/settings.ts';
import { messageOf } from '../../shared/errors.ts';
import type { Notice, Place } from '../../shared/contract/events.ts';
import type { CancelTimer, Clock } from '../platform/clock.ts';
import type { AppLog } from './app-log.ts';
import { installAppMenu } from './app-menu.ts';
import type { Core } from './core.ts';
import { answerRequests, send } from './ipc.ts';
import type { Launcher } from './launcher.ts';
import { MainWindow } from './main-window.ts';
import { approvalMessage, extensionMessage, Notifications, type NotificationText } from './notifications.ts';
import { servePages } from './pages.ts';
import { PromptWindow } from './prompt-window.ts';
import { requestHandlers } from './requests.ts';
import { trayView, type TrayAction } from './tray-view.ts';
import { TrayIcon } from './tray.ts';

/** Every call emits a change event, so events are batched for this long. */
const GATHER_MS = 50;
/**
 * Showing a notification blocks this thread, so it waits for the prompt to paint. A burst of requests also
 * shares one.
 */
const NOTIFY_AFTER_MS = 500;

interface Parts {
  core: Core;
  clock: Clock;
  launcher: Launcher;
  log: AppLog;
  savePort: (port: number) => void;
}

/** Keeps the tray, the windows and the notifications in step with the gateway. */
export class Desktop {
  readonly #core: Core;
  readonly #clock: Clock;
  readonly #launcher: Launcher;
  readonly #main = new MainWindow();
  readonly #prompt = new PromptWindow();
  readonly #notifications = new Notifications();
  readonly #tray = new TrayIcon((action) => void this.#act(action));
  readonly #changed = new Set<ResourceName>();
  #stopped = false;
  #cancelHoursTimer: CancelTimer | undefined;
  #cancelNotification: CancelTimer | undefined;

  constructor({ core, clock, launcher, log, savePort }: Parts) {
    this.#core = core;
    this.#clock = clock;
    this.#launcher = launcher;
    const windows = { main: this.#main, prompt: this.#prompt };
    servePages();
    answerRequests(windows, requestHandlers({ core, launcher, log, savePort, ...windows }), log);
    installAppMenu({ openSettings: () => this.open({ screen: 'settings' }), quit: () => launcher.quit() });
    core.events
      .on('changed', (resource) => this.#gather(resource))
      .on('approvalRequested', () => this.#askForApproval())
      .on('consentRequested', () => this.open())
      .on('notice', (notice) => void this.#tell(notice));
    powerMonitor.on('resume', () => void core.wake()).on('unlock-screen', () => void core.wake());
  }

  async start(): Promise<void> {
    await this.#render();
    const { pendingApprovals } = await this.#core.asPerson('settings.overview');
    if (pendingApprovals > 0) this.#askForApproval();
  }

  open(place?: Place): void {
    this.#main.open(place);
  }

  /** Stops listening and cancels the timers, so that nothing calls the gateway while it closes. */
  stop(): void {
    this.#stopped = true;
    this.#core.events.removeAllListeners();
    this.#changed.clear();
    this.#cancelHoursTimer?.();
    this.#cancelNotification?.();
    this.#notifications.withdraw('approvals');
  }

  #gather(resource: ResourceName): void {
    if (this.#changed.size === 0) this.#clock.after(GATHER_MS, () => void this.#publish());
    this.#changed.add(resource);
  }

  async #publish(): Promise<void> {
    const resources = [...this.#changed];
    this.#changed.clear();
    send(this.#main.window, 'changed', resources);
    send(this.#prompt.window, 'changed', resources);
    if (resources.every((resource) => resource === 'activity')) return;
    // Redrawing the tray would hold up a prompt that is opening.
    await this.#prompt.opened();
    if (!this.#stopped) await this.#render();
  }

  async #render(): Promise<void> {
    const { theme } = await this.#core.asPerson('settings.get');
    if (nativeTheme.themeSource !== theme) nativeTheme.themeSource = theme;
    const overview = await this.#core.asPerson('settings.overview');
    this.#tray.render(trayView(overview));
    if (overview.pendingApprovals === 0) {
      this.#prompt.close();
      this.#notifications.withdraw('approvals');
    }
    this.#cancelHoursTimer?.();
    if (overview.hoursChangeAt) {
      const delay = Date.parse(overview.hoursChangeAt) - this.#clock.now();
      this.#cancelHoursTimer = this.#clock.after(delay, () => this.#core.announceEverything());
    }
  }

  #askForApproval(): void {
    void this.#prompt.show();
    this.#cancelNotification ??= this.#clock.after(NOTIFY_AFTER_MS, () => void this.#notifyOfApprovals());
  }

  async #notifyOfApprovals(): Promise<void> {
    this.#cancelNotification = undefined;
    const { data: pending } = await this.#core.asPerson('approvals.inbox');
    const newest = pending.at(-1);
    if (!newest) return;
    const message = approvalMessage(newest, pending.length - 1);
    await this.#notify('approvals', message, () => void this.#prompt.focus());
  }

  #tell(notice: Notice): Promise<void> {
    const topic = `${notice.place.screen} ${notice.title}`;
    return this.#notify(topic, notice, () => this.open(notice.place));
  }

  async #notify(topic: string, message: NotificationText, onClick: () => void): Promise<void> {
    const { notifications } = await this.#core.asPerson('settings.get');
    if (notifications) this.#notifications.show(topic, message, onClick);
  }

  /** A failure is shown even with notifications off, or the person would think that a failed pause had worked. */
  async #act(action: TrayAction): Promise<void> {
    try {
      await this.#perform(action);
    } catch (error) {
      const message = { title: 'Nova could not do that', body: messageOf(error) };
      this.#notifications.show('failure', message, () => this.open());
    }
  }

  async #perform(action: TrayAction): Promise<unknown> {
    switch (action.do) {
      case 'open':
        return this.open(action.place);
      case 'review':
        return this.#prompt.focus();
      case 'quit':
        return this.#launcher.quit();
      case 'pauseAll':
        return this.#core.asPerson('settings.update', { paused: action.paused });
      case 'pause': {
        const { id, workspaceId } = action.assistant;
        return this.#core.asPerson('connections.update', { id, paused: action.paused }, workspaceId);
      }
      case 'extendHours':
        return this.#extendHours(action.assistants);
    }
  }

  async #extendHours(assistants: Overview['assistants']): Promise<void> {
    const extended = await Promise.all(
      assistants.map(({ id, workspaceId }) =>
        this.#core.asPerson('connections.extendHours', { id }, workspaceId),
      ),
    );
    await this.#notify('hours', extensionMessage(extended), () => this.open({ screen: 'hours' }));
  }
}
