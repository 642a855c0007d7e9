import { nativeTheme, powerMonitor } from 'electron';
import type { Place } from '../../shared/contract/events.ts';
import type { ResourceName } from '../../shared/contract/routes.ts';
import type { Overview } from '../../shared/contract/settings.ts';
import { SECOND } from '../../shared/limits.ts';
import type { CancelTimer, Clock } from '../platform/clock.ts';
import { Alerts } from './alerts.ts';
import type { AppLog } from './app-log.ts';
import { installAppMenu } from './app-menu.ts';
import { AwayWatch } from './away-watch.ts';
import type { Core } from './core.ts';
import { answerRequests, send } from './ipc.ts';
import type { Launcher } from './launcher.ts';
import { bringForward, MainWindow } from './main-window.ts';
import { extensionMessage } from './notification-texts.ts';
import { Pacer, type Pace } from './pacer.ts';
import { servePages } from './pages.ts';
import { PromptWindow } from './prompt-window.ts';
import { requestHandlers } from './requests.ts';
import { SampleTour } from './sample-tour.ts';
import { TrayIcon } from './tray.ts';
import { trayView, type TrayAction } from './tray-view.ts';
import { UnsavedWork } from './unsaved-work.ts';

/** Every call emits a change event. */
const WINDOWS: Pace = { afterMs: 50, everyMs: 250 };

interface Parts {
  core: Core;
  clock: Clock;
  launcher: Launcher;
  log: AppLog;
  savePort: (port: number) => void;
}

/** Keeps the tray and the windows in step with the gateway. */
export class Desktop {
  readonly #core: Core;
  readonly #clock: Clock;
  readonly #launcher: Launcher;
  readonly #log: AppLog;
  readonly #unsaved = new UnsavedWork();
  readonly #main = new MainWindow(this.#unsaved, () => void this.#leaveTour());
  readonly #prompt = new PromptWindow(this.#unsaved);
  readonly #tray: TrayIcon;
  readonly #alerts: Alerts;
  readonly #tour: SampleTour;
  readonly #windowsPacer: Pacer;
  readonly #changed = new Set<ResourceName>();
  #awayWatch: AwayWatch | undefined;
  #wasAway = false;
  #stopped = false;
  #cancelHoursTimer: CancelTimer | undefined;

  constructor({ core, clock, launcher, log, savePort }: Parts) {
    this.#core = core;
    this.#clock = clock;
    this.#launcher = launcher;
    this.#log = log;
    const windows = { main: this.#main, prompt: this.#prompt };
    this.#alerts = new Alerts({ core, clock, ...windows });
    this.#tour = new SampleTour(core);
    this.#windowsPacer = new Pacer(clock, WINDOWS);
    this.#tray = new TrayIcon(clock, (action) => void this.#act(action));
    servePages();
    const parts = { core, launcher, log, savePort, tour: this.#tour, unsaved: this.#unsaved, ...windows };
    answerRequests(windows, requestHandlers(parts), log);
    installAppMenu({ openSettings: () => this.open({ screen: 'settings' }), quit: () => void this.#quit() });
    core.events.on('changed', (resource) => {
      this.#changed.add(resource);
      this.#windowsPacer.run(() => this.#publish());
    });
    powerMonitor.on('resume', () => void core.wake()).on('unlock-screen', () => void core.wake());
  }

  async start(): Promise<void> {
    await this.#leaveTour();
    await this.#render();
    const { pendingApprovals, away } = await this.#core.asPerson('settings.overview');
    this.#watchForAbsence(away);
    if (pendingApprovals > 0) void this.#alerts.askForApproval();
  }

  open(place?: Place): void {
    this.#main.open(place);
  }

  /** Stops listening and cancels the timers, so that nothing calls the gateway while it closes. */
  async stop(): Promise<void> {
    this.#stopped = true;
    this.#core.events.removeAllListeners();
    this.#windowsPacer.cancel();
    this.#tray.stop();
    this.#awayWatch?.stop();
    this.#cancelHoursTimer?.();
    this.#alerts.stop();
    await this.#leaveTour();
  }

  #watchForAbsence(isAway: boolean): void {
    const look = (): { idleMs: number; isLocked: boolean } => ({
      idleMs: powerMonitor.getSystemIdleTime() * SECOND,
      // Linux sends no event for the lock.
      isLocked: powerMonitor.getSystemIdleState(1) === 'locked',
    });
    const setAway = (away: boolean): void => {
      // The person did not ask for this, so a failure opens no window. The tray shows a problem with the disk.
      if (!this.#stopped)
        this.#perform({ do: 'setAway', away }).catch((error: unknown) => this.#log.error(error));
    };
    const watch = (this.#awayWatch = new AwayWatch({ clock: this.#clock, look, setAway }, isAway));
    powerMonitor
      .on('lock-screen', () => watch.left())
      .on('suspend', () => watch.left())
      .on('unlock-screen', () => watch.returned());
  }

  #leaveTour(): Promise<void> {
    return this.#tour.leave().catch((error: unknown) => this.#log.error(error));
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
    this.#alerts.followWaiting(overview.pendingApprovals);
    if (this.#wasAway && !overview.away && overview.absence)
      void this.#alerts.welcomeBack(overview.absence.since);
    this.#wasAway = overview.away;
    this.#cancelHoursTimer?.();
    if (overview.hoursChangeAt) {
      const delay = Date.parse(overview.hoursChangeAt) - this.#clock.now();
      this.#cancelHoursTimer = this.#clock.after(delay, () => this.#core.announceEverything());
    }
  }

  async #act(action: TrayAction): Promise<void> {
    try {
      await this.#perform(action);
    } catch (error) {
      this.#log.error(error);
      this.#main.showFailure(error as Error);
    }
  }

  async #perform(action: TrayAction): Promise<unknown> {
    switch (action.do) {
      case 'open':
        return this.open(action.place);
      case 'review':
        return this.#prompt.focus();
      case 'quit':
        return this.#quit();
      case 'pauseAll':
        return this.#core.asPerson('settings.update', { paused: action.paused });
      case 'setAway':
        return this.#core.asPerson('settings.update', { away: action.away });
      case 'pause': {
        const { id, workspaceId } = action.assistant;
        return this.#core.asPerson('connections.update', { id, paused: action.paused }, workspaceId);
      }
      case 'extendHours':
        return this.#extendHours(action.assistants);
    }
  }

  async #quit(): Promise<void> {
    for (const { window } of [this.#main, this.#prompt]) {
      if (!this.#unsaved.isIn(window)) continue;
      bringForward(window);
      if (!(await this.#unsaved.mayDiscard(window, 'quit'))) return;
    }
    this.#launcher.quit();
  }

  async #extendHours(assistants: Overview['assistants']): Promise<void> {
    const extended = await Promise.all(
      assistants.map(({ id, workspaceId }) =>
        this.#core.asPerson('connections.extendHours', { id }, workspaceId),
      ),
    );
    const { paused } = await this.#core.asPerson('settings.get');
    await this.#alerts.notify('hours', extensionMessage(extended, paused), () =>
      this.open({ screen: 'hours' }),
    );
  }
}
