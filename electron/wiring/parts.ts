import { EventEmitter } from 'node:events';
import type { NovaEvents } from '../../shared/contract/events.ts';
import { NovaError } from '../../shared/errors.ts';
import { Backlogs } from '../endpoints/backlog.ts';
import { ActivityLog } from '../gateway/activity/activity-log.ts';
import { Answers } from '../gateway/answers/answers.ts';
import { ApprovalViews } from '../gateway/approvals/approval-views.ts';
import { Approvals } from '../gateway/approvals/approvals.ts';
import { Asking } from '../gateway/approvals/asking.ts';
import { BegunEdits } from '../gateway/approvals/begun-edits.ts';
import { Holds } from '../gateway/approvals/hold.ts';
import { KeptResults } from '../gateway/approvals/kept-results.ts';
import { PlanHistory } from '../gateway/approvals/plan-history.ts';
import { RequestArguments } from '../gateway/approvals/request-arguments.ts';
import { RequestPreviews } from '../gateway/approvals/request-previews.ts';
import { Suggestions } from '../gateway/approvals/suggestions.ts';
import { ArgumentChecker } from '../gateway/arguments/argument-checker.ts';
import { Projects } from '../gateway/call/projects.ts';
import { Catalogue } from '../gateway/catalogue/catalogue.ts';
import { Finder } from '../gateway/catalogue/finder.ts';
import { Names } from '../gateway/catalogue/names.ts';
import { Connections } from '../gateway/connections/connections.ts';
import { Credits } from '../gateway/connections/credits.ts';
import { RateLimiter } from '../gateway/connections/rate-limiter.ts';
import { Sessions } from '../gateway/connections/sessions.ts';
import { CopyFolder } from '../gateway/files/copy-folder.ts';
import { FileCopies } from '../gateway/files/file-copies.ts';
import { FileLocks } from '../gateway/files/file-locks.ts';
import { LocalFiles } from '../gateway/files/local-files.ts';
import { ApprovalStep } from '../gateway/gate/approval-step.ts';
import { CallsInFlight } from '../gateway/gate/calls-in-flight.ts';
import { Checker } from '../gateway/gate/checker.ts';
import { Gate } from '../gateway/gate/gate.ts';
import { LookUps } from '../gateway/gate/look-ups.ts';
import { ReadGate } from '../gateway/gate/read-gate.ts';
import { SourceSender } from '../gateway/gate/sender.ts';
import { Jobs } from '../gateway/jobs/jobs.ts';
import { Completions } from '../gateway/passthrough/completions.ts';
import { Offers } from '../gateway/passthrough/offers.ts';
import { Prompts } from '../gateway/passthrough/prompts.ts';
import { Resources } from '../gateway/passthrough/resources.ts';
import { ServerReads } from '../gateway/passthrough/server-reads.ts';
import { Subscriptions } from '../gateway/passthrough/subscriptions.ts';
import { PlanChecker } from '../gateway/plans/plan-checker.ts';
import { Plans } from '../gateway/plans/plans.ts';
import { argumentDescriber } from '../gateway/previews/argument-describer.ts';
import { CallObserver } from '../gateway/previews/call-observer.ts';
import { fileDescriber } from '../gateway/previews/file-describer.ts';
import { Previews } from '../gateway/previews/previews.ts';
import { recipientDescriber } from '../gateway/previews/recipient-describer.ts';
import { recordDescriber } from '../gateway/previews/record-describer.ts';
import { sqlDescriber } from '../gateway/previews/sql-describer.ts';
import { Results } from '../gateway/results/results.ts';
import { Rules } from '../gateway/rules/rules.ts';
import { Runs } from '../gateway/runs/runs.ts';
import { builtIns, Tools } from '../gateway/tools/tools.ts';
import { apiDriver } from '../gateway/upstreams/api-driver.ts';
import { SourceHealth } from '../gateway/upstreams/source-health.ts';
import { ToolServerDriver } from '../gateway/upstreams/tool-server-driver.ts';
import { Upstreams } from '../gateway/upstreams/upstreams.ts';
import { Help } from '../help/help.ts';
import { Backups } from '../housekeeping/backups.ts';
import { Housekeeping } from '../housekeeping/housekeeping.ts';
import { Consents } from '../oauth-server/consents.ts';
import { Phones } from '../phones/phones.ts';
import type { Background } from '../platform/background.ts';
import type { Clock } from '../platform/clock.ts';
import type { LoginShell } from '../platform/login-shell.ts';
import { ToolServerPool } from '../sources/mcp/pool.ts';
import { SignIns } from '../sources/oauth/sign-ins.ts';
import type { Outbound } from '../sources/outbound.ts';
import type { Store } from '../store/store.ts';
import type { Vault } from '../vault/vault.ts';
import { Webhooks } from '../webhooks/webhooks.ts';

/** What `startNova` creates before the parts. Tests supply their own clock, resolver and keychain through these. */
interface Foundations {
  dataDir: string;
  /** The data folder, and any other that may hold Nova's data. */
  ownFolders: string[];
  docsDir: URL;
  /** Nova's own address. */
  url: string;
  clock: Clock;
  store: Store;
  vault: Vault;
  outbound: Outbound;
  background: Background;
  openBrowser: (url: string) => Promise<void>;
  loginShell: LoginShell;
  home: string;
  log: (line: string) => void;
}

/** Only the wiring and tests use this type. Each part declares the few others that it needs. */
export type Parts = ReturnType<typeof buildParts>;

/** Builds the parts in dependency order: each is given only parts that were built before it. */
// oxlint-disable-next-line typescript/explicit-function-return-type -- `Parts` is derived from it.
export function buildParts(foundations: Foundations) {
  const { dataDir, docsDir, clock, store, vault, outbound, background, openBrowser, loginShell, home, log } =
    foundations;
  const events = new EventEmitter<NovaEvents>();
  const explain = (failure: unknown): NovaError => {
    const error = store.database.explain(failure);
    if (error instanceof NovaError) return error;
    log(vault.maskEverywhere(error instanceof Error ? (error.stack ?? error.message) : String(error)));
    return new NovaError('internal_error', 'Nova failed unexpectedly. Its error output has the details.');
  };
  const help = new Help(docsDir);
  const webhooks = new Webhooks({ store, clock, vault, outbound });

  // Connections and the catalogue.
  const sessions = new Sessions(clock);
  const projects = new Projects(home);
  const rates = new RateLimiter();
  const credits = new Credits({ store, clock });
  const connections = new Connections({ store, clock, credits });
  const catalogue = new Catalogue({ store, clock, vault, events });
  const names = new Names({ catalogue, events }, builtIns.keys());
  const finder = new Finder({ dataDir, store, catalogue });

  // Access to the sources.
  const health = new SourceHealth({ store, clock, vault, events });
  const network = { clock, outbound, credentials: vault };
  const signIns = new SignIns({ ...network, openBrowser, onSignedIn: (id): void => upstreams.signedIn(id) });
  const pool = new ToolServerPool({
    ...network,
    loginShell,
    home,
    signIns,
    onListing: (...listed) => toolServers.record(...listed),
    observe: (server) => health.observe(server),
    onResourceUpdated: (...update) => events.emit('resourceUpdated', ...update),
  });
  const toolServers: ToolServerDriver = new ToolServerDriver({
    store,
    events,
    pool,
    catalogue,
    finder,
    health,
    explain,
  });
  const drivers = {
    mcp: toolServers,
    api: apiDriver({ store, clock, vault, outbound, signIns, catalogue, health }),
  };
  const upstreams: Upstreams = new Upstreams({ store, catalogue, health, drivers });

  // The records of calls.
  const activity = new ActivityLog({ store, clock, events, vault });
  const results = new Results({ clock, dataDir, background });
  const jobs = new Jobs({ dataDir, store, clock, explain });

  // Previews, the copies for undo, and approvals.
  const localFiles = new LocalFiles(foundations);
  const forUndo = { store, copyFolder: new CopyFolder(dataDir), fileLocks: new FileLocks() };
  const fileCopies = new FileCopies({ ...forUndo, localFiles, events });
  const describers = [
    sqlDescriber,
    recordDescriber({ store, clock }),
    fileDescriber({ vault, localFiles }),
    recipientDescriber(store),
    argumentDescriber,
  ];
  const previews = new Previews(describers, explain);
  const observer = new CallObserver({ store, clock, vault, activity, previews, report: explain });
  const requestArguments = new RequestArguments({ store, vault });
  const requestPreviews = new RequestPreviews({
    store,
    vault,
    events,
    catalogue,
    previews,
    requestArguments,
    report: explain,
  });
  const rules = new Rules({ store, clock, catalogue, home });
  const holds = new Holds({ clock, events });
  const forApprovals = { store, clock, catalogue, holds, requestArguments, requestPreviews };
  const approvals = new Approvals({ ...forApprovals, events, activity, observer });
  const asking = new Asking({ store, approvals, holds });
  const keptResults = new KeptResults({ store, clock, jobs, approvals });
  const planHistory = new PlanHistory({ store, clock, approvals, keptResults });
  const begunEdits = new BegunEdits(approvals);
  const suggestions = new Suggestions({ ...forApprovals, rules, home });
  const approvalViews = new ApprovalViews({ ...forApprovals, suggestions });

  // The gate.
  const argumentChecker = new ArgumentChecker();
  const forChecks = { store, clock, connections, catalogue, rates, credits, upstreams };
  const checker = new Checker({ ...forChecks, names, sessions, argumentChecker, rules });
  const sender = new SourceSender({ store, vault, approvals, credits, activity, upstreams, fileCopies });
  const lookUps = new LookUps({ clock, catalogue, activity, observer, checker, sender });
  const forAsking = { clock, vault, activity, approvals, asking, planHistory, lookUps };
  const approvalStep = new ApprovalStep({ ...forAsking, rules, webhooks, requestArguments });
  const inFlight = new CallsInFlight();
  const forGates = { vault, activity, projects, upstreams, checker, sender, inFlight };
  const gate = new Gate({ ...forGates, asking, keptResults, approvalStep, observer });
  const readGate = new ReadGate({ ...forGates, rules });

  // The other ways to the gate: plans, the person's own runs, and phones.
  const planChecker = new PlanChecker({ planHistory, credits, checker, asking, approvalStep });
  const forRunning = { store, keptResults, checker, planChecker, gate, explain };
  const plans = new Plans({ ...forAsking, ...forRunning, projects, approvalStep, inFlight });
  const runs = new Runs({ ...forApprovals, ...forRunning, approvals, lookUps, plans });
  const phones = new Phones({
    store,
    clock,
    vault,
    events,
    outbound,
    approvals,
    approvalViews,
    begunEdits,
    requestPreviews,
    runs,
    explain,
  });

  // The MCP features: resources, prompts and tools.
  const offers = new Offers({ store, pool, catalogue });
  const serverReads = new ServerReads({ vault, pool, readGate, catalogue });
  const resources = new Resources({ vault, help, readGate, offers, serverReads });
  const prompts = new Prompts({ store, vault, help, readGate, offers, serverReads, resources });
  const completions = new Completions({ vault, prompts, resources, serverReads });
  const subscriptions = new Subscriptions({ events, pool, checker, readGate, resources, explain });
  const answers = new Answers({ store, clock, gate, plans, jobs, results, resources, webhooks });
  const forBuiltIns = {
    store,
    help,
    connections,
    sessions,
    projects,
    catalogue,
    names,
    finder,
    approvals,
    keptResults,
    requestArguments,
    jobs,
    results,
  };
  const tools = new Tools({ ...forBuiltIns, events, checker, readGate, answers });

  const backlogs = new Backlogs({ clock, events });
  const consents = new Consents({ store, clock, events });
  const backups = new Backups({ dataDir, clock, background });
  const housekeeping = new Housekeeping({ store, clock, backups, results, jobs, fileCopies, explain });

  return {
    ...foundations,
    events,
    explain,
    sessions,
    rates,
    connections,
    catalogue,
    names,
    finder,
    health,
    signIns,
    pool,
    toolServers,
    upstreams,
    activity,
    ...forUndo,
    observer,
    rules,
    holds,
    approvals,
    keptResults,
    suggestions,
    begunEdits,
    approvalViews,
    requestArguments,
    requestPreviews,
    results,
    jobs,
    checker,
    lookUps,
    gate,
    plans,
    runs,
    phones,
    resources,
    prompts,
    completions,
    subscriptions,
    tools,
    backlogs,
    consents,
    backups,
    housekeeping,
  };
}
