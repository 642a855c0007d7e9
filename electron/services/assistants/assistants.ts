import type { Assistant } from '../../../shared/contract/assistants.ts';
import { invalidField, messageOf, NovaError, type Explain } from '../../../shared/errors.ts';
import { CONNECT, isManagement } from '../../../shared/permissions.ts';
import { lenientReader, readDocument } from '../../assistants/config/config-file.ts';
import { DirectServers, HIDDEN } from '../../assistants/direct-servers.ts';
import { assertNotShared, freeEntryName } from '../../assistants/entry-name.ts';
import type { AssistantHost } from '../../assistants/host.ts';
import { knownAssistant, knownAssistants } from '../../assistants/known-assistants.ts';
import type { KnownAssistant } from '../../assistants/known/known-assistant.ts';
import { Links, type AssistantLink } from '../../assistants/links.ts';
import { assertHidesNothing, locate, locateInProject, runsOn } from '../../assistants/locate.ts';
import { ownServersOf } from '../../assistants/own-servers.ts';
import { previewEntry } from '../../assistants/preview.ts';
import { assertProject, assertWholeRepository, resolveProject } from '../../assistants/project-folder.ts';
import type { Backups } from '../../housekeeping/backups.ts';
import { isoTime } from '../../platform/clock.ts';
import { newId, newToken } from '../../platform/ids.ts';
import type { LoginShell } from '../../platform/login-shell.ts';
import { oneAtATime } from '../../platform/one-at-a-time.ts';
import type { Vault } from '../../vault/vault.ts';
import { connectionFor } from './new-connection.ts';
import { serversLeftBehind } from './other-workspaces.ts';
import { limitConnection, readOwnLimits } from './own-limits.ts';
import { planImport } from './import-plan.ts';
import { previewImport } from './import-preview.ts';
import { Import, type OtherServices } from './import.ts';
import { CarriedRules } from './carried-rules.ts';
import {
  createConnection,
  deleteConnection,
  editableConnection,
  replaceToken,
  type ConnectionsNeeds,
} from '../connections.ts';
import { toGrants } from '../permissions.ts';
import { wholeList, type Actor, type Service } from '../service.ts';

interface Needs extends ConnectionsNeeds {
  vault: Vault;
  backups: Backups;
  explain: Explain;
  url: string;
  dataDir: string;
  loginShell: LoginShell;
}

export interface AssistantService extends Service<'assistants'> {
  /** Brings what Nova wrote into assistants' files up to date, after a start. */
  resume(): Promise<void>;
  /** Puts back the configs of all of a workspace's assistants, or throws before it has touched any. */
  disconnectAll(workspaceId: string): Promise<void>;
  /** Waits for the edits that are under way. */
  close(): Promise<void>;
}

interface Target {
  id: string;
  projectDir?: string | undefined;
}

interface Terms {
  permissions: string[] | undefined;
  newToken: boolean | undefined;
}

export function assistantService(
  needs: Needs,
  services: OtherServices,
  host: AssistantHost,
): AssistantService {
  const { store, url, dataDir } = needs;
  const { connections } = services;
  const links = new Links(needs, { url, dataDir, bridge: host.bridge });
  const directServers = new DirectServers(host, needs);
  const carriedRules = new CarriedRules(needs, links);
  const parts = { ...needs, host, services, links, directServers, carriedRules };
  // A plan holds only until another import has taken its names.
  const importInTurn = oneAtATime();
  const followSources = (): void => void carriedRules.follow();
  needs.events.on('listsChanged', followSources);
  const applyOwnLimits = (): Promise<void> => links.inTurn(async () => (await readOwnLimits(parts))());
  // A source or a backup is recognised only once its secrets are unlocked or filled in.
  const followSecrets = (resource: string): void => {
    if (resource !== 'secrets') return;
    applyOwnLimits().catch(needs.explain);
    // Nor can a config be edited until then. After an upgrade, macOS asks for a password first.
    following = undefined;
    followMove().catch(needs.explain);
  };
  needs.events.on('changed', followSecrets);

  let isClosed = false;
  let following: Promise<void> | undefined;
  const followMove = (): Promise<void> => (following ??= links.inTurn(() => links.followMove()));

  /** The login shell's variables say where configs are, and what their entries mean. */
  const withShell =
    <Input, Output>(route: (input: Input, actor: Actor) => Promise<Output>) =>
    async (input: Input, actor: Actor): Promise<Output> => {
      await needs.loginShell.read();
      return route(input, actor);
    };

  const isVisible = (link: AssistantLink, { workspaceId }: Actor): boolean =>
    links.isVisibleIn(workspaceId, link);

  async function findLink({
    id,
    projectDir,
  }: Target): Promise<{ folder: string | null; link?: AssistantLink }> {
    const folder = projectDir === undefined ? null : await resolveProject(projectDir, host.home);
    return { folder, link: links.find(knownAssistant(id).id, folder) };
  }

  /** The link as connecting would leave it. */
  async function planLink(target: Target, actor: Actor): Promise<AssistantLink> {
    const link = await placeLink(target, actor);
    const entryName = await freeEntryName({
      list: link,
      userList: locate(host, knownAssistant(link.assistantId)),
      others: links.of(link.assistantId).filter(({ id }) => id !== link.id),
      novaUrl: url,
    });
    return { ...link, entryName };
  }

  /** Returns the existing link, or an unsaved new one that has no connection yet. */
  async function placeLink(target: Target, actor: Actor): Promise<AssistantLink> {
    const assistant = knownAssistant(target.id);
    const { folder, link } = await findLink(target);
    if (link && isVisible(link, actor)) return link;
    if (link) {
      const advice = 'Disconnect it there, or connect it for one project.';
      throw new NovaError(
        'assistant_config_error',
        `${assistant.name} is connected to another workspace. ${advice}`,
      );
    }
    if (!runsOn(host, assistant))
      throw new NovaError('assistant_not_found', `${assistant.name} is not made for this system.`);
    const list = folder === null ? locate(host, assistant) : locateInProject(host, assistant, folder);
    if (!list) throw invalidField('projectDir', `${assistant.name} has no settings for one project`);
    if (folder !== null) await assertProject(folder, [host.home, dataDir]);
    if (folder !== null && assistant.projectIsRepository) await assertWholeRepository(folder, assistant.name);
    const { path, keys } = list;
    assertHidesNothing(path, assistant);
    await assertNotShared(
      list,
      links.all().filter(({ assistantId }) => assistantId !== assistant.id),
    );
    return {
      id: newId('link'),
      assistantId: assistant.id,
      connectionId: '',
      projectDir: folder,
      path,
      keys,
      importedServers: [],
    };
  }

  function needsGrant(link: AssistantLink): boolean {
    return link.connectionId !== '' && !links.lastConnectionOf(link);
  }

  async function connectAnew(link: AssistantLink, { permissions }: Terms, actor: Actor): Promise<void> {
    if (!permissions && needsGrant(link)) {
      throw invalidField(
        'permissions',
        'its connection was deleted, so say what it may use in this workspace',
      );
    }
    const servers = await ownServersOf(parts, link, lenientReader());
    const { id, token } = createConnection(needs, {
      ...connectionFor(parts, link, actor.workspaceId, servers),
      ...(permissions && { permissions }),
    });
    try {
      const connected = { ...link, connectionId: id, deletedConnection: undefined };
      limitConnection(parts, connected, servers);
      await links.write(connected, token);
    } catch (error) {
      await deleteConnection(needs, id);
      throw error;
    }
  }

  /** The config is written first, since that is the step that can fail. The old token works until then. */
  async function connectAgain(link: AssistantLink, terms: Terms, actor: Actor): Promise<void> {
    const { permissions } = terms;
    const { id, workspaceId } = editableConnection(needs, link.connectionId, actor);
    if (permissions) toGrants(needs.catalogue, workspaceId, permissions);
    limitConnection(parts, link, await ownServersOf(parts, link, lenientReader()));
    if (terms.newToken || (await links.problemOf(link)) !== null) {
      const token = newToken();
      await links.write(link, token);
      replaceToken(needs, editableConnection(needs, id, actor), token);
    }
    if (permissions) await connections.update({ id, permissions }, actor);
  }

  /** Access is cut first, so that no fault in a file can keep it open. The link stays until the config is put back. */
  async function disconnect(link: AssistantLink, actor: Actor): Promise<void> {
    if (store.connections.get(link.connectionId)) await connections.delete({ id: link.connectionId }, actor);
    await links.remove(link).catch((error: unknown) => {
      const { code, message, detail } = needs.explain(error);
      const outcome = `${knownAssistant(link.assistantId).name} is disconnected, but its settings are not put back yet.`;
      throw new NovaError(code, `${outcome} ${message}`, { ...detail, disconnected: true });
    });
  }

  async function presentLink(link: AssistantLink): Promise<Assistant['links'][number]> {
    const { id, connectionId, path, projectDir, importedServers } = link;
    const confirmedAt = isoTime(store.lastSeen.get(connectionId)?.at ?? null);
    return {
      id,
      connectionId,
      configPath: path,
      projectDir,
      confirmedAt,
      problem: await links.problemOf(link),
      needsGrant: needsGrant(link),
      importedServers,
    };
  }

  async function present(assistant: KnownAssistant, actor: Actor): Promise<Assistant> {
    const { id, name, project, restartHint } = assistant;
    const located = locate(host, assistant);
    const userLink = links.find(id, null);
    const { path } = userLink ?? located;
    const visible = links.of(id).filter((link) => isVisible(link, actor));
    const { document, problem } = await readDocument(path).then(
      (found) => ({ document: found, problem: null }),
      (error: unknown) => ({ document: {}, problem: messageOf(error) }),
    );
    const direct = await directServers.of(assistant, { path, document }, visible);
    return {
      id,
      object: 'assistant',
      name,
      installed: located.installed,
      configPath: path,
      supportsProjects: project !== undefined,
      restartHint,
      problem,
      links: await Promise.all(visible.map(presentLink)),
      connectedElsewhere: userLink !== undefined && !isVisible(userLink, actor),
      bypassing: direct.map(({ key: _key, draft: _draft, ...shown }) => shown),
    };
  }

  return {
    async resume() {
      await applyOwnLimits();
      await followMove();
      await carriedRules.follow();
      // The start does not wait for the shell, but a limit may be on a server that only its variables identify.
      if (links.all().length > 0)
        needs.loginShell
          .read()
          .then(() => (isClosed ? undefined : applyOwnLimits()))
          .catch(needs.explain);
    },

    disconnectAll: (workspaceId) =>
      links.inTurn(async () => {
        const inside = links
          .all()
          .filter((link) => links.lastConnectionOf(link)?.workspaceId === workspaceId);
        for (const link of inside) await links.assertRemovable(link);
        for (const link of inside) await links.remove(link);
      }),

    close() {
      isClosed = true;
      needs.events.off('listsChanged', followSources);
      needs.events.off('changed', followSecrets);
      return links.inTurn(async () => undefined);
    },

    list: withShell(async (_, actor) => {
      // Nova answers while it starts, and must not report an update as failed before it has tried it.
      await followMove();
      const forThisSystem = knownAssistants.filter((known) => runsOn(host, known));
      return wholeList(await Promise.all(forThisSystem.map((known) => present(known, actor))));
    }),

    preview: withShell(async (target, actor) => {
      const link = await planLink(target, actor);
      const edit = await previewEntry(link, links.entryFor(link, HIDDEN));
      return { ...edit, serversLeftBehind: await serversLeftBehind(parts, link, actor.workspaceId) };
    }),

    connect: withShell(({ permissions: chosen, newToken: wantsNewToken, ...target }, actor) =>
      links.inTurn(async () => {
        if (chosen?.some(isManagement)) throw invalidField('permissions', 'an assistant cannot manage Nova');
        const link = await planLink(target, actor);
        // An edit that cannot be made is refused before any token is issued or replaced.
        await previewEntry(link, links.entryFor(link, HIDDEN));
        const connect = store.connections.get(link.connectionId) ? connectAgain : connectAnew;
        const permissions = chosen && [...new Set([CONNECT, ...chosen])];
        await connect(link, { permissions, newToken: wantsNewToken }, actor);
        return present(knownAssistant(target.id), actor);
      }),
    ),

    disconnect: withShell((target, actor) =>
      links.inTurn(async () => {
        const { link } = await findLink(target);
        if (link && isVisible(link, actor)) await disconnect(link, actor);
        return present(knownAssistant(target.id), actor);
      }),
    ),

    previewImport: withShell(async ({ servers, ...choices }, actor) => {
      const { workspaceId } = actor;
      const plan = await planImport(parts, servers, { workspaceId, isPreview: true });
      const seesWorkspaces = actor.permissions.has('nova/workspaces:read');
      return wholeList(previewImport(parts, plan, { ...choices, workspaceId, seesWorkspaces }));
    }),

    import: withShell((request, actor) =>
      importInTurn(async () => {
        const { workspaceId } = actor;
        const plan = await planImport(parts, request.servers, { workspaceId, isPreview: false });
        return wholeList(await new Import(parts, request, actor).run(plan));
      }),
    ),
  };
}
