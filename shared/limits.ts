export const KiB = 1024;
export const MiB = 1024 * KiB;

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export const DEFAULT_PORT = 6682;

export const limits = {
  requestBytes: 16 * MiB,
  documentBytes: 128 * MiB,
  upstreamResponseBytes: 64 * MiB,
  jsonDepth: 200,
  /** A request's values are gone through more often than an answer's, so it may have fewer. */
  requestValues: 650_000,
  answerValues: 1_000_000,
  resultParts: 10_000,
  batchMessages: 256,
  /** Of each kind of thing that one peer can make Nova hold, such as its open requests. */
  heldBytes: 64 * MiB,
  largeAnswerBytes: 512 * KiB,
  largeAnswersAtOnce: 3,
  openRequests: 2000,
  sourcesPerWorkspace: 1000,
  operationsPerWorkspace: 100_000,
  absentPins: 1000,
  absentPinBytes: 4 * MiB,
  unreviewedBytes: 32 * MiB,
  callsInFlight: 256,
  pendingApprovals: 50,
  planSteps: 100,
  pendingApprovalBytes: 32 * MiB,
  sessionProcesses: 100,
  pageRows: 100,
  descriptionChars: 2048,
  changesPerConnection: 250_000,
  unsentChangesPerConnection: 10_000,
  uriChars: 8 * KiB,
  storedResultBytes: 1024 * MiB,
  rememberedBytes: 44 * MiB,
  copiedFileBytes: 10 * MiB,
  copiedBytes: 1000 ** 3,
} as const;

export const lifetimes = {
  sessionGap: 30 * MINUTE,
  session: 8 * HOUR,
  pendingApproval: 12 * HOUR,
  /** Of a request while the person is away, a result until it is collected, and what a stopped plan has sent. */
  longestWait: 7 * DAY,
  grantedApproval: 15 * MINUTE,
  denial: 5 * MINUTE,
  uncertainWrite: 15 * MINUTE,
  storedResult: DAY,
  upstreamRequest: 10 * MINUTE,
  idleProcess: 10 * MINUTE,
} as const;
