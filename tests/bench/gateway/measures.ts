export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)]!;
}

export async function millisecondsOf(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function medianOf(count: number, measure: () => Promise<number>): Promise<number> {
  const figures: number[] = [];
  while (figures.length < count) figures.push(await measure());
  return median(figures);
}

export function medianMilliseconds(count: number, work: () => Promise<unknown>): Promise<number> {
  return medianOf(count, () => millisecondsOf(work));
}

export async function perSecond(
  count: number,
  atOnce: number,
  work: () => Promise<unknown>,
): Promise<number> {
  let left = count;
  const worker = async () => {
    while (left-- > 0) await work();
  };
  return (1000 * count) / (await millisecondsOf(() => Promise.all(Array.from({ length: atOnce }, worker))));
}

/** Each contestant takes a turn in every round, so that a busy moment costs them all. Gives each one's median. */
export async function interleaved(rounds: number, contestants: Record<string, () => Promise<number>>) {
  const figures = new Map(Object.keys(contestants).map((name) => [name, [] as number[]]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, measure] of Object.entries(contestants)) figures.get(name)!.push(await measure());
  }
  return Object.fromEntries([...figures].map(([name, values]) => [name, median(values)]));
}

export type Target = { atMost: number } | { atLeast: number };

export function report(
  label: string,
  unit: string,
  own: number,
  [rival, theirs]: [string, number],
  target?: Target,
) {
  const ratio = own / theirs;
  const show = (value: number) => `${Number(value.toPrecision(3))} ${unit}`;
  const met = target && ('atMost' in target ? ratio <= target.atMost : ratio >= target.atLeast);
  const goal = target && ('atMost' in target ? `at most ${target.atMost}` : `at least ${target.atLeast}`);
  const verdict = target ? `  (${goal}: ${met ? 'met' : 'MISSED'})` : '';
  console.log(
    `${label.padEnd(46)} ${show(own).padStart(11)}   ${`${rival} ${show(theirs)}`.padEnd(24)} ${ratio.toFixed(2)}×${verdict}`,
  );
}
