/**
 * Nova against a bare byte proxy and mcp-hub, with permissions, validation, the envelope and the log on.
 * Arguments choose parts: calls, list, start, memory. Linux only.
 */
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { cpus, networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { installOutside } from '../support/outside-packages.ts';
import { interleaved, medianMilliseconds, millisecondsOf, perSecond, report } from './gateway/measures.ts';
import { newFolder, startFloor, startHub, startNova, startUpstream } from './gateway/programs.ts';
import { connectStreamable, eras, type Era, type Wire } from './gateway/wire.ts';

const hubCli = join(installOutside('nova-rival', ['mcp-hub@4.2.1']), 'mcp-hub/dist/cli.js');

// mcp-hub listens on every interface and fetches a catalogue, so all of this runs where there is only loopback.
if (Object.keys(networkInterfaces()).some((name) => name !== 'lo')) {
  const script = 'ip link set lo up && exec "$@"';
  const { status, error } = spawnSync('unshare', ['-rn', 'sh', '-c', script, 'sh', ...process.argv], {
    stdio: 'inherit',
  });
  if (error) console.error('This benchmark needs Linux, with unshare (util-linux) and ip (iproute2).');
  process.exit(status ?? 1);
}

const ROUNDS = 7;
const upstream = await startUpstream();
const serverAt = (era: Era, tools = 20) => `${upstream.url}/${era}/${tools}`;
const caller = (wire: Wire, name: string) => () =>
  wire.ask('tools/call', { name, arguments: { message: 'Hello' } });

async function novaWith(era: Era, tools?: number) {
  const nova = await startNova();
  await nova.addServer('bench', serverAt(era, tools));
  const token = await nova.addToken({ toolLoading: 'full', maxListedTools: 10_000 });
  const connect = () => connectStreamable(`${nova.url}/mcp`, era, token);
  return { ...nova, connect, wire: await connect() };
}

async function calls(era: Era) {
  const [nova, floor, hub] = [
    await novaWith(era),
    await startFloor(upstream.url),
    await startHub(hubCli, { bench: serverAt(eras[0]) }),
  ];
  const callers = {
    read: caller(nova.wire, 'mcp__bench__echo'),
    write: caller(nova.wire, 'mcp__bench__write'),
    floor: caller(await connectStreamable(`${floor.url}/${era}/20`, era), 'echo'),
    hub: caller(hub.wire, 'bench__echo'),
  };
  assert.match((await callers.read()).content[0].text, /^<untrusted-data/);
  const each = (measure: (call: () => Promise<unknown>) => Promise<number>) =>
    Object.fromEntries(Object.entries(callers).map(([name, call]) => [name, () => measure(call)]));
  await interleaved(
    1,
    each((call) => perSecond(5000, 16, call)),
  );
  const time = await interleaved(
    ROUNDS,
    each((call) => medianMilliseconds(1000, call)),
  );
  const rate = await interleaved(
    ROUNDS,
    each((call) => perSecond(3000, 16, call)),
  );
  report(`Median read, ${era}`, 'ms', time.read!, ['floor', time.floor!], { atMost: 1.5 });
  report(`Median write, ${era}`, 'ms', time.write!, ['floor', time.floor!], { atMost: 2 });
  report(`Reads a second, 16 at once, ${era}`, '/s', rate.read!, ['mcp-hub', rate.hub!], { atLeast: 2 });
  report(`Writes a second, 16 at once, ${era}`, '/s', rate.write!, ['mcp-hub', rate.hub!], { atLeast: 1.5 });
  const [last] = (await nova.admin().activity.list({ limit: 1 })).data;
  assert.equal(last?.id, `act_${1 + 2 * (5000 + ROUNDS * 4000)}`, 'Every call has its row in the log.');
  await Promise.all([nova.stop(), floor.stop(), hub.stop()]);
}

async function list(era: Era) {
  const [nova, hub] = [await novaWith(era, 3200), await startHub(hubCli, { bench: serverAt(eras[0], 3200) })];
  const lister = (wire: Wire) => () =>
    medianMilliseconds(10, async () => assert.ok((await wire.ask('tools/list')).tools.length >= 3200));
  const time = await interleaved(ROUNDS, { nova: lister(nova.wire), hub: lister(hub.wire) });
  report(`tools/list, 3,200 tools in full, ${era}`, 'ms', time.nova!, ['mcp-hub', time.hub!], { atMost: 1 });
  await Promise.all([nova.stop(), hub.stop()]);
}

async function start(era: Era) {
  const dataDir = newFolder();
  const first = await startNova(dataDir);
  await first.addServer('hung', `${upstream.url}/hung`, { test: false });
  for (let index = 1; index < 100; index++) await first.addServer(`server${index}`, serverAt(era));
  const token = await first.addToken();
  await first.stop();
  const timed = (launch: () => Promise<{ stop(): Promise<void> }>) => async () => {
    let program: Awaited<ReturnType<typeof launch>> | undefined;
    const time = await millisecondsOf(async () => (program = await launch()));
    await program!.stop();
    return time;
  };
  const time = await interleaved(ROUNDS, {
    hub: timed(() => startHub(hubCli, { bench: serverAt(eras[0]) })),
    nova: timed(async () => {
      const nova = await startNova(dataDir);
      await caller(await connectStreamable(`${nova.url}/mcp`, era, token), 'mcp__server50__echo')();
      return nova;
    }),
  });
  report(`Start to first call, 100 servers, ${era}`, 'ms', time.nova!, ['mcp-hub', time.hub!], { atMost: 1 });
}

/** Resident memory after each quarter of 200,000 calls. */
async function memoryOver(program: { wire: Wire; residentMegabytes(): number }, tool: string) {
  const readings: number[] = [];
  while (readings.length < 4) {
    await perSecond(50_000, 16, caller(program.wire, tool));
    await sleep(1000);
    readings.push(program.residentMegabytes());
  }
  return readings;
}

let hubMemory: number[] | undefined;

async function memory(era: Era) {
  if (!hubMemory) {
    const hub = await startHub(hubCli, { bench: serverAt(eras[0]) });
    hubMemory = await memoryOver(hub, 'bench__echo');
    await hub.stop();
  }
  const nova = await novaWith(era);
  const readings = await memoryOver(nova, 'mcp__bench__echo');
  report(`Memory after 200,000 calls, ${era}`, 'MB', readings.at(-1)!, ['target', 160], { atMost: 1 });
  console.log(
    `  by quarters: Nova ${readings.map(Math.round).join(', ')}; mcp-hub ${hubMemory.map(Math.round).join(', ')}`,
  );
  // mcp-hub is spared the sessions: closing each one overflows its stack, and 2,000 take many minutes.
  for (let index = 0; index < 2000; index++) {
    const wire = await nova.connect();
    await caller(wire, 'mcp__bench__echo')();
    // The other half are abandoned.
    if (index % 2 === 0) await wire.close();
  }
  await sleep(1000);
  console.log(`  after 2,000 sessions more: ${Math.round(nova.residentMegabytes())}`);
  await nova.stop();
}

console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}`);
const chosen = process.argv.slice(2);
for (const part of [calls, list, start, memory]) {
  if (chosen.length === 0 || chosen.includes(part.name)) for (const era of eras) await part(era);
}
process.exit();
