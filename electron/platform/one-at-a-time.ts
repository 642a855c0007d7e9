export type InTurn = <Result>(work: () => Promise<Result>) => Promise<Result>;

/** Makes a queue, in which each piece of work starts when the one before it has ended. */
export function oneAtATime(): InTurn {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const result = last.then(work);
    last = result.catch(() => undefined);
    return result;
  };
}
