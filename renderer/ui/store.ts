export interface Store<State> {
  get: () => State;
  update: (patch: Partial<State>) => void;
  subscribe: (listener: () => void) => () => void;
}

/** State that code outside components can change, for `useSyncExternalStore`. */
export function createStore<State extends object>(initial: State): Store<State> {
  let state = initial;
  const listeners = new Set<() => void>();
  return {
    get: () => state,
    update: (patch) => {
      state = { ...state, ...patch };
      for (const listener of listeners) listener();
    },
    subscribe: (listener) => {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}
