// Credentials that Nova does not hold, in a call's arguments or its result. Ids are random text too, so only a known
// form or a telling name counts here. A source's settings are judged more eagerly, in `servers/credential-hints.ts`.
import { isJsonObject, MASK, type JsonObject } from '../json.ts';
import { isCredentialName, TOKEN_PREFIX } from '../servers/credential-hints.ts';
import { snakeCase } from '../text.ts';

const SECRET_WORDS =
  '(?:token|secret|passw(?:or)?d|passphrase|passcode|pwd|(?:api|access|private|secret|auth|license)[_ -]?key)';
const SECRET_NAME = new RegExp(`${SECRET_WORDS}s?$|(^|_)(authorization|credentials?|cookie|pass|pin|jwt)$`);
/** Tokens that only mark a place in a list, or tell requests apart. */
const HARMLESS_TOKEN =
  /(page|paging|pagination|next|prev|previous|sync|continuation|cursor|resume|idempotency|request|progress)_?token$/;
/** In a form or a list of variables, these keys say what the value beside them is. */
const NAMING_KEYS = ['name', 'key', 'label', 'element', 'field'];

/** JSON in base64 begins like a JSON Web Token, but has no further parts. */
const CURSOR = 'eyJ[\\w-]{0,4096}(?![\\w.-])';
/** The first group of each is what stands before the credential. */
const IN_TEXT = [
  /()-----BEGIN [A-Z ]{0,30}PRIVATE KEY[^]*?(?:-----END [A-Z ]{0,30}PRIVATE KEY-----|$)/g,
  new RegExp(
    `()(?<![\\w-])(?!${CURSOR})(?:${TOKEN_PREFIX})(?=[\\w-]{0,200}[A-Z\\d])[\\w-]{12,}(?:\\.[\\w-]{8,})*`,
    'g',
  ),
  /(:\/\/[^\s/:@"]{0,200}:)(?!\d{1,5}[/?]|\$)[^\s"/]{1,500}(?=@)/g,
  /(\bauthorization: ?(?:basic|token) )[\w.~+/=-]{8,}/gi,
  /(\s(?:-u|--user)[ =]["']?[^\s:]{1,100}:)(?!\d+\s|\$)[^\s"']{4,500}/g,
  /(\s--(?:password|token|api-key|secret) ["']?)(?![$-])[^\s"']{4,500}/g,
  /(\b(?:user|role|login) [^;]{1,200}?\b(?:password|identified by) ')[^']{1,500}/gi,
  /(\bbearer )(?=[\w.~+/=-]{0,200}\d)[\w.~+/=-]{16,}/gi,
];
const ASSIGNED = new RegExp(
  `(${SECRET_WORDS}\\\\?["']?[ \\t]{0,3}[=:][ \\t]{0,3})(?:(\\\\?["'])([^"'\\\\\\n]{4,4096})|([^\\s"'\\\\&;,]{6,4096}))`,
  'gi',
);
/** `process.env.KEY`, `${KEY}`, `<your key>` and `read()` are code or blanks. */
const NOT_A_VALUE = /^[$<{%[]|^[a-z_]+(\.\w+)+$|\(|^\*+$/i;
const SWITCH = /^(true|false|yes|no|on|off|none|null|required|optional|include|omit)$/i;

function isSecretName(name: string): boolean {
  const key = snakeCase(name);
  return SECRET_NAME.test(key) && isCredentialName(name) && !HARMLESS_TOKEN.test(key);
}

/** Whether a value is a credential because of what it is called. */
export function isNamedSecret(name: string, value: unknown, holder: JsonObject): boolean {
  if (typeof value === 'number')
    return value >= 1000 && /(^|_)(pin|passcode|password)$/.test(snakeCase(name));
  if (typeof value !== 'string' || value.length < 4 || value === MASK || SWITCH.test(value)) return false;
  // A `token` may be a currency, and a `pass` or a `pin` many things.
  if (/(token|pass|pin)$/i.test(name) && /^[a-z]{1,11}$/i.test(value)) return false;
  if (name !== 'value' && name !== 'text') return isSecretName(name);
  return NAMING_KEYS.some((key) => {
    const said = holder[key];
    return typeof said === 'string' && isSecretName(said.replace(/ (field|input|box|textbox)$/i, ''));
  });
}

function maskAssigned(text: string): string {
  return text.replaceAll(
    ASSIGNED,
    (whole, lead: string, quote = '', quoted: string | undefined, bare = '', at: number) => {
      const value = quoted ?? String(bare);
      const name = /[\w-]*$/.exec(text.slice(Math.max(at - 20, 0), at))?.[0] + lead.replace(/\W+$/, '');
      // Without quotes, a plain word is more likely prose or a type than a password, and a number of tokens is a count.
      const isWord =
        quoted === undefined &&
        (/^[a-z]+\W?$/i.test(value) || (/token$/i.test(name) && /^\d+\W?$/.test(value)));
      const isHarmless = isWord || NOT_A_VALUE.test(value) || SWITCH.test(value) || !isSecretName(name);
      return isHarmless ? whole : `${lead}${String(quote)}${MASK}`;
    },
  );
}

export function maskCredentialsInText(text: string): string {
  if (text.length < 10) return text;
  return maskAssigned(IN_TEXT.reduce((masked, form) => masked.replace(form, `$1${MASK}`), text));
}

/** A JSON value with its credentials masked. A part that holds none is shared, not copied. */
export function maskCredentials<Value>(value: Value, name = '', holder: JsonObject = {}): Value {
  if (isNamedSecret(name, value, holder)) return MASK as Value;
  if (typeof value === 'string') return maskCredentialsInText(value) as Value;
  if (Array.isArray(value)) {
    const items = value.map((item: unknown) => maskCredentials(item, name, holder));
    return items.every((item, at) => item === value[at]) ? value : (items as Value);
  }
  if (!isJsonObject(value) || JSON.isRawJSON(value)) return value;
  const entries = Object.entries(value).map(
    ([key, member]) => [key, maskCredentials(member, key, value)] as const,
  );
  return entries.every(([key, member]) => member === value[key])
    ? value
    : (Object.fromEntries(entries) as Value);
}
