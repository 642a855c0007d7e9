export type StartFailure = 'port_taken' | 'data_dir_in_use' | 'newer_database' | 'bad_setting' | 'storage';

/** Why Nova cannot start, in words that are ready to show. */
export class StartError extends Error {
  override readonly name: string = 'StartError';
  readonly reason: StartFailure;

  constructor(reason: StartFailure, message: string, options?: ErrorOptions) {
    super(message, options);
    this.reason = reason;
  }
}
