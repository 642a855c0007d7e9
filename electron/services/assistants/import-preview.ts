import type { ImportPreview, ImportRequest } from '../../../shared/contract/assistants.ts';
import { connectionSettings } from '../../../shared/contract/connections.ts';
import { accessTo } from '../../../shared/permissions.ts';
import { NO_FILTER, strictestFilter, withoutLimits } from '../../../shared/policy/tool-filter.ts';
import { fittingSettings, knownAssistant } from '../../assistants/known-assistants.ts';
import { cautionFor } from '../../assistants/own-rules.ts';
import { filterOf } from '../../assistants/own-servers.ts';
import { filterOn, permissionsOf } from '../../gateway/connections/grants.ts';
import { reachIn } from '../source-copies.ts';
import type { CarriedRules } from './carried-rules.ts';
import type { Entry, Move, ImportPlan, PlanNeeds } from './import-plan.ts';
import { foldersLosing } from './other-workspaces.ts';

interface Needs extends PlanNeeds {
  carriedRules: CarriedRules;
}

interface Choices extends Pick<ImportRequest, 'carryPermissions'> {
  workspaceId: string;
  /** Other workspaces' folders are often named after clients. */
  seesWorkspaces: boolean;
  /** The grant of an assistant that is about to be connected. */
  permissions?: string[] | undefined;
}

function previewEntry(needs: Needs, entry: Entry, move: Move, choices: Choices): ImportPreview {
  const { store, links, carriedRules } = needs;
  const { assistantId, name, projectDir, link, rules } = entry;
  const { sourceName, known, twins } = move;
  const { workspaceId, carryPermissions } = choices;
  const connection = link && links.lastConnectionOf(link);
  const own = move.entries.filter((other) => other.assistantId === assistantId);
  const held = choices.permissions ?? (connection ? permissionsOf(connection, store) : []);
  const granted = own.flatMap(({ grant }) => grant).map((access) => `${sourceName}:${access}`);
  const { maxNameLength } =
    connection ??
    connectionSettings.parse({ name: assistantId, ...fittingSettings(knownAssistant(assistantId)) });
  const others = reachIn(store, workspaceId).filter(
    ({ connectionId: id }) =>
      id !== connection?.id && (projectDir === null || links.projectOf(id) === projectDir),
  );
  const hadBefore = (known && connection?.ownLimits?.[known.id]) ?? NO_FILTER;
  // One rule with a `*` in the server's name can come to several patterns, and is shown once.
  const distinctRules = new Map(rules.map((rule) => [`${rule.path} ${rule.effect} ${rule.text}`, rule]));
  return {
    assistantId,
    name,
    problem: null,
    caution: cautionFor(knownAssistant(assistantId)),
    sourceName,
    merges: known !== undefined,
    access: accessTo([...held, ...granted], sourceName),
    toolFilter: strictestFilter(
      ...own.map((each) => withoutLimits(filterOf(each, projectDir), hadBefore)),
      ...(known ? [known] : twins).map((twin) => (connection ? filterOn(connection, twin) : NO_FILTER)),
    ),
    alsoReachedBy: known ? [] : others,
    lostIn: foldersLosing(needs, entry, workspaceId).map((folder) =>
      choices.seesWorkspaces ? folder : null,
    ),
    ownRules: [...distinctRules.values()].map((rule) => {
      const { effect, text, path } = rule;
      const addedTo = carryPermissions ? rule.carryTo : null;
      const added = addedTo
        ? carriedRules.textsFor(assistantId, { workspaceId, maxNameLength }, sourceName, rule)
        : [];
      return { effect, rule: text, path, projectDir: rule.projectDir, addedTo, added };
    }),
  };
}

/** For each entry: what its assistant will be able to do, who else gains the server, and which settings are edited. */
export function previewImport(
  needs: Needs,
  { moves, refused }: ImportPlan,
  choices: Choices,
): ImportPreview[] {
  const nothing = {
    caution: null,
    sourceName: null,
    merges: false,
    access: [],
    toolFilter: NO_FILTER,
    alsoReachedBy: [],
    lostIn: [],
    ownRules: [],
  };
  return [
    ...moves.flatMap((move) => move.entries.map((entry) => previewEntry(needs, entry, move, choices))),
    ...refused.map(({ assistantId, name, problem }) => ({ assistantId, name, problem, ...nothing })),
  ];
}
