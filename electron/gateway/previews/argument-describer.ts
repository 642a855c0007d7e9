import { isCodeName, isText, withCount, type ArgumentValue } from '../../../shared/calls/argument-values.ts';
import { snakeCase } from '../../../shared/text.ts';
import type { Warning } from '../../../shared/contract/previews.ts';
import { isNamedSecret, maskCredentialsInText } from '../../../shared/calls/credentials-in-calls.ts';
import { MASK } from '../../../shared/json.ts';
import { humanize } from '../../../shared/titles.ts';
import type { DescribedCall } from '../call/described-call.ts';
import { callIdsOf, foremostOf } from '../records/call-ids.ts';
import { idNameOf } from '../records/nouns.ts';
import type { Describer } from './describer.ts';

const TELLING_NAME = /(^|_)(title|subject|name|summary|query|q|search|pattern|command|uri|message)$/;

function credentialWarning({ pointer, name, value, holder }: ArgumentValue): Warning[] {
  const warning = (said: string): Warning[] => [{ code: 'holds_credential', argument: pointer, text: said }];
  const field = `“${humanize(name.slice(0, 60))}”`;
  const text = String(value);
  if (text.includes(MASK)) return warning(`${field} holds one of the secrets that you keep in Nova.`);
  const isCredential = isNamedSecret(name, value, holder) || maskCredentialsInText(text) !== text;
  return isCredential ? warning(`${field} holds what looks like a key, a token or a password.`) : [];
}

/** The ids that a call acts on, or else its most telling text. */
function subjectOf(call: DescribedCall): string | undefined {
  const { operation, values } = call;
  const shown = values
    .slice(0, 50)
    .filter(
      ({ name, value, holder }) =>
        typeof value !== 'boolean' && value !== '' && !isNamedSecret(name, value, holder),
    );
  const inPath = shown.filter(({ pointer }) => operation.pathParams.includes(pointer.slice(1)));
  const foremost = shown.some(({ name }) => idNameOf(name))
    ? foremostOf(callIdsOf(call), () => false)?.pointer
    : undefined;
  const ids = inPath.length > 0 ? inPath : shown.filter(({ pointer }) => pointer === foremost);
  const telling = shown.find(({ name }) => TELLING_NAME.test(snakeCase(name)));
  const chosen = [...new Set([...ids, telling ?? []].flat())];
  const counted = (argument: ArgumentValue): string => withCount(String(argument.value), argument, values);
  if (chosen.length > 0) return chosen.map(counted).join(' · ');
  const first = shown.find(isText) ?? shown[0];
  return first && (isText(first) ? counted(first) : `${humanize(first.name)}: ${first.value}`);
}

/** What any call's arguments say by themselves. It comes last, so its subject is used only where there is no better. */
export const argumentDescriber: Describer = {
  describe: (call) => ({
    subject: subjectOf(call),
    warnings: call.values.flatMap(credentialWarning),
    code: call.values
      .filter(({ name, value }) => typeof value === 'string' && isCodeName(name))
      .map(({ pointer }) => pointer),
  }),
};
