/** The work's value, or undefined once the time is up. The work goes on, and the wait keeps no process alive. */
export function waitAtMost<Value>(ms: number, work: Promise<Value> | undefined): Promise<Value | undefined> {
  const timeUp = Promise.withResolvers<undefined>();
  const timer = setTimeout(() => timeUp.resolve(undefined), ms).unref();
  return Promise.race([work, timeUp.promise]).finally(() => clearTimeout(timer));
}
