import { ipcMain, type BrowserWindow, type IpcMainInvokeEvent, type WebContents } from 'electron';
import {
  REQUEST_CHANNEL,
  type IpcEvents,
  type IpcReply,
  type IpcRequests,
} from '../../shared/contract/ipc.ts';
import type { RouteName } from '../../shared/contract/routes.ts';
import { messageOf, NovaError } from '../../shared/errors.ts';
import type { AppLog } from './app-log.ts';
import { PAGES } from './pages.ts';

/** Arguments come from a page, so each handler checks its own. */
export type Handlers = {
  [Channel in keyof IpcRequests]: (
    argument: unknown,
    sender: WebContents,
  ) => ReturnType<IpcRequests[Channel]> | Promise<ReturnType<IpcRequests[Channel]>>;
};

export interface Windows {
  main: { window: BrowserWindow | undefined };
  prompt: { window: BrowserWindow | undefined };
}

/** The prompt shows text that an assistant chose, so it may only read and decide approvals, and try a rule on the log. */
const promptChannels = new Set<unknown>([
  'openWindow',
  'promptContents',
  'dismissPrompt',
  'keepPromptOpen',
  'setUnsaved',
] satisfies (keyof IpcRequests)[]);
const promptRoutes = new Set<unknown>([
  'approvals.inbox',
  'approvals.get',
  'approvals.inputSchema',
  'approvals.approve',
  'approvals.approveAndAccept',
  'approvals.keepEdits',
  'approvals.previewChanged',
  'approvals.deny',
  'approvals.decide',
  'approvals.calls',
  'operations.changes',
  'rules.dryRun',
] satisfies RouteName[]);

function isAllowed(event: IpcMainInvokeEvent, windows: Windows, channel: string, argument: unknown): boolean {
  const { sender, senderFrame } = event;
  if (senderFrame !== sender.mainFrame || !senderFrame.url.startsWith(PAGES)) return false;
  if (sender === windows.main.window?.webContents) return true;
  if (sender !== windows.prompt.window?.webContents) return false;
  return channel === 'route'
    ? promptRoutes.has((argument as { name?: unknown } | undefined)?.name)
    : promptChannels.has(channel);
}

/** Answers every request from a window, after checking that this window may make it. */
export function answerRequests(windows: Windows, handlers: Handlers, log: AppLog): void {
  ipcMain.handle(
    REQUEST_CHANNEL,
    async (event, channel: keyof IpcRequests, argument: unknown): Promise<IpcReply<unknown>> => {
      try {
        if (!Object.hasOwn(handlers, channel) || !isAllowed(event, windows, channel, argument)) {
          throw new NovaError('missing_permission', 'This window may not make that request.');
        }
        return { value: await handlers[channel](argument, event.sender) };
      } catch (error) {
        if (error instanceof NovaError) return error.toBody();
        log.error(error);
        return new NovaError('internal_error', messageOf(error)).toBody();
      }
    },
  );
}

export function send<Channel extends keyof IpcEvents>(
  window: BrowserWindow | undefined,
  channel: Channel,
  payload: IpcEvents[Channel],
): void {
  window?.webContents.send(channel, payload);
}
