// A preview is made of what each describer says of a call. It is for the person, and no part of it reaches an assistant.
import { maskCredentialsInText } from '../../../shared/calls/credentials-in-calls.ts';
import type { Effect, Preview } from '../../../shared/contract/previews.ts';
import { KiB, SECOND } from '../../../shared/limits.ts';
import { oneLine, shorten } from '../../../shared/text.ts';
import { operationTitle } from '../../../shared/titles.ts';
import { waitAtMost } from '../../platform/wait-at-most.ts';
import type { DescribedCall } from '../call/described-call.ts';
import type { Answered, Describer, Description } from './describer.ts';

const SUBJECT_CHARS = 300;
const MOST_OF_A_WARNING = 20;
const LOOK_UP_MS = 5 * SECOND;
/** Where describers disagree, the first of these counts. */
const WORST_FIRST: Effect[] = ['destroys', 'unknown', 'changes', 'reads'];

export class Previews {
  readonly #describers: Describer[];
  readonly #report: (error: unknown) => void;

  /** The first describer that has a subject gives it. One that fails is reported, and adds nothing. */
  constructor(describers: Describer[], report: (error: unknown) => void) {
    this.#describers = describers;
    this.#report = report;
  }

  describe(call: DescribedCall): Preview {
    return combined(
      call,
      this.#describers.map((describer) => this.#ask(describer, call)),
    );
  }

  /** As `describe` would give it, for less work. */
  subjectOf(call: DescribedCall, { mayQuoteResults }: { mayQuoteResults: boolean }): string {
    const describers = this.#describers
      .values()
      .filter(({ quotesResults }) => mayQuoteResults || !quotesResults);
    return firstSubject(
      call,
      describers.map((describer) => this.#ask(describer, call)),
    );
  }

  /** The preview with what can be read on this computer. Undefined, at once, if there is nothing to read. */
  lookUp(call: DescribedCall): Promise<Preview> | undefined {
    const readings = this.#describers.map((describer) => describer.lookUp?.(call)?.catch(() => undefined));
    if (readings.every((reading) => reading === undefined)) return undefined;
    const descriptions = this.#describers.map(
      async (describer, at) => (await waitAtMost(LOOK_UP_MS, readings[at])) ?? this.#ask(describer, call),
    );
    return Promise.all(descriptions).then((all) => combined(call, all));
  }

  *learn(call: DescribedCall, answered: Answered): Generator<void> {
    for (const describer of this.#describers) yield* describer.learn?.(call, answered) ?? [];
  }

  #ask(describer: Describer, call: DescribedCall): Description {
    try {
      return describer.describe(call);
    } catch (error) {
      this.#report(error);
      return {};
    }
  }
}

export function worstEffect(effects: (Effect | null | undefined)[]): Effect | null {
  return WORST_FIRST.find((worst) => effects.includes(worst)) ?? null;
}

export function blankPreview(subject: string): Preview {
  return { subject, labels: [], changes: [], warnings: [], effect: null, code: [], keepsCopy: false };
}

/** One line, with no credential in it. */
function asSubject(text: string): string {
  return shorten(oneLine(maskCredentialsInText(text.slice(0, 8 * KiB))), SUBJECT_CHARS).toWellFormed();
}

function firstSubject({ operation }: DescribedCall, descriptions: Iterable<Description>): string {
  for (const { subject } of descriptions) if (subject?.trim()) return asSubject(subject);
  return asSubject(operationTitle(operation));
}

function combined(call: DescribedCall, descriptions: Description[]): Preview {
  const warnings = Map.groupBy(
    descriptions.flatMap((it) => it.warnings ?? []),
    ({ code }) => code,
  );
  return {
    subject: firstSubject(call, descriptions),
    labels: descriptions.flatMap(({ labels }) => labels ?? []),
    changes: descriptions.flatMap(({ changes }) => changes ?? []),
    warnings: [...warnings.values()].flatMap((same) => same.slice(0, MOST_OF_A_WARNING)),
    effect: worstEffect(descriptions.map(({ effect }) => effect)),
    code: [...new Set(descriptions.flatMap(({ code }) => code ?? []))],
    keepsCopy: descriptions.some(({ keepsCopy }) => keepsCopy),
  };
}
