/** Every error code with its HTTP status. Both are public contract. */
export const errorStatuses = {
  invalid_request_error: 400,
  invalid_arguments: 400,
  unauthorized: 401,
  out_of_credit: 402,
  forbidden_origin: 403,
  connection_paused: 403,
  missing_permission: 403,
  agent_outside_working_hours: 403,
  approval_required: 403,
  approval_denied: 403,
  denied_by_rule: 403,
  route_not_found: 404,
  operation_not_found: 404,
  tool_server_not_found: 404,
  api_not_found: 404,
  workspace_not_found: 404,
  connection_not_found: 404,
  secret_not_found: 404,
  approval_not_found: 404,
  rule_not_found: 404,
  phone_not_found: 404,
  webhook_not_found: 404,
  skill_not_found: 404,
  prompt_not_found: 404,
  resource_not_found: 404,
  activity_not_found: 404,
  job_not_found: 404,
  result_not_found: 404,
  article_not_found: 404,
  assistant_not_found: 404,
  consent_not_found: 404,
  backup_not_found: 404,
  tool_server_disabled: 409,
  skill_required: 409,
  name_conflict: 409,
  secret_in_use: 409,
  webhook_in_use: 409,
  workspace_in_use: 409,
  document_not_processed: 409,
  approval_already_decided: 409,
  approval_closed: 409,
  changed_since: 409,
  undo_unavailable: 409,
  key_file_consent_required: 409,
  assistant_config_error: 409,
  limit_exceeded: 409,
  payload_too_large: 413,
  rate_limited: 429,
  too_many_pending_approvals: 429,
  call_cancelled: 499,
  internal_error: 500,
  service_unavailable: 502,
  upstream_unavailable: 502,
  upstream_auth_required: 502,
  upstream_error: 502,
  secrets_locked: 503,
  upstream_timeout: 504,
  storage_unavailable: 507,
} as const;

export type ErrorCode = keyof typeof errorStatuses;
export type ErrorDetail = Record<string, unknown>;

export interface ErrorBody {
  error: { code: ErrorCode; status: number; message: string; detail: ErrorDetail };
}

/** A failure that is safe to show. Its message says what happened and what to do next. */
export class NovaError extends Error {
  override readonly name: string = 'NovaError';
  readonly code: ErrorCode;
  readonly status: number;
  readonly detail: ErrorDetail;

  constructor(code: ErrorCode, message: string, detail: ErrorDetail = {}, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
    this.status = errorStatuses[code];
    this.detail = detail;
  }

  static fromBody({ error }: ErrorBody): NovaError {
    return new NovaError(error.code, error.message, error.detail);
  }

  toBody(): ErrorBody {
    return { error: { code: this.code, status: this.status, message: this.message, detail: this.detail } };
  }
}

export function invalidField(field: string, problem: string): NovaError {
  return new NovaError('invalid_request_error', `${field}: ${problem}`, { field });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Turns any failure into one that is safe to show. The details of an unexpected one go to the log. */
export type Explain = (failure: unknown) => NovaError;
