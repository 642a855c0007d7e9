/** Guesses about the values in a tool server's settings: which are credentials, and which are blanks. */

const CREDENTIAL_NAME =
  /token|secret|passw|passphrase|credential|cookie|authorization|bearer|(api|access|private)key|(^|_)(key|auth|pass|pwd|pat|dsn|sig|signature|headers?)(_|$)/;
/** Names such as `token_file`, which describe a credential but do not hold one. */
const ABOUT_A_CREDENTIAL = /_(file|path|dir|url|uri|endpoint|type|mode|method|name|limit)$/;
const FILE_PATH = /^(~?\/[\w. -]+\/[\w./ -]*\.\w+|\.{1,2}[\\/].*|~[\\/].*|[a-z]:[\\/].*)$/i;
const SWITCH = /^(true|false|yes|no|on|off|none|\d{1,5})$/i;
const KNOWN_TOKEN =
  /(^|[^\w-])(gh[pousr]_|github_pat_|glpat-|xox[a-z]-|sk-|[sr]k_(live|test)_|AKIA|AIza|eyJ|ntn_|nova_)[\w-]{12}/;
const PASSWORD_IN_URL = /:\/\/[^\s/:@]*:[^\s/@]+@/;
/** `NAME=value`, `Name: value` and `"name": "value"` inside a longer text. */
const NAMED_PART = /(?<![\w-])([\w-]{1,100})"?\s{0,3}[=:]\s{0,3}"?([^\s"&;,]+)/g;
const BLANK =
  /^<.*>$|^\{\{?[\w -]+\}\}?$|\$\{[^}]{1,200}\}|^\$[A-Z_]+$|(^|[^a-z])your[_ -]|[_ -]here$|x{4}$|\.\.\.$|^\/path\/to\//i;

function isCredentialName(name: string): boolean {
  const words = name
    .replaceAll(/([a-z])([A-Z])/g, '$1_$2')
    .replaceAll(/\W/g, '_')
    .toLowerCase();
  return CREDENTIAL_NAME.test(words) && !ABOUT_A_CREDENTIAL.test(words);
}

function isNamedCredential(name: string, value: string): boolean {
  return isCredentialName(name) && !SWITCH.test(value) && !FILE_PATH.test(value);
}

function looksRandom(value: string): boolean {
  return /^[\w+=-]{24,}$/.test(value) && (value.match(/\d[a-z]/gi)?.length ?? 0) >= 3;
}

/** `name` is the variable, header or flag that the value belongs to; it may be empty. */
export function looksLikeCredential(name: string, value: string): boolean {
  if (value === '') return false;
  return (
    isNamedCredential(name, value) ||
    KNOWN_TOKEN.test(value) ||
    PASSWORD_IN_URL.test(value) ||
    looksRandom(value) ||
    value
      .replaceAll(/:\/\/[^\s?]*/g, ' ')
      .matchAll(NAMED_PART)
      .some(([, key = '', part = '']) => isNamedCredential(key, part))
  );
}

/** Whether the value is a placeholder to fill in, such as `<YOUR_TOKEN>` or `${input:key}`. */
export function looksLikeBlank(value: string): boolean {
  return BLANK.test(value.trim());
}

export function urlHoldsCredential(url: string): boolean {
  const path = URL.parse(url)?.pathname ?? '';
  return looksLikeCredential('', url) || path.split('/').some((part) => looksLikeCredential('', part));
}
