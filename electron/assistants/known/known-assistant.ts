import type { ConnectionSettings } from '../../../shared/contract/connections.ts';
import type { JsonObject } from '../../../shared/json.ts';
import type { PermissionDialect } from './permission-dialect.ts';
import type { Switches } from './switches.ts';
import type { VariableRules } from './variable-forms.ts';

export interface Command {
  command: string;
  args: string[];
  env: Record<string, string>;
}

/** Where an assistant lists servers. */
interface KnownConfig {
  file: string;
  keys: string[];
}

/**
 * What Nova knows of one assistant.
 *
 * A path starts with `~`, a folder that locate.ts knows by name (`$appData`) or a variable (`$CODEX_HOME`). Of several
 * that are joined by ` | `, the first counts whose start is set on this computer.
 */
export interface KnownAssistant {
  id: string;
  name: string;
  /** Its maker's source or manual, where all of this was read. */
  confirmedBy: string[];
  /** The one system that it is made for. */
  onlyOn?: NodeJS.Platform;
  /** Where its config may be, likeliest first. The first that exists is used, and its ending gives the format. */
  files: string[];
  /** The keys that lead to its servers. */
  keys: string[];
  /** Its servers are a list of entries that each have a `name`, instead of an object. */
  inList?: true;
  /** Fields without which it refuses a config. Nova puts them into one that is missing or blank. */
  newFile?: JsonObject;
  /** The name of an older kind of config in the same folder, which it ignores as soon as the new one exists. */
  olderConfig?: string;
  /**
   * While it runs, it may save its config from memory and so undo an edit. It must be an Electron app whose own folder
   * holds the config, since its lock there shows that it runs. On macOS its program shows that.
   */
  rewritesConfig?: { macProgram: string };
  /** Paths that show it is installed, as its config does. Left out, the config's folder shows that. */
  markers?: string[];
  /** Further places that it reads servers from. Nova only reports those. */
  alsoReads?: KnownConfig[];
  /** Its config for one project: a file in that folder (or several names, joined by ` | `), or a key of the user's config. */
  project?: { file: string } | { key: string };
  /** It lays a project's entry over the user's of that name field by field, instead of replacing it. */
  mergesEntries?: true;
  /** It takes a whole git repository for one project, and ignores settings for a folder inside. */
  projectIsRepository?: true;
  /** A further file of servers in a project, which is the team's. Nova only reports those. */
  teamFile?: string;
  /** Its entry for a program, if that is not just `command`, `args` and `env`. */
  stdioEntry?: (program: Command, name: string) => JsonObject;
  /**
   * Its entry for a Streamable HTTP server. One that works in a project folder has none, since the bridge's working
   * folder tells Nova the project. Neither has one that may send a request for this computer through a proxy.
   */
  httpEntry?: (url: string, headers: Record<string, string>) => JsonObject;
  /** What it fills in, in each part of an entry. Anything else is plain text to it. */
  variables?: VariableRules;
  /** How its settings say which tools it may use unasked, and which never. */
  permissions?: PermissionDialect;
  switches?: Switches;
  /** How long it waits for a tool. Where that is not published, the MCP SDK's 60 seconds. */
  timeoutSeconds: number;
  settings?: Partial<ConnectionSettings>;
  restartHint: string;
}
