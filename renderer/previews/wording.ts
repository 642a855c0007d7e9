import type { Warning } from '../../shared/contract/previews.ts';
import type { Labelled } from '../ui/marks.tsx';

/** The gravest first. Red is for what is lost, and amber for what deserves a second look. */
export const warningKinds: Record<Warning['code'], Labelled> = {
  affects_all_rows: { label: 'Affects all rows', tone: 'danger' },
  replaces_file: { label: 'Overwrites a file', tone: 'danger' },
  already_sent: { label: 'Already sent', tone: 'danger' },
  holds_credential: { label: 'Sends a credential', tone: 'warn' },
  new_recipient: { label: 'New recipient', tone: 'warn' },
  unknown_id: { label: 'Unknown ID', tone: 'warn' },
};

export function fileName(path: string): string {
  return path.split(/[\\/]/).at(-1) ?? path;
}

/** Null if it only repeats the title. A path in the project is shown from there, since the project is named beside it. */
export function shownSubject(
  { subject, project }: { subject: string | null; project: string | null },
  title: string,
): string | null {
  if (!subject || subject === title) return null;
  if (project === null || /[\\/]\.\.[\\/]/.test(subject)) return subject;
  const fromProject = (part: string): string =>
    part.startsWith(`${project}/`) || part.startsWith(`${project}\\`) ? part.slice(project.length + 1) : part;
  return subject.split(' → ').map(fromProject).join(' → ');
}

/** A row cuts its text at the end, where a path says the most. So a long one keeps only its last folder and its name. */
export function withShortPaths(subject: string): string {
  const short = (part: string): string =>
    part.length > 25 ? part.replace(/^(?:[a-z]:|…)?[\\/].*(?=[\\/][^\\/]+[\\/][^\\/]+$)/i, '…') : part;
  return subject.split(' → ').map(short).join(' → ');
}
