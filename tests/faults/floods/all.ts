import { fromAssistants } from './from-assistants.ts';
import { fromCatalogues } from './from-catalogues.ts';
import { fromHoarders } from './from-hoarders.ts';
import { fromRecords, fromSlowArguments } from './from-previews.ts';
import { fromServers } from './from-servers.ts';
import { fromStrangers } from './from-strangers.ts';
import { fromWebServices } from './from-web-services.ts';
import type { Flood } from './scene.ts';

const by = (peer: string, own: Record<string, Flood>) =>
  Object.entries(own).map(([name, flood]) => [`${peer}: ${name}`, flood] as const);

export const floods = [
  ...by('a server', fromServers),
  ...by('a changing server', fromCatalogues),
  ...by('an assistant', { ...fromAssistants, ...fromHoarders, ...fromSlowArguments }),
  ...by('a web service', { ...fromWebServices, ...fromRecords }),
  ...by('a program without a token', fromStrangers),
];
