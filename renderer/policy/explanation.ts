import type { ActivityRow } from '../../shared/contract/activity.ts';
import { NovaError, type ErrorCode, type ErrorDetail } from '../../shared/errors.ts';
import { wordsForCode } from '../../shared/plain-codes.ts';
import { inPlainWords } from '../../shared/plain-words.ts';

/** The log keeps an error's message but not its detail, so the parts that matter are read back from the message. */
function detailIn(message: string): ErrorDetail {
  const [, reason] =
    /^The person.*? denied this call, saying: "(.*)"\. It was not sent\./s.exec(message) ?? [];
  const [, path = '', problem] =
    /^The arguments do not fit the schema \((?:(\/\S*) )?(.*)\), so/s.exec(message) ?? [];
  return {
    reason,
    may_have_run: message.startsWith('The call had begun'),
    ...(problem && { problems: [{ path, message: problem }] }),
  };
}

/** Why a call was refused or failed. The log holds what the assistant was told, which is written for a model. */
export function explanationOf({
  errorCode,
  result,
}: Pick<ActivityRow, 'errorCode' | 'result'>): string | null {
  if (errorCode === null) return null;
  if (result === null) return wordsForCode(errorCode);
  // What became of a request after its assistant stopped waiting is written for the person already.
  if (result.startsWith('This call needed approval')) return result;
  return inPlainWords(new NovaError(errorCode as ErrorCode, result, detailIn(result)));
}
