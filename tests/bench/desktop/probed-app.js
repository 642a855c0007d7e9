// Runs the given main script, and prints the time at which each window is on screen with the marker drawn.
import { once } from 'node:events';
import { pathToFileURL } from 'node:url';
import { app } from 'electron';

const whenDrawn = `new Promise((resolve) => {
  const look = () => requestAnimationFrame(document.body.textContent.includes('MARKER') ? resolve : look);
  look();
})`;

app.on('browser-window-created', async (_event, window) => {
  await Promise.all([once(window, 'show'), window.webContents.executeJavaScript(whenDrawn)]);
  console.log(Date.now());
});

await import(pathToFileURL(process.env.MAIN_SCRIPT).href);
