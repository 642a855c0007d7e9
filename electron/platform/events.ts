import type { EventEmitter } from 'node:events';
import type { NovaEvents } from '../../shared/contract/events.ts';

/** Lets a lower layer notify the layers above it without importing them. */
export type Events = EventEmitter<NovaEvents>;
