import type { Health, SourceOperation } from '../../shared/contract/sources.ts';
import { plainText } from '../../shared/plain-words.ts';
import { credentialArguments } from '../../shared/servers/argument-hints.ts';
import type { Source } from '../data/lists.ts';
import type { Labelled } from '../ui/marks.tsx';

const HIDDEN = '••••';

const healths: Record<Health, Labelled> = {
  off: { label: 'Turned off', tone: 'neutral' },
  incomplete: { label: 'Needs its credentials', tone: 'warn' },
  reading: { label: 'Reading its document', tone: 'accent' },
  unchecked: { label: 'Not checked yet', tone: 'neutral' },
  reachable: { label: 'Reachable', tone: 'accent' },
  working: { label: 'Working', tone: 'good' },
  signed_out: { label: 'Needs sign-in', tone: 'warn' },
  refused: { label: 'Access refused', tone: 'warn' },
  failing: { label: 'Not working', tone: 'danger' },
};

export function canSignIn(source: Source): boolean {
  return source.auth.type === 'oauth' || (source.auth.type === 'none' && source.object === 'tool_server');
}

export function healthOf(source: Source): Labelled {
  return healths[source.health === 'refused' && canSignIn(source) ? 'signed_out' : source.health];
}

/** A refusal is worded for someone elsewhere, and sends them here. */
const FOR_ELSEWHERE = / \(HTTP 40[13]\)| [A-Z][^.]* under Sources in Nova\./g;

export function problemOf({ problem }: Source): string | null {
  return problem && plainText(problem).replaceAll(FOR_ELSEWHERE, '');
}

export function effectOf({ readOnly, destructive }: SourceOperation): Labelled {
  if (readOnly) return { label: 'Reads', tone: 'neutral' };
  return destructive ? { label: 'Can delete', tone: 'danger' } : { label: 'Makes changes', tone: 'accent' };
}

/** The URL or command line, with secrets left out. */
export function addressOf(source: Source): string {
  if (source.object === 'api') return source.baseUrl;
  if (source.transport !== 'stdio') return source.url ?? '';
  const words = source.args.map((arg) => (typeof arg === 'string' ? arg : HIDDEN));
  const credentials = credentialArguments(source.command ?? '', words);
  return [source.command, ...words.map((word, at) => (credentials[at] ? HIDDEN : word))].join(' ');
}
