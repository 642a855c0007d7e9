/**
 * Like `Promise.race`, for a rival that may never settle. A race stays tied to such a promise, which would keep the
 * winner's value in memory for as long as the rival is.
 */
export async function firstOf<Value, Rival>(
  work: Promise<Value>,
  rival: PromiseWithResolvers<Rival>,
): Promise<Value | Rival> {
  try {
    return await Promise.race([work, rival.promise]);
  } finally {
    rival.reject();
  }
}
