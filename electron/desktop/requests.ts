import { homedir } from 'node:os';
import { join } from 'node:path';
import { app, clipboard, dialog, shell } from 'electron';
import { z } from 'zod';
import type { Place } from '../../shared/contract/events.ts';
import type { DesktopInfo } from '../../shared/contract/ipc.ts';
import { jsonObject } from '../../shared/contract/route.ts';
import { routeTable, type RouteName } from '../../shared/contract/routes.ts';
import { invalidField, messageOf, NovaError } from '../../shared/errors.ts';
import { wouldUndoEdits } from '../assistants/running.ts';
import type { AppLog } from './app-log.ts';
import type { Core } from './core.ts';
import { diagnostics } from './diagnostics.ts';
import type { Handlers } from './ipc.ts';
import type { Launcher } from './launcher.ts';
import { setStartAtLogin, startsAtLogin } from './login-item.ts';
import type { MainWindow } from './main-window.ts';
import { isFree } from './port-choice.ts';
import type { PromptWindow } from './prompt-window.ts';
import type { SampleTour } from './sample-tour.ts';
import { saveFile } from './save-file.ts';
import type { UnsavedWork } from './unsaved-work.ts';

interface Parts {
  core: Core;
  main: MainWindow;
  prompt: PromptWindow;
  tour: SampleTour;
  unsaved: UnsavedWork;
  launcher: Launcher;
  log: AppLog;
  savePort: (port: number) => void;
}

const routeRequest = z.object({
  name: z.custom<RouteName>((name) => routeTable.has(name as RouteName)),
  workspaceId: z.string().nullable(),
  input: z.unknown(),
});
const exportRequest = routeRequest.omit({ name: true });
const sampleCall = z.object({ workspaceId: z.string(), operation: z.string(), input: jsonObject });
const place: z.ZodType<Place> = z.object({
  screen: z.enum(['approvals', 'assistants', 'sources', 'hours', 'activity', 'settings']),
  workspaceId: z.string().optional(),
  id: z.string().optional(),
});

function check<Value>(field: string, schema: z.ZodType<Value>, value: unknown): Value {
  const { data, error } = schema.safeParse(value);
  if (error) throw invalidField(field, error.issues[0]?.message ?? 'is not valid');
  return data;
}

/** Opens only http and https addresses, since another scheme could start a program or open a file. */
export function openInBrowser(url: unknown): Promise<void> {
  const webAddress = z.url({ protocol: /^https?$/, error: 'must be an http or https address' });
  return shell.openExternal(check('url', webAddress, url));
}

/** Reads the text back, since the system may refuse a write without reporting an error. */
async function copy(text: string): Promise<void> {
  await clipboard.writeText(text);
  const [held, wanted] = [await clipboard.readText(), text].map((each) => each.replaceAll('\r\n', '\n'));
  if (held !== wanted)
    throw new NovaError('service_unavailable', 'The clipboard did not take the text. Try again.');
}

export function requestHandlers(parts: Parts): Handlers {
  const { core, main, prompt, tour, unsaved, launcher, log, savePort } = parts;
  const restart: Core['restart'] = (options) =>
    core.restart(options).catch((error: unknown) => {
      throw new NovaError('service_unavailable', messageOf(error));
    });

  return {
    route(request) {
      const { name, input, workspaceId } = check('request', routeRequest, request);
      return core.asPerson(name, input, workspaceId);
    },
    desktopInfo: () => ({
      platform: process.platform as DesktopInfo['platform'],
      home: homedir(),
      startAtLogin: startsAtLogin(launcher.app),
      bridge: launcher.bridgeToThisNova,
    }),
    async assistantsToQuit(workspace) {
      const workspaceId = check('workspaceId', routeRequest.shape.workspaceId, workspace);
      const { data } = await core.asPerson('assistants.list', {}, workspaceId);
      const answers = await Promise.all(data.map(async (it) => it.installed && wouldUndoEdits(it)));
      return data.filter((_assistant, index) => answers[index]);
    },
    setStartAtLogin: (enabled) => setStartAtLogin(launcher.app, check('enabled', z.boolean(), enabled)),
    async changePort(value) {
      const port = check('port', z.int().min(1).max(65_535), value);
      // A restart cuts off the calls in progress, so it is not begun in vain.
      if (!(await isFree(port)))
        throw invalidField('port', `Port ${port} is in use by another program, or reserved. Choose another.`);
      await restart({ port });
      try {
        savePort(port);
      } catch (cause) {
        const message = `Nova has moved to port ${port}, but could not save that, and will move back at its next start.`;
        throw new NovaError('storage_unavailable', message, {}, { cause });
      }
    },
    async restoreBackup() {
      const { recovery } = await core.asPerson('settings.overview');
      if (!recovery?.backup) throw new NovaError('backup_not_found', 'There is no backup to restore.');
      await restart({ restoreBackup: recovery.backup.file });
    },
    restartApp: () => launcher.relaunch(),
    copyText: (text) => copy(check('text', z.string(), text)),
    async copyDiagnostics() {
      // The log matters most when the gateway cannot answer.
      const overview = await core.asPerson('settings.overview').catch((error: unknown) => log.error(error));
      await copy(diagnostics(overview ?? null, log));
    },
    openExternal: openInBrowser,
    async chooseFolder() {
      if (!main.window) return null;
      const { filePaths } = await dialog.showOpenDialog(main.window, { properties: ['openDirectory'] });
      return filePaths[0] ?? null;
    },
    async exportActivity(request) {
      const { input, workspaceId } = check('request', exportRequest, request);
      const { filename, chunks } = await core.asPerson('activity.export', input, workspaceId);
      if (!main.window) return null;
      const defaultPath = join(app.getPath('downloads'), filename);
      const { canceled, filePath } = await dialog.showSaveDialog(main.window, { defaultPath });
      if (canceled) return null;
      await saveFile(filePath, chunks);
      return filePath;
    },
    openWindow: (where) => main.open(check('place', place, where)),
    async promptContents() {
      const { data: inbox } = await core.asPerson('approvals.inbox');
      const [oldest] = inbox;
      // If it cannot be read, the prompt asks for it again, and shows why.
      const first = oldest && core.asPerson('approvals.get', { id: oldest.id }, oldest.workspaceId);
      return { inbox, first: await first?.catch(() => undefined) };
    },
    dismissPrompt: () => prompt.dismiss(),
    keepPromptOpen: (isKept) => prompt.keepOpen(check('isKept', z.boolean(), isKept)),
    setUnsaved: (isUnsaved, sender) => unsaved.mark(sender, check('isUnsaved', z.boolean(), isUnsaved)),
    callSample: (call) => tour.call(check('call', sampleCall, call)),
    leaveSample: () => tour.leave(),
  };
}
