import type { Task } from '../../platform/background.ts';
import { pageOfItems } from './json-text.ts';
import { pageOfMatches } from './matches.ts';
import type { ResultPage, PageRequest } from './pages.ts';
import { pageAtPointer } from './pick.ts';
import { readWhole } from './result-files.ts';

export type Scan = { request: PageRequest } & (
  | { kind: 'digest'; text: string }
  | { kind: 'pointer'; path: string; pointer: string }
  | { kind: 'pattern'; path: string; pattern: string }
);

/** The reads that scan a whole result. Returns undefined for a digest of text that is not a JSON list. */
export const scanResultTask: Task<Scan, ResultPage | undefined> = {
  name: 'scan-result',
  async run(scan) {
    if (scan.kind === 'digest') return pageOfItems(scan.text, scan.request);
    if (scan.kind === 'pointer')
      return pageAtPointer(String(await readWhole(scan.path)), scan.pointer, scan.request);
    return pageOfMatches(await readWhole(scan.path), scan.pattern, scan.request);
  },
};
