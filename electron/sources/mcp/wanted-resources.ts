interface Subscription {
  serverId: string;
  owner: string;
  uri: string;
}

/** Clients' resource subscriptions. They are kept here so that they survive reconnects and changes of settings. */
export class WantedResources {
  readonly #all = new Set<Subscription>();

  add(serverId: string, owner: string, uri: string): () => void {
    const subscription = { serverId, owner, uri };
    this.#all.add(subscription);
    return () => this.#all.delete(subscription);
  }

  uris(serverId: string, owner: string): string[] {
    return [...this.#all]
      .filter((each) => each.serverId === serverId && each.owner === owner)
      .map(({ uri }) => uri);
  }
}
