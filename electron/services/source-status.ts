/** A source's one status. REST, the tray and every screen show what `statusOf` says. */

import type { Health, SourceStatus } from '../../shared/contract/sources.ts';
import type { SourceHealth } from '../gateway/upstreams/source-health.ts';
import { kindOf } from '../sources/kinds/kinds.ts';
import type { SignIns } from '../sources/oauth/sign-ins.ts';
import type { SourceRecord } from '../sources/types.ts';
import type { Store } from '../store/store.ts';
import type { Vault } from '../vault/vault.ts';
import { missingFrom } from './source-copies.ts';
import { secretsOf } from './source-rules.ts';

export interface StatusNeeds {
  store: Store;
  vault: Vault;
  health: SourceHealth;
  signIns: SignIns;
}

interface Status {
  health: Health;
  problem: string | null;
}

/** The first line that applies decides. */
export function statusOf(needs: StatusNeeds, source: SourceRecord): Status {
  const { store, health } = needs;
  if (health.isBeingRead(source.id)) return { health: 'reading', problem: null };
  if (!source.enabled)
    return { health: missingFrom(store, source).length > 0 ? 'incomplete' : 'off', problem: null };
  const locked = lockedPart(needs, source);
  if (locked) return { health: 'failing', problem: `${locked} is locked.` };
  const finding = health.current(source);
  if (finding && needsAttention(finding.health)) return finding;
  if (source.auth.type === 'oauth' && !isSignedIn(needs, source))
    return { health: 'signed_out', problem: 'You have not signed in to it.' };
  return finding ?? { health: 'unchecked', problem: null };
}

export function needsAttention(health: Health): boolean {
  return health === 'failing' || health === 'refused' || health === 'signed_out';
}

export function isSignedIn({ signIns }: StatusNeeds, source: SourceRecord): boolean {
  try {
    return source.auth.type === 'oauth' && signIns.hasTokens(source);
  } catch {
    // One is stored, and is locked or damaged. That is reported elsewhere, and must not fail a list of sources.
    return true;
  }
}

function lockedPart({ store, vault }: StatusNeeds, source: SourceRecord): string | undefined {
  const signIn = store.signIns.get(source.id);
  if (signIn && vault.isLocked(signIn)) return 'Its sign-in';
  const secret = secretsOf(source)
    .map(([, id]) => store.secrets.get(id))
    .find((it) => it && vault.isLocked(it));
  return secret && `Its secret "${secret.name}"`;
}

const COARSE: Record<Health, SourceStatus> = {
  off: 'disabled',
  incomplete: 'disabled',
  reading: 'processing',
  unchecked: 'unknown',
  reachable: 'ready',
  working: 'ready',
  signed_out: 'auth_required',
  refused: 'auth_required',
  failing: 'unavailable',
};

/**
 * The `status` field. Scripts wait for `ready` before a first call, and before they sign in to an API. So a listed
 * source that Nova cannot check without those is `ready`: an API, or a server that starts only in a project.
 */
export function coarseStatus(
  source: SourceRecord,
  { health, problem }: Status,
  isListed: boolean,
): SourceStatus {
  const cannotBeChecked = kindOf(source).isLiveServer
    ? health === 'unchecked' && problem !== null
    : health === 'unchecked' || health === 'signed_out';
  return cannotBeChecked && isListed ? 'ready' : COARSE[health];
}
