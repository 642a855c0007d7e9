import { watchUnsaved } from '../ui/unsaved.ts';
import { request } from './bridge.ts';

/** Keeps the main process informed, since it decides what closing the window or quitting does. */
export function reportUnsaved(): void {
  watchUnsaved((isUnsaved) => void request('setUnsaved', isUnsaved));
}
