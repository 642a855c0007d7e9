import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { app, dialog } from 'electron';
import { messageOf } from '../../shared/errors.ts';
import { NOT_INSTALLED } from '../platform/installation.ts';

/** Ends in a start from Applications, or in none. Nothing of Nova's data is touched meanwhile. */
export async function offerMoveToApplications(): Promise<void> {
  // Chromium's profile would otherwise go to the folder of Panic's editor.
  app.setPath('userData', mkdtempSync(join(tmpdir(), 'nova-')));
  await app.whenReady();
  app.focus({ steal: true });
  // With nothing else running, Electron would not deliver the answer of the asynchronous kind until its next event.
  const response = dialog.showMessageBoxSync({
    type: 'question',
    message: 'Move Nova to your Applications folder?',
    detail: 'Assistants need to find Nova in the same place every time, so it cannot run from here.',
    buttons: ['Move to Applications', 'Quit'],
    defaultId: 0,
    cancelId: 1,
  });
  try {
    if (response === 0 && app.moveToApplicationsFolder()) return;
  } catch (error) {
    dialog.showErrorBox('Nova could not move itself', `${messageOf(error)}\n\n${NOT_INSTALLED}`);
  }
  app.quit();
}
