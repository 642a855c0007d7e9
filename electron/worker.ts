import { scanResultTask } from './gateway/results/scan-task.ts';
import { serveTasks } from './platform/background.ts';
import { outlineDocumentTask, readDocumentTask } from './sources/openapi/tasks.ts';
import { countActivityTask, findActivityTask } from './store/activity-queries.ts';
import { backupTask } from './store/backups.ts';

export default serveTasks([
  readDocumentTask,
  outlineDocumentTask,
  scanResultTask,
  findActivityTask,
  countActivityTask,
  backupTask,
]);
