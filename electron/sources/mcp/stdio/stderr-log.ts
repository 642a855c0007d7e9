import { stripVTControlCharacters } from 'node:util';
import { KiB } from '../../../../shared/limits.ts';

const KEPT_CHARS = 64 * KiB;

/** The end of what a local server wrote to its error output, across its restarts. */
export class StderrLog {
  readonly #mask: (text: string) => string;
  readonly #whole: StderrLog | undefined;
  #text = '';

  constructor(mask: (text: string) => string, whole?: StderrLog) {
    this.#mask = mask;
    this.#whole = whole;
  }

  /** The log of one process, which also writes into this one. */
  forOneRun(): StderrLog {
    return new StderrLog(this.#mask, this);
  }

  append(text: string): void {
    this.#whole?.append(text);
    this.#text += text;
    if (this.#text.length > 2 * KEPT_CHARS) this.#text = this.read();
  }

  /** Masks before it cuts, so that no cut leaves half a secret. */
  read(chars = KEPT_CHARS): string {
    return this.#mask(stripVTControlCharacters(this.#text)).slice(-chars).toWellFormed();
  }
}
