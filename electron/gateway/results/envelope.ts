const TAG = 'untrusted-data';

/** Characters that a model would ignore inside a tag: spaces, slashes and invisible characters. */
const FILLER = String.raw`[\s/\\\u00ad\u200b-\u200f\u202a-\u202e\u2060-\u2069]*`;
const TAG_LOOKALIKE =
  'untrusted'.split('').join(FILLER) + String.raw`[^a-z<&]{0,4}` + 'data'.split('').join(FILLER);
/** A bracket that would start the tag, or an entity that an earlier escape could have left there. */
const TAG_START = new RegExp(String.raw`(?:[<\uff1c\ufe64]|&[\w#;]*;)(?=${FILLER}${TAG_LOOKALIKE})`, 'gi');

/** Marks text as data from a source. The text cannot close the envelope or open another. */
export function envelop(sourceName: string, text: string): string {
  const source = sourceName.replace(/[<>&"]/g, entityOf);
  return `<${TAG} source="${source}">\n${escapeTags(text)}\n</${TAG}>`;
}

/** Escapes the first character of anything that resembles the envelope's tags. The escaping is reversible. */
export function escapeTags(text: string): string {
  return text.replace(TAG_START, (start) => entityOf(start.charAt(0)) + start.slice(1));
}

function entityOf(character: string): string {
  if (character === '<') return '&lt;';
  return character === '&' ? '&amp;' : `&#${character.charCodeAt(0)};`;
}
