import { isOfKind } from '../../sources/kinds/kinds.ts';
import type { Offerings, ToolServerRecord } from '../../sources/types.ts';
import type { Store } from '../../store/store.ts';
import type { Catalogue } from '../catalogue/catalogue.ts';
import { holdsSource } from '../connections/grants.ts';

/** A tool server, with the resources, prompts and capabilities that it last listed. */
export interface Offer {
  server: ToolServerRecord;
  offerings: Offerings;
}

/** A prompt, resource or template of a server, by the name that the server gives it. */
export interface Target extends Offer {
  name: string;
}

interface Needs {
  store: Store;
  catalogue: Catalogue;
}

/** Finds the tool servers whose resources and prompts a connection can ask for. */
export class Offers {
  readonly #needs: Needs;

  constructor(needs: Needs) {
    this.#needs = needs;
  }

  /** Every listed tool server in the connection's workspace, granted or not. */
  all(connectionId: string): Offer[] {
    const { store, catalogue } = this.#needs;
    const connection = store.connections.get(connectionId);
    return (connection ? store.sources.in(connection.workspaceId) : []).flatMap((server) => {
      if (!isOfKind(server, 'mcp')) return [];
      const { offerings } = catalogue.entry(server);
      return offerings ? { server, offerings } : [];
    });
  }

  readable(connectionId: string): Offer[] {
    const connection = this.#needs.store.connections.get(connectionId);
    return this.all(connectionId).filter(
      ({ server }) => connection && server.enabled && holdsSource(connection, server, 'read'),
    );
  }
}
