import { createStore } from './store.ts';

/** The ids of the open dialogs, the topmost last. */
export const openDialogs = createStore<{ ids: string[] }>({ ids: [] });
