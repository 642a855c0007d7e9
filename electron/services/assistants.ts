import { basename } from 'node:path';
import type { Assistant, ImportOutcome } from '../../shared/contract/assistants.ts';
import { connectionSettings } from '../../shared/contract/connections.ts';
import { invalidField, messageOf, NovaError } from '../../shared/errors.ts';
import { CONNECT, isManagement } from '../../shared/permissions.ts';
import { readDocument } from '../assistants/config/config-file.ts';
import { DirectServers, HIDDEN } from '../assistants/direct-servers.ts';
import type { AssistantHost } from '../assistants/host.ts';
import {
  fittingSettings,
  knownAssistant,
  knownAssistants,
  type KnownAssistant,
} from '../assistants/known-assistants.ts';
import { Links, type AssistantLink } from '../assistants/links.ts';
import { locate, locateInProject } from '../assistants/locate.ts';
import { previewEntry } from '../assistants/preview.ts';
import { assertProject, resolveProject } from '../assistants/project-folder.ts';
import { isoTime } from '../platform/clock.ts';
import { newId } from '../platform/ids.ts';
import {
  failedImport,
  Import,
  type Candidate,
  type OtherServices,
  type ImportNeeds,
} from './assistants-import.ts';
import { wholeList, type Actor, type Service } from './service.ts';

interface Needs extends ImportNeeds {
  url: string;
  dataDir: string;
}

interface Target {
  id: string;
  projectDir?: string | undefined;
}

export function assistantService(
  needs: Needs,
  services: OtherServices,
  host: AssistantHost,
): Service<'assistants'> & Pick<Links, 'followMove'> {
  const { store, url, dataDir } = needs;
  const { connections } = services;
  const links = new Links(needs, { url, dataDir, bridge: host.bridge });
  const directServers = new DirectServers(host, url);

  /** A link whose connection is gone belongs to no workspace, and anyone may mend or remove it. */
  function isVisible({ connectionId }: AssistantLink, { workspaceId }: Actor): boolean {
    return (store.connections.get(connectionId)?.workspaceId ?? workspaceId) === workspaceId;
  }

  async function findLink({
    id,
    projectDir,
  }: Target): Promise<{ folder: string | null; link?: AssistantLink }> {
    const folder = projectDir === undefined ? null : await resolveProject(projectDir, host.home);
    return { folder, link: links.find(knownAssistant(id).id, folder) };
  }

  /** Returns the existing link, or an unsaved new one that has no connection yet. */
  async function planLink(target: Target, actor: Actor): Promise<AssistantLink> {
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
    const list = folder === null ? locate(host, assistant) : locateInProject(host, assistant, folder);
    if (!list) throw invalidField('projectDir', `${assistant.name} has no settings for one project`);
    if (folder !== null) await assertProject(folder, [host.home, dataDir]);
    const { path, keys } = list;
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

  async function connectAnew(link: AssistantLink, permissions: string[], actor: Actor): Promise<void> {
    const assistant = knownAssistant(link.assistantId);
    const name =
      link.projectDir === null
        ? assistant.name
        : `${assistant.name} (${basename(link.projectDir).slice(0, 60)})`;
    const settings = connectionSettings.parse({ name, ...fittingSettings(assistant) });
    const { id, token } = await connections.create(
      { ...settings, permissions: [...new Set([CONNECT, ...permissions])] },
      actor,
    );
    try {
      await links.write({ ...link, connectionId: id }, token);
    } catch (error) {
      await connections.delete({ id }, actor);
      throw error;
    }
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
      importedServers,
    };
  }

  async function present(assistant: KnownAssistant, actor: Actor): Promise<Assistant> {
    const { id, name, project, restartHint } = assistant;
    const located = locate(host, assistant);
    const userLink = links.find(id, null);
    const { path, keys } = userLink ?? located;
    const visible = links.of(id).filter((link) => isVisible(link, actor));
    const { document, problem } = await readDocument(path).then(
      (found) => ({ document: found, problem: null }),
      (error: unknown) => ({ document: {}, problem: messageOf(error) }),
    );
    const projects = visible.flatMap(({ projectDir }) => projectDir ?? []);
    const direct = [
      ...directServers.in(document, keys),
      ...(await directServers.elsewhere(assistant, document, projects)),
    ];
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
      bypassing: direct.map(({ draft: _draft, ...shown }) => shown),
    };
  }

  async function findCandidate(assistant: KnownAssistant, name: string, actor: Actor): Promise<Candidate> {
    const link = links.find(assistant.id, null);
    if (!link || !isVisible(link, actor) || (await links.problemOf(link)) !== null) {
      throw new Error(`Connect ${assistant.name} first, so that it can reach the server through Nova.`);
    }
    const server = directServers
      .in(await readDocument(link.path), link.keys)
      .find((found) => found.name === name);
    if (!server) throw new Error(`${link.path} has no such server that bypasses Nova.`);
    if (!server.draft) throw new Error(server.cannotImport);
    return { link, name, draft: server.draft };
  }

  return {
    followMove: () => links.inTurn(() => links.followMove()),

    list: async (_, actor) =>
      wholeList(await Promise.all(knownAssistants.map((known) => present(known, actor)))),

    async preview(target, actor) {
      const link = await planLink(target, actor);
      return previewEntry(link, links.entryFor(link, HIDDEN));
    },

    connect: ({ permissions, ...target }, actor) =>
      links.inTurn(async () => {
        if (permissions.some(isManagement))
          throw invalidField('permissions', 'an assistant cannot manage Nova');
        const link = await planLink(target, actor);
        // An edit that cannot be made is refused before any token is issued or replaced.
        await previewEntry(link, links.entryFor(link, HIDDEN));
        if (!store.connections.get(link.connectionId)) await connectAnew(link, permissions, actor);
        else if ((await links.problemOf(link)) !== null) {
          await links.write(link, (await connections.rotate({ id: link.connectionId }, actor)).token);
        }
        return present(knownAssistant(target.id), actor);
      }),

    disconnect: (target, actor) =>
      links.inTurn(async () => {
        const { link } = await findLink(target);
        if (link && isVisible(link, actor)) {
          await links.remove(link);
          if (store.connections.get(link.connectionId))
            await connections.delete({ id: link.connectionId }, actor);
        }
        return present(knownAssistant(target.id), actor);
      }),

    async import({ servers }, actor) {
      const candidates: Candidate[] = [];
      const refused: ImportOutcome[] = [];
      const distinct = new Map(servers.map((server) => [`${server.assistantId} ${server.name}`, server]));
      for (const { assistantId, name } of distinct.values()) {
        await findCandidate(knownAssistant(assistantId), name, actor).then(
          (candidate) => candidates.push(candidate),
          (error: unknown) => refused.push(failedImport(name, [assistantId], messageOf(error))),
        );
      }
      return wholeList([...(await new Import(needs, services, links, actor).run(candidates)), ...refused]);
    },
  };
}
