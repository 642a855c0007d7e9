import type { Task } from '../../platform/background.ts';
import type { Page, PageRequest } from './pages.ts';
import { readWhole } from './result-files.ts';

export type Scan = { request: PageRequest } & (
  | { kind: 'digest'; text: string }
  | { kind: 'pointer'; path: string; pointer: string }
  | { kind: 'pattern'; path: string; pattern: string }
);

/** Whatever has to go through a whole result. Only a digest can come to nothing: when the text is no list. */
export const scanResultTask: Task<Scan, Page | undefined> = {
  name: 'scan-result',
  async run(scan) {
    if (scan.kind === 'digest') {
      const { pageOfItems } = await import('./json-text.ts');
      return pageOfItems(scan.text, scan.request);
    }
    if (scan.kind === 'pointer') {
      const { pageAtPointer } = await import('./pick.ts');
      return pageAtPointer(String(await readWhole(scan.path)), scan.pointer, scan.request);
    }
    const { pageOfMatches } = await import('./matches.ts');
    return pageOfMatches(await readWhole(scan.path), scan.pattern, scan.request);
  },
};
