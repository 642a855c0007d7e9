import type { Outbound } from '../sources/outbound.ts';
import { searchRegistry } from '../sources/registry.ts';
import type { Service } from './service.ts';

export function registryService(outbound: Outbound, registryUrl?: string): Service<'registry'> {
  return { search: (input) => searchRegistry(outbound, input, registryUrl) };
}
