export { moment } from '../../shared/moments.ts';
export { listed } from '../../shared/text.ts';

export function count(amount: number, one: string, many = `${one}s`): string {
  return `${amount.toLocaleString()} ${amount === 1 ? one : many}`;
}

/** Counts each part, and leaves out those that there are none of. */
export function tally(parts: Parameters<typeof count>[]): string[] {
  return parts.filter(([amount]) => amount > 0).map((part) => count(...part));
}

/** An API's description starts with its title, which is already on screen. */
export function besidesTitle(description: string, title: string | null): string {
  const [firstLine = ''] = description.split('\n', 1);
  return firstLine === title ? description.slice(firstLine.length).trim() : description;
}

export function duration(ms: number): string {
  if (ms < 1) return '<1 ms';
  if (ms < 1000) return `${Math.round(ms)} ms`;
  return ms < 60_000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.round(ms / 60_000)} min`;
}
