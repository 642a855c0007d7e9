import type { ErrorBody } from '../errors.ts';
import type { JsonObject } from '../json.ts';
import type { Approval, ApprovalOutline } from './approvals.ts';
import type { Assistant } from './assistants.ts';
import type { Place } from './events.ts';
import type { InputOf, OutputOf, ResourceName, RouteName } from './routes.ts';

export interface DesktopInfo {
  platform: 'darwin' | 'win32' | 'linux';
  home: string;
  startAtLogin: boolean;
  /** How a stdio-only assistant starts the bridge; its token goes in `NOVA_TOKEN`. */
  bridge: { command: string; args: string[]; env: Record<string, string> };
}

export interface SampleCall {
  workspaceId: string;
  operation: string;
  input: JsonObject;
}

export const REQUEST_CHANNEL = 'request';

/** Every request that a window can make of the main process. */
export interface IpcRequests {
  /** Runs a route of the table as the person, in the given workspace (null is the first). */
  route(request: { name: RouteName; workspaceId: string | null; input: unknown }): unknown;
  desktopInfo(): DesktopInfo;
  /** The assistants that are running, and would write over an edit of their config. */
  assistantsToQuit(workspaceId: string | null): Assistant[];
  setStartAtLogin(enabled: boolean): void;
  /** Moves the gateway to this port and saves it. Fails, changing nothing, if the port is taken. */
  changePort(port: number): void;
  /** Restarts the gateway from the backup that the overview offers. The window stays open. */
  restoreBackup(): void;
  /** Quits and starts again. Once the keychain has refused, Chromium does not ask it again until a restart. */
  restartApp(): void;
  /** Fails unless the clipboard holds the text afterwards. */
  copyText(text: string): void;
  /** Copies versions, Nova's state and the end of its log, with secrets masked. Fails as `copyText` does. */
  copyDiagnostics(): void;
  /** Opens an http(s) address in the system browser. */
  openExternal(url: string): void;
  chooseFolder(): string | null;
  /** Asks where to save, and answers with the file's path, or null if cancelled. */
  exportActivity(request: { workspaceId: string; input: InputOf<'activity.export'> }): string | null;
  openWindow(place: Place): void;
  /** What waits, and the first request in full, so that the prompt can open complete. */
  promptContents(): { inbox: ApprovalOutline[]; first?: Approval | undefined };
  /** Hides the prompt. Its requests stay pending. */
  dismissPrompt(): void;
  /** Keeps the prompt from closing when nothing is left waiting, so that it can show how a run went. */
  keepPromptOpen(isKept: boolean): void;
  /** Says whether this window holds something that closing it would lose. */
  setUnsaved(isUnsaved: boolean): void;
  /** Adds the sample if need be, and calls it through the gate as an assistant would. */
  callSample(call: SampleCall): OutputOf<'connections.tryCall'>;
  /** Withdraws a call to the sample that is still waiting. */
  leaveSample(): void;
}

/** Every message that the main process sends to a window. */
export interface IpcEvents {
  changed: ResourceName[];
  navigate: Place;
}

export type IpcReply<Value> = { value: Value } | ErrorBody;

/** `window.nova`, the only thing that the preload script exposes. */
export interface NovaBridge {
  request<Channel extends keyof IpcRequests>(
    channel: Channel,
    ...args: Parameters<IpcRequests[Channel]>
  ): Promise<IpcReply<ReturnType<IpcRequests[Channel]>>>;
  on<Channel extends keyof IpcEvents>(
    channel: Channel,
    listener: (payload: IpcEvents[Channel]) => void,
  ): () => void;
}
