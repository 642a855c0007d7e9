import type { Gateway } from '../gateway/gateway.ts';
import { searchRegistry } from '../sources/registry.ts';
import type { Service } from './service.ts';

export function registryService({ outbound }: Gateway, registryUrl?: string): Service<'registry'> {
  return { search: (input) => searchRegistry(outbound, input, registryUrl) };
}
