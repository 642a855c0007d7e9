import { Notification } from 'electron';
import { appIcon } from './icons.ts';
import type { NotificationText } from './notification-texts.ts';
import { plainLine } from './plain-text.ts';

const MOST_SHOWN = 4;

/** Linux's notification servers read the body as markup. */
function escapeBody(text: string): string {
  if (process.platform !== 'linux') return text;
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** One notification for each of the latest few topics, so that they never fill the screen. */
export class Notifications {
  readonly #shown = new Map<string, Notification>();

  show(topic: string, { title, body }: NotificationText, onClick: () => void): void {
    if (!Notification.isSupported()) return;
    const isRepeat = this.#shown.has(topic);
    this.withdraw(topic);
    const notification = new Notification({
      title: plainLine(title, 100),
      body: escapeBody(plainLine(body, 300)),
      silent: isRepeat,
      // macOS shows the app's icon already.
      ...(process.platform !== 'darwin' && { icon: appIcon }),
    });
    notification.on('click', onClick);
    notification.show();
    // Keeping a reference also matters: a garbage-collected notification no longer reports clicks.
    this.#shown.set(topic, notification);
    for (const oldest of [...this.#shown.keys()].slice(0, -MOST_SHOWN)) this.withdraw(oldest);
  }

  withdraw(topic: string): void {
    this.#shown.get(topic)?.close();
    this.#shown.delete(topic);
  }
}
