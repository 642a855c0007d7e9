// The e-mail addresses and web hosts that a call goes to, and those that a text mentions.
import { snakeCase } from '../text.ts';
import { isCodeName, isText, type ArgumentValue, type TextValue } from './argument-values.ts';

export interface Recipient {
  /** In lower case. Only an e-mail address has an `@`. */
  address: string;
  argument: TextValue;
}

/** It ends in letters that are no picture's, unlike `react@18.2.0` and `logo@2x.png`. */
const EMAIL =
  /(?<![\p{L}\d._%+'-])[\p{L}\d._%+'-]{1,64}@(?:[\p{L}\d-]{1,63}\.){1,8}(?!(?:png|jpe?g|gif|svg|webp)\b)\p{L}[\p{L}\d-]{1,62}/gu;
const WEB_ADDRESS = /\b(?:https?|wss?|s?ftp):\/\/[^\s"'<>`)|;,]{1,2000}/gi;
/** An address in prose or in a file's text is only mentioned. */
const PROSE =
  /(^|_)(content|contents|text|body|message|description|html|markdown|note|notes|comment|string|str)$/;
const ADDRESS_NAME =
  /(^|_)(to|cc|bcc|recipients?|e?mails?|address(es)?|attendees?|invitees?|urls?|uri|link|endpoint)$/;
const HOST_NAME = /(^|_)(urls?|host|hostname|domain)$/;
const NOT_A_RECIPIENT = /^(from|sender)(_|$)|^(in_reply_to|references|message_id)$/;
const BARE_HOST = /^[\p{L}\d-]+(\.[\p{L}\d-]+)+(:\d+)?([/?]\S*)?$/u;
const LONGEST_LIST = 20_000;

/** Whether an argument of this name says where a call goes. */
export function isAddressName(name: string): boolean {
  return ADDRESS_NAME.test(snakeCase(name));
}

function hostOf(url: string): string[] {
  const host = URL.parse(url)?.hostname.replace(/\.$/, '');
  return host ? [host] : [];
}

export function addressesIn(text: string): string[] {
  const urls = text.includes('://') ? (text.match(WEB_ADDRESS) ?? []) : [];
  const rest = urls.length > 0 ? text.replaceAll(WEB_ADDRESS, ' ') : text;
  const emails = rest.includes('@') ? (rest.match(EMAIL) ?? []) : [];
  return [...new Set([...emails.map((email) => email.toLowerCase()), ...urls.flatMap(hostOf)])];
}

function addressesOf({ name, value }: TextValue): string[] {
  const key = snakeCase(name);
  const text = value.trim();
  if (text.length > LONGEST_LIST || NOT_A_RECIPIENT.test(key)) return [];
  if (HOST_NAME.test(key) && BARE_HOST.test(text)) return hostOf(`https://${text}`);
  const isAlone = !/\s/.test(text);
  // The whole value is parsed, since `https://a.example;@b.example` leads to the second host.
  if (isAlone && /^https?:\/\//i.test(text) && !text.includes(',http'))
    return PROSE.test(key) ? [] : hostOf(text);
  if (ADDRESS_NAME.test(key) || isCodeName(name)) return addressesIn(text);
  // Under any other name, the value must be nothing but addresses.
  const isList = text.split(/[,;]/).every((part) => /^([^<>@]*<[^\s<>/]+>|[^\s\\/]*)$/.test(part.trim()));
  return isList && !PROSE.test(key) ? addressesIn(text) : [];
}

export function recipientsIn(values: ArgumentValue[]): Recipient[] {
  return values
    .filter(isText)
    .flatMap((argument) => addressesOf(argument).map((address) => ({ address, argument })));
}
