import { execFileSync, spawnSync } from 'node:child_process';
import { rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { expect, onTestFinished, test } from 'vitest';
import { MiB } from '../../shared/limits.ts';
import { refusalOf } from '../support/gate-scene.ts';
import { startToolServer } from '../support/tool-server.ts';
import { ServedNova } from './served-nova.ts';

/** Runs a command with a small disk at `folder`, in a mount namespace that nothing else sees. */
function onOwnDisk(folder: string, options: string) {
  return ['unshare', '-rm', 'sh', '-c', `mount -t tmpfs -o ${options} disk "$0" && exec "$@"`, folder];
}

const works = ([command, ...args]: string[]) => spawnSync(command!, args).status === 0;
const canMount = works([...onOwnDisk(tmpdir(), 'size=1m'), 'true']);
const NO_MOUNT = 'NOT TESTED: a disk of its own needs Linux, unshare and unprivileged user namespaces';

interface Fault {
  wrapper(nova: ServedNova): string[];
  begin(nova: ServedNova): void;
  end(nova: ServedNova): void;
}

const ballastOf = (nova: ServedNova) => `/proc/${nova.pid}/root${nova.disk}/ballast`;
const fullDisk: Fault = {
  wrapper: (nova) => onOwnDisk(nova.disk, 'size=16m'),
  begin: (nova) => expect(() => writeFileSync(ballastOf(nova), Buffer.alloc(16 * MiB))).toThrow('ENOSPC'),
  end: (nova) => rmSync(ballastOf(nova)),
};

// Linux will not remount a disk read-only under an open database. With this limit, every write fails just the same.
const limitFiles = (nova: ServedNova, bytes: string) =>
  void execFileSync('prlimit', [`--pid=${nova.pid}`, `--fsize=${bytes}:`]);
const unwritableDisk: Fault = {
  wrapper: () => [],
  begin: (nova) => limitFiles(nova, '0'),
  end: (nova) => limitFiles(nova, 'unlimited'),
};

test.for([
  ['is full', fullDisk, canMount, NO_MOUNT],
  ['stops taking writes', unwritableDisk, works(['prlimit', '--version']), 'NOT TESTED: needs prlimit'],
] as const)(
  'while the disk %s, writes are refused and reads go on, and afterwards Nova carries on',
  { timeout: 120_000 },
  async ([, fault, possible, whyNot], { skip }) => {
    skip(!possible, whyNot);
    const nova = new ServedNova();
    const tools = [{ name: 'pay' }, { name: 'statement', readOnly: true, run: () => 'x'.repeat(100_000) }];
    const upstream = await startToolServer({ tools });
    onTestFinished(async () => {
      await Promise.all([nova.close(), upstream.close()]);
    });
    await nova.start({ wrapper: fault.wrapper(nova) });
    await nova.addServer('bank', upstream.url);
    const free = await nova.addConnection({ dailyCredits: 10 });
    const asking = await nova.addConnection({ askBeforeWrites: true });
    const call = ({ token }: { token: string }, tool: string, args = {}): Promise<any> =>
      nova.clientFor(token).operations.call({ id: `mcp__bank__${tool}`, arguments: args });
    const { approval_id: id } = (await refusalOf(call(asking, 'pay'))).detail;
    await nova.admin.approvals.approve({ id });

    fault.begin(nova);
    const refusals = [
      await refusalOf(call(free, 'pay')),
      await refusalOf(call(asking, 'pay')),
      await refusalOf(call(asking, 'pay', { other: true })),
      await refusalOf(nova.addConnection()),
      await refusalOf(nova.admin.secrets.create({ name: 'Key', value: 'not-stored' })),
    ];
    for (const { code, message } of refusals) {
      expect({ code, message }).toEqual({
        code: 'storage_unavailable',
        message: expect.stringContaining('full or read-only'),
      });
    }
    expect((await call(free, 'statement'))._meta['nova/overflow'].recovery).toBe('none');
    expect((await nova.admin.connections.list()).data).toHaveLength(2);
    expect((await nova.admin.activity.list()).object).toBe('list');
    expect(upstream.calls.map(({ name }) => name)).toEqual(['statement']);

    fault.end(nova);
    expect((await nova.admin.connections.get({ id: free.id })).creditsLeft).toBe(10);
    await call(free, 'pay');
    await call(asking, 'pay');
    expect((await call(free, 'statement'))._meta['nova/overflow'].recovery).toBe('workspace');
    expect(upstream.calls.filter(({ name }) => name === 'pay')).toHaveLength(2);
    const { data: rows } = await nova.admin.activity.list();
    expect(rows.filter(({ errorCode }) => errorCode === 'storage_unavailable')).toHaveLength(3);
    expect(nova.surprises()).toBe('');
  },
);

test('on a read-only disk, Nova says in plain words why it cannot start', async ({ skip }) => {
  skip(!canMount, NO_MOUNT);
  const nova = new ServedNova();
  onTestFinished(() => nova.close());
  await expect(nova.start({ wrapper: onOwnDisk(nova.disk, 'ro') })).rejects.toThrow(
    /ended with 1: .*data folder.*can be written to/,
  );
  expect(nova.surprises()).toBe('');
});
