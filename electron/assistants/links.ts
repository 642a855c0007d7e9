import { mkdir, readFile, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import writeAtomically from 'write-file-atomic';
import { messageOf } from '../../shared/errors.ts';
import { retryWhileHeld } from '../../shared/held-files.ts';
import type { JsonObject } from '../../shared/json.ts';
import { sha256 } from '../platform/ids.ts';
import { oneAtATime } from '../platform/one-at-a-time.ts';
import type { CarriedRule, ConnectionRecord, RecordIn } from '../store/record-types.ts';
import type { Records } from '../store/records.ts';
import type { Store } from '../store/store.ts';
import type { Vault } from '../vault/vault.ts';
import { readDocument } from './config/config-file.ts';
import { textsAt, valueAt } from './config/format.ts';
import { ConfigEditor, type Journal, type OwnedChange } from './config/journal.ts';
import { entryNameOf } from './entry-name.ts';
import { knownAssistant } from './known-assistants.ts';
import { isNovaEntry, novaEntry, tokenIn, withAdditions, type NovaLocation } from './nova-entry.ts';

type LinkRecord = RecordIn['assistant_links'];

/** Nova's entry in one config. It outlasts its connection, so that the config can still be restored. */
export type AssistantLink = Omit<LinkRecord, 'written'>;

interface Needs {
  store: Store;
  vault: Vault;
}

/** The change that removes a server from the link's config, or sets it if it is given a value. */
export function changeAt({ id, assistantId, keys }: AssistantLink, name: string): OwnedChange {
  return { owner: id, keys: [...keys, name], inList: knownAssistant(assistantId).inList };
}

/** Adds Nova to assistants' configs and removes it. Wrap each change in `inTurn`, so that none overlap. */
export class Links {
  readonly inTurn = oneAtATime();
  readonly #needs: Needs;
  readonly #nova: NovaLocation;
  readonly #records: Records<LinkRecord>;
  readonly #editor: ConfigEditor;

  constructor(needs: Needs, nova: NovaLocation) {
    const { store, vault } = needs;
    const backups = store.records('assistant_backups');
    this.#needs = needs;
    this.#nova = nova;
    this.#records = store.records('assistant_links');
    this.#editor = new ConfigEditor(
      {
        async load(id) {
          const backup = backups.get(id);
          return backup && (JSON.parse(vault.unseal(backup.sealed)) as Journal);
        },
        async save(id, journal) {
          if (journal) backups.put({ id, sealed: await vault.seal(JSON.stringify(journal)) });
          else backups.delete(id);
        },
      },
      (entry) => isNovaEntry(entry, nova.url),
    );
  }

  all(): AssistantLink[] {
    return this.#records.all();
  }

  of(assistantId: string): AssistantLink[] {
    return this.all().filter((link) => link.assistantId === assistantId);
  }

  /** Its connection, or what that was when it was deleted. The first release kept no record of a deleted one. */
  lastConnectionOf({ connectionId, deletedConnection }: AssistantLink): ConnectionRecord | undefined {
    const { connections, workspaces } = this.#needs.store;
    const connection = connections.get(connectionId) ?? deletedConnection;
    return connection && workspaces.get(connection.workspaceId) && connection;
  }

  /** A link of which no connection is known belongs to no workspace, and anyone may mend or remove it. */
  isVisibleIn(workspaceId: string, link: AssistantLink): boolean {
    return (this.lastConnectionOf(link)?.workspaceId ?? workspaceId) === workspaceId;
  }

  /** The folder that a connection was made for, if any. */
  projectOf(connectionId: string): string | null {
    return this.all().find((link) => link.connectionId === connectionId)?.projectDir ?? null;
  }

  find(assistantId: string, projectDir: string | null): AssistantLink | undefined {
    return this.of(assistantId).find((link) => link.projectDir === projectDir);
  }

  entryFor(link: AssistantLink, token: string): JsonObject {
    const { id, assistantId, projectDir } = link;
    const credential = projectDir === null ? { token } : { tokenFile: this.#tokenFile(id) };
    return novaEntry(knownAssistant(assistantId), this.#nova, credential, entryNameOf(link));
  }

  /** Adds or updates the entry, or else leaves the earlier one working. An update keeps what the person has added. */
  async write(link: AssistantLink, token: string): Promise<void> {
    const { id, path, projectDir } = link;
    const earlier = this.#records.get(id);
    const change = {
      ...changeAt(link, entryNameOf(link)),
      value: withAdditions(this.entryFor(link, token), earlier && (await this.#readEntry(earlier))),
    };
    // Recorded first, so that a crash leaves nothing in the config that Nova does not know of.
    this.#records.put({ ...link, written: '' });
    try {
      await this.#editor.apply(path, change, {
        holdsToken: projectDir === null,
        newFile: knownAssistant(link.assistantId).newFile,
        others: this.all().map((other) => other.path),
        replacing: (edit) => edit.owner === id && edit.value !== undefined,
      });
      if (projectDir !== null) await this.#saveToken(id, token);
      this.#records.put({ ...link, written: this.#fingerprint(link) });
    } catch (error) {
      if (earlier) this.#records.put(earlier);
      else await this.remove(link).catch(() => this.#forget(id));
      throw error;
    }
  }

  /** Removes a server from the config once it has been imported into Nova. */
  async takeOver(from: AssistantLink, name: string): Promise<void> {
    await this.#editor.apply(from.path, changeAt(from, name));
    const link = this.#records.get(from.id);
    if (link) this.#records.put({ ...link, importedServers: [...new Set([...link.importedServers, name])] });
  }

  carriedRulesOf({ id }: AssistantLink): CarriedRule[] {
    return this.#records.get(id)?.carriedRules ?? [];
  }

  /** Whether the assistant's settings still have all that was written for this rule. */
  async stillHas(link: AssistantLink, { path, effect, written }: CarriedRule): Promise<boolean> {
    const keys = knownAssistant(link.assistantId).permissions?.keysOf(effect) ?? [];
    const present = textsAt(await readDocument(path), keys);
    return written.every((text) => present.includes(text));
  }

  /** Adds the new rules to the assistant's settings, and takes out the earlier ones that are not among them. */
  async carry({ id, assistantId }: AssistantLink, rules: CarriedRule[]): Promise<void> {
    const link = this.#records.get(id);
    const dialect = knownAssistant(assistantId).permissions;
    if (!link || !dialect) return;
    const earlier = link.carriedRules ?? [];
    const changesOf = (some: CarriedRule[], path: string): OwnedChange[] =>
      some
        .filter((rule) => rule.path === path)
        .flatMap(({ effect, written }) =>
          written.map((item) => ({ owner: id, keys: dialect.keysOf(effect), item })),
        );
    const isAmong = (changes: OwnedChange[], { keys, item }: OwnedChange): boolean =>
      changes.some((other) => other.item === item && isDeepStrictEqual(other.keys, keys));
    const added = rules.filter((rule) => !earlier.includes(rule));
    const dropped = earlier.filter((rule) => !rules.includes(rule));
    // Recorded first, so that a crash leaves no edited file that Nova does not know of.
    this.#records.put({ ...link, carriedRules: [...earlier, ...added] });
    for (const path of new Set([...dropped, ...added].map((rule) => rule.path))) {
      const wanted = changesOf(rules, path);
      await this.#editor.revert(path, (edit) => edit.owner === id && !isAmong(wanted, edit));
      await this.#editor.apply(path, changesOf(added, path).toReversed());
    }
    this.#records.put({ ...link, carriedRules: rules });
  }

  /** Throws what `remove` would, and changes nothing. */
  async assertRemovable(link: AssistantLink): Promise<void> {
    for (const path of this.#filesOf(link))
      await this.#editor.assertRevertible(path, ({ owner }) => owner === link.id);
  }

  async remove(link: AssistantLink): Promise<void> {
    await this.assertRemovable(link);
    for (const path of this.#filesOf(link)) await this.#editor.revert(path, ({ owner }) => owner === link.id);
    await this.#forget(link.id);
  }

  /** Why the assistant can no longer reach Nova this way, if so. */
  async problemOf(link: AssistantLink): Promise<string | null> {
    if (!this.#needs.store.connections.get(link.connectionId)) return 'Its connection was deleted.';
    try {
      if ((await this.#readEntry(link)) === undefined)
        return `The entry "${entryNameOf(link)}" is gone from its config.`;
      if ((await this.#validToken(link)) === undefined) return 'Its token has been replaced.';
      return this.#isOutdated(link) ? 'Nova could not bring its entry up to date.' : null;
    } catch (error) {
      return messageOf(error);
    }
  }

  /** Updates the entries after Nova's port or location has changed. `problemOf` reports any that failed. */
  async followMove(): Promise<void> {
    for (const link of this.#records.all().filter((record) => this.#isOutdated(record))) {
      const follow = async (): Promise<void> => {
        const token = (await this.#readEntry(link)) !== undefined && (await this.#validToken(link));
        if (token) await this.write(link, token);
      };
      await follow().catch(() => undefined);
    }
  }

  #filesOf(link: AssistantLink): Set<string> {
    return new Set([...this.carriedRulesOf(link), link].map(({ path }) => path));
  }

  /** Undefined if the entry is gone, or the person has put a server of their own in its place. */
  async #readEntry(link: AssistantLink): Promise<unknown> {
    const entry = valueAt(await readDocument(link.path), [...link.keys, entryNameOf(link)]);
    return isNovaEntry(entry, this.#nova.url) ? entry : undefined;
  }

  async #validToken(link: AssistantLink): Promise<string | undefined> {
    const token =
      link.projectDir === null
        ? tokenIn(await this.#readEntry(link))
        : await readFile(this.#tokenFile(link.id), 'utf8').catch(() => undefined);
    const connection = this.#needs.store.connections.get(link.connectionId);
    return token && connection?.tokenHash === sha256(token) ? token : undefined;
  }

  #fingerprint(link: AssistantLink): string {
    return JSON.stringify(this.entryFor(link, ''));
  }

  #isOutdated(link: AssistantLink): boolean {
    return this.#records.get(link.id)?.written !== this.#fingerprint(link);
  }

  #tokenFile(linkId: string): string {
    return join(this.#nova.dataDir, 'project-tokens', linkId);
  }

  async #saveToken(linkId: string, token: string): Promise<void> {
    const file = this.#tokenFile(linkId);
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    await retryWhileHeld(() => writeAtomically(file, token, { mode: 0o600 }));
  }

  async #forget(linkId: string): Promise<void> {
    this.#records.delete(linkId);
    await rm(this.#tokenFile(linkId), { force: true });
  }
}
