export function count(amount: number, one: string, many = `${one}s`): string {
  return `${amount.toLocaleString()} ${amount === 1 ? one : many}`;
}

export function listed(items: string[]): string {
  return new Intl.ListFormat('en').format(items);
}

/** An API's description starts with its title, which is already on screen. */
export function besidesTitle(description: string, title: string | null): string {
  const [firstLine = ''] = description.split('\n', 1);
  return firstLine === title ? description.slice(firstLine.length).trim() : description;
}

/** A time of day, with the date unless it is today. Never "2 minutes ago", which would go stale on screen. */
export function moment(iso: string): string {
  const date = new Date(iso);
  const now = new Date();
  const isToday = date.toDateString() === now.toDateString();
  return date.toLocaleString(undefined, {
    hour: 'numeric',
    minute: '2-digit',
    ...(!isToday && { month: 'short', day: 'numeric' }),
    ...(!isToday && date > now && { weekday: 'short' }),
    ...(date.getFullYear() !== now.getFullYear() && { year: 'numeric' }),
  });
}

export function duration(ms: number): string {
  if (ms < 1) return '<1 ms';
  if (ms < 1000) return `${Math.round(ms)} ms`;
  return ms < 60_000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.round(ms / 60_000)} min`;
}
