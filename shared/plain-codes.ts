import type { ErrorCode } from './errors.ts';

const gone = (thing: string): string => `That ${thing} is no longer there.`;

/** The messages of these codes are written for a model or a script, so the person is told this instead. */
const replacing = {
  invalid_arguments: 'The details do not fit what the tool takes, so it was not run.',
  unauthorized: 'The assistant’s token was replaced or deleted. Connect it again.',
  out_of_credit:
    'The assistant has too little credit left today. It returns at midnight, or you can raise it in the assistant’s settings.',
  connection_paused: 'The assistant is paused. Resume it first.',
  missing_permission: 'The assistant is not permitted to do this. You can grant it under Assistants.',
  approval_required: 'It needs your approval, and has not been sent.',
  approval_denied: 'It was denied, so it was not sent.',
  denied_by_rule: 'One of your standing rules denies it, so it was not sent.',
  approval_already_decided: 'This request has been decided already, or is no longer waiting.',
  approval_closed: 'The request was used, withdrawn or left too long, so this call was not sent.',
  too_many_pending_approvals: 'The assistant has too many requests waiting. Decide those first.',
  key_file_consent_required:
    'This computer has no keychain, and Nova has not been allowed to keep the key for secrets in a file.',
  route_not_found: 'Nova does not know that request.',
  operation_not_found: 'There is no such tool here.',
  tool_server_not_found: gone('tool server'),
  api_not_found: gone('API'),
  workspace_not_found: gone('workspace'),
  connection_not_found: gone('connection'),
  approval_not_found: gone('request'),
  rule_not_found: gone('rule'),
  phone_not_found: gone('phone'),
  webhook_not_found: gone('webhook'),
  skill_not_found: 'There is no such skill.',
  prompt_not_found: 'There is no such prompt.',
  resource_not_found: 'The source has no such resource.',
  activity_not_found: 'That call is no longer in the history.',
  job_not_found: gone('job'),
  result_not_found: 'That result is no longer kept.',
  article_not_found: 'The manual has no such page.',
  assistant_not_found: 'Nova does not know that assistant.',
  consent_not_found: 'That sign-in is no longer waiting. Start it again in the assistant.',
} satisfies Partial<Record<ErrorCode, string>>;

/** The messages of the other codes name their cause. These stand in where only the code is known. */
const words: Record<ErrorCode, string> = {
  ...replacing,
  invalid_request_error: 'Nova cannot use what it was given.',
  forbidden_origin: 'Nova answers only programs on this computer.',
  agent_outside_working_hours: 'It was outside the assistant’s working hours.',
  secret_not_found: gone('secret'),
  backup_not_found: 'There is no backup to restore.',
  tool_server_disabled: 'The source is switched off.',
  skill_required: 'The source may be used only by an assistant that has loaded its skill.',
  name_conflict: 'That name is taken.',
  secret_in_use: 'The secret is still in use.',
  webhook_in_use: 'The webhook is still in use.',
  workspace_in_use: 'The workspace cannot be deleted.',
  document_not_processed: 'The API’s document has not been read.',
  assistant_config_error: 'Nova could not edit the assistant’s settings.',
  changed_since: 'The files have changed since, so Nova left them as they are.',
  undo_unavailable: 'Nova has no copy to put back.',
  limit_exceeded: 'It is past one of Nova’s limits.',
  payload_too_large: 'It is too large.',
  rate_limited: 'The assistant made too many calls in a short time.',
  call_cancelled: 'The call was cancelled.',
  internal_error:
    'Something went wrong in Nova. If it happens again, use “Copy diagnostics” in Settings to report it.',
  service_unavailable: 'Nova could not reach what it needed.',
  upstream_unavailable: 'Nova could not reach the source.',
  upstream_auth_required: 'The source wants a sign-in, or another key.',
  upstream_error: 'The source answered with an error.',
  secrets_locked: 'Nova’s secrets are locked.',
  upstream_timeout: 'The source did not answer in time.',
  storage_unavailable: 'Nova cannot save.',
};

export function isReplaced(code: ErrorCode): boolean {
  return Object.hasOwn(replacing, code);
}

/** What to tell the person from an error's code alone. */
export function wordsForCode(code: string): string {
  return Object.hasOwn(words, code) ? words[code as ErrorCode] : words.internal_error;
}
