import { once } from 'node:events';
import { createServer } from 'node:net';
import { dialog } from 'electron';

export async function isFree(port: number): Promise<boolean> {
  const server = createServer();
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
    await once(server.close(), 'close');
    return true;
  } catch {
    return false;
  }
}

/** Offers the next free port in place of a taken one. Answers with the port to try, or null to quit. */
export async function askForPort(taken: number): Promise<number | null> {
  let free = taken;
  do free = free < 65_535 ? free + 1 : 1024;
  while (!(await isFree(free)));
  const { response } = await dialog.showMessageBox({
    type: 'warning',
    title: 'Nova',
    message: `Another program is using port ${taken}`,
    detail: `Close that program and try again, or move Nova to port ${free}. Assistants that connect by address will then need the new one.`,
    buttons: ['Try again', `Use port ${free}`, 'Quit'],
    defaultId: 0,
    cancelId: 2,
  });
  return [taken, free][response] ?? null;
}
