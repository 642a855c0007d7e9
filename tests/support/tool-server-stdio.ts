import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';

/**
 * A local tool server with bad habits, chosen by its arguments. It speaks the protocol by hand, so that it
 * starts in milliseconds.
 *
 * stubborn: ignores the end of its input and SIGTERM.   hang: never answers.   crash: exits as it starts.
 */
const habits = new Set(process.argv.slice(2));
const send = (message: object) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const STUBBORN = 'process.on("SIGTERM", () => {}); setTimeout(() => {}, 120_000); console.log("ready")';

async function startChild(detached: boolean) {
  const child = spawn(process.execPath, ['-e', STUBBORN], { detached, stdio: ['ignore', 'pipe', 'ignore'] });
  await new Promise((resolve) => child.stdout.once('data', resolve));
  child.stdout.destroy();
  child.unref();
  return child.pid;
}

const tools: Record<string, (args: any) => unknown> = {
  about: () => ({ pid: process.pid, env: process.env, cwd: process.cwd(), args: [...habits] }),
  breed: async () => [process.pid, await startChild(false), await startChild(true)],
  wait: ({ ms }) => sleep(ms, process.pid),
  complain: ({ text }) => new Promise((resolve) => process.stderr.write(text, () => resolve(true))),
  jam: () => habits.add('hang') && new Promise(() => {}),
  dump: ({ bytes }) => 'x'.repeat(bytes),
  die: () => process.stderr.write('Out of cheese.\n', () => process.exit(3)) && new Promise(() => {}),
};

const methods: Record<string, (params: any) => unknown> = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'local', version: '1.0.0' },
  }),
  'tools/list': () => ({
    tools: Object.keys(tools).map((name) => ({ name, inputSchema: { type: 'object' } })),
  }),
  'tools/call': async ({ name, arguments: args }) => ({
    content: [{ type: 'text', text: JSON.stringify(await tools[name]!(args)) }],
  }),
};

console.log('Listening on standard input.');
console.error(`Started as ${process.pid}.`);
if (habits.has('crash')) {
  console.error(`The key ${process.env.API_KEY} is not valid.`);
  process.exit(2);
}
if (habits.has('stubborn')) {
  process.on('SIGTERM', () => {});
  setTimeout(() => {}, 120_000);
}
createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id !== undefined && !habits.has('hang')) send({ id, result: await methods[method]!(params) });
});
