// Preloaded into a `nova` process, so that it chooses its folders as on macOS.
import Sqlite from 'better-sqlite3';

// SQLite's addon is chosen by the platform too, so it is loaded first.
new Sqlite(':memory:').close();
Object.defineProperty(process, 'platform', { value: 'darwin' });
