// The globs and the rule that Nova itself offers. A sentence names these in words, and not by their text.
import type { Condition, RuleBody } from '../contract/rules.ts';
import { EVERY } from './every.ts';

const KEY_FILES = '*.{pem,key,p12,pfx,ppk,jks,keystore,kdbx},id_{rsa,dsa,ecdsa,ed25519}*';
const LOGIN_FILES = '.env,.env.*,*.env,.envrc,.netrc,.npmrc,.pypirc,.pgpass,.git-credentials';

const NAMED_SECRETS = '{credentials,secrets}.{json,yaml,yml,toml}';

export const GLOBS = {
  keys: `**/{${KEY_FILES},*.env,credentials,${NAMED_SECRETS}}`,
  hidden: '**/{.*,.*/**}',
  secrets: `**/{${LOGIN_FILES},${KEY_FILES},${NAMED_SECRETS},.{ssh,aws,gnupg,kube},.{ssh,aws,gnupg,kube}/**}`,
  examples: '**/{.env.{example,sample,template},id_*.pub}',
  addresses: '*@*',
  anything: '**',
};

export function anyMatching(value: string): Condition {
  return { argument: EVERY, test: 'matches', value };
}

/** A glob that fits just this text. */
export function escapeGlob(text: string): string {
  return text.replaceAll(/[*?[\]{},\\]/g, '\\$&');
}

export const NEVER_TOUCH_SECRETS: RuleBody = {
  effect: 'deny',
  connectionId: null,
  operationIds: [EVERY],
  conditions: [anyMatching(GLOBS.secrets)],
  except: [anyMatching(GLOBS.examples)],
  expiresAt: null,
};
