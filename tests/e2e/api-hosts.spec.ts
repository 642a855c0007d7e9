import { whenRead } from '../../electron/commands/when-read.ts';
import { openApi } from '../support/api-server.ts';
import { audit, EVERYTHING, expect, goTo, openTab, pastFirstRun, press, test } from './scene.ts';

test("another host is allowed in one step, and removed among the API's settings", async ({ launch }) => {
  const nova = await launch();
  const page = await pastFirstRun(nova);
  const at = (host: string) => ({ post: { servers: [{ url: `https://${host}` }] } });
  const document = openApi({
    '/folders': { get: {} },
    '/files': at('upload.drive.example'),
    '/zips': at('zip.drive.example'),
  });
  const { id } = await whenRead(
    nova.admin,
    await nova.admin.apis.register({
      name: 'drive',
      baseUrl: 'http://127.0.0.1:9',
      allowPrivateNetwork: true,
      document,
    }),
  );

  await goTo(page, 'Sources');
  await press(page, /^drive/);
  await expect(page.getByText('1 tool needs another host: upload.drive.example')).toBeVisible();
  await audit(page, 'wanted-hosts');
  await press(page, 'Allow upload.drive.example');
  await expect(page.getByText('1 fault.')).toBeVisible();

  const { id: connectionId } = await nova.admin.connections.create({
    name: 'Cursor',
    permissions: EVERYTHING,
  });
  await nova.admin.rules.create({ connectionId, operationIds: ['api__drive__post_files'] });
  await openTab(page, 'Settings');
  await page.getByRole('button', { name: 'Remove upload.drive.example' }).scrollIntoViewIfNeeded();
  await audit(page, 'allowed-hosts');
  await press(page, 'Remove upload.drive.example');
  await press(page, 'Allow upload.drive.example');
  await expect(page.getByRole('alertdialog').or(page.getByRole('dialog'))).toContainText('1 standing rule');
  expect((await nova.admin.apis.get({ id })).allowedHosts).toEqual([]);
});
