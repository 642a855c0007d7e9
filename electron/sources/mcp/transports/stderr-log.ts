import { stripVTControlCharacters } from 'node:util';
import { KiB } from '../../../../shared/limits.ts';

const KEPT_CHARS = 64 * KiB;

/** The end of what a local server wrote to its error output, across its restarts. */
export class StderrLog {
  readonly #mask: (text: string) => string;
  readonly #parent: StderrLog | undefined;
  #text = '';

  constructor(mask: (text: string) => string, parent?: StderrLog) {
    this.#mask = mask;
    this.#parent = parent;
  }

  /** Returns a log for one run of the process. Its text is also appended to this log. */
  forOneRun(): StderrLog {
    return new StderrLog(this.#mask, this);
  }

  append(text: string): void {
    this.#parent?.append(text);
    this.#text += text;
    if (this.#text.length > 2 * KEPT_CHARS) this.#text = this.read();
  }

  /** Masks before truncating, because part of a secret would not be recognised. */
  read(chars = KEPT_CHARS): string {
    return this.#mask(stripVTControlCharacters(this.#text)).slice(-chars).toWellFormed();
  }
}
