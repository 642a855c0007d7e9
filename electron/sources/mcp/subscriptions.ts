interface Subscription {
  serverId: string;
  owner: string;
  uri: string;
}

/** The resources that clients want to hear about. They outlast any session, and a change of settings too. */
export class Subscriptions {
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
