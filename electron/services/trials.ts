/** "Try it": the person calls a tool through the gate, under an assistant's terms or under the source's alone. */

import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/server';
import { OWN_CONNECTIONS } from '../../shared/contract/activity.ts';
import type { AskReason } from '../../shared/contract/approvals.ts';
import { connectionSettings } from '../../shared/contract/connections.ts';
import type { OutputOf } from '../../shared/contract/routes.ts';
import type { JsonObject } from '../../shared/json.ts';
import { KiB, lifetimes, MiB } from '../../shared/limits.ts';
import { EVERY_SOURCE } from '../../shared/permissions.ts';
import { shorten } from '../../shared/text.ts';
import type { AssistantCaller } from '../gateway/call/call.ts';
import type { Sessions } from '../gateway/connections/sessions.ts';
import type { Gate } from '../gateway/gate/gate.ts';
import { allBlocks, textOf } from '../gateway/results/content.ts';
import type { ConnectionRecord } from '../store/record-types.ts';
import type { Store } from '../store/store.ts';
import { owned, type Actor } from './service.ts';

const SHOWN = { blocks: 50, chars: 256 * KiB, imageChars: 8 * MiB };

export interface TrialNeeds {
  store: Store;
  sessions: Sessions;
  gate: Gate;
}

interface TrialRequest {
  id: string;
  arguments: JsonObject;
  connectionId?: string | undefined;
  yesTo?: AskReason | undefined;
}

type TrialCaller = Omit<AssistantCaller, 'signal'>;

export async function tryOperation(
  needs: TrialNeeds,
  { id: name, arguments: args, connectionId, yesTo }: TrialRequest,
  actor: Actor,
): Promise<OutputOf<'operations.try'>> {
  const { signal = new AbortController().signal } = actor;
  const who =
    connectionId === undefined ? asPerson(needs, actor, yesTo) : asAssistant(needs, actor, connectionId);
  const { done, handle } = needs.gate.run(
    { caller: { ...who, signal }, name, arguments: args },
    () => undefined,
  );
  try {
    return forReading((await done).result);
  } finally {
    handle.reportDelivery(true);
  }
}

/** It waits for as long as its request is open, since nobody would come back for a later yes. */
function asAssistant({ store }: TrialNeeds, actor: Actor, connectionId: string): TrialCaller {
  const { tokenVersion } = owned(store.connections, 'connection', connectionId, actor);
  const connection = (): ConnectionRecord | undefined => {
    const stored = store.connections.get(connectionId);
    return (
      stored && { ...stored, name: `Try it, as ${stored.name}`, approvalWaitMs: lifetimes.pendingApproval }
    );
  };
  return { connectionId, tokenVersion, trial: { connection } };
}

/** The connection is never stored, and no token leads to it. */
function asPerson({ store, sessions }: TrialNeeds, actor: Actor, yesTo: AskReason | undefined): TrialCaller {
  const { workspaceId } = actor;
  const connection: ConnectionRecord = {
    ...connectionSettings.parse({ name: 'Try it' }),
    id: OWN_CONNECTIONS.person,
    workspaceId,
    grants: [`${EVERY_SOURCE}:read`, `${EVERY_SOURCE}:write`],
    tokenHash: '',
    tokenVersion: 0,
    hoursExtendedFrom: null,
    hoursExtendedUntil: null,
    oauthClientId: null,
    createdAt: 0,
  };
  const caller = {
    connectionId: connection.id,
    tokenVersion: connection.tokenVersion,
    trial: { connection: () => connection, answer: { yesTo, by: actor.name } },
  };
  // Skills are instructions for a model, so the person need not load one.
  for (const { id } of store.skills.in(workspaceId)) sessions.of(caller).skills.add(id);
  return caller;
}

/** As much of a result as the window can draw, as text and images. */
function forReading(result: CallToolResult): OutputOf<'operations.try'> {
  const blocks = allBlocks(result);
  const left = { ...SHOWN };
  let shortened = blocks.length > SHOWN.blocks;
  const content = blocks.slice(0, SHOWN.blocks).flatMap((block): JsonObject[] => {
    if (block.type === 'image' && block.data.length <= left.imageChars) {
      left.imageChars -= block.data.length;
      return [{ type: 'image', data: block.data, mimeType: block.mimeType }];
    }
    const whole = textOf(block) ?? describeFile(block);
    const text = left.chars > 0 ? shorten(whole, left.chars) : '';
    left.chars -= text.length;
    shortened ||= text !== whole;
    return text ? [{ type: 'text', text }] : [];
  });
  return { content, isError: result.isError, shortened };
}

function describeFile(block: ContentBlock): string {
  const file = block.type === 'resource' ? block.resource : block;
  const type = 'mimeType' in file && file.mimeType ? ` (${file.mimeType})` : '';
  return `A file${type}, which Nova cannot show here.`;
}
