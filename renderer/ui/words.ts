export function count(amount: number, one: string, many = `${one}s`): string {
  return `${amount.toLocaleString()} ${amount === 1 ? one : many}`;
}

export function listed(items: string[]): string {
  return new Intl.ListFormat('en').format(items);
}

const initialisms = /\b(id|url|uri|api|html|sql|uid)\b/g;

/** `send_invoice` and `sendInvoice` become "Send invoice". Anything odder stays exactly as it is. */
export function humanize(name: string): string {
  if (!/^[a-z]([_/-]?[a-z\d]){0,100}$/i.test(name)) return name;
  const words = name
    .replace(/([a-z\d])([A-Z])/g, '$1 $2')
    .replace(/[_/-]/g, ' ')
    .toLowerCase()
    .replace(initialisms, (word) => word.toUpperCase());
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/** The source and the original name in an id such as `mcp__github__create_issue`. */
export function splitOperationId(id: string): { source: string | null; name: string } {
  const [, source = null, name = id] = /^(?:mcp|api)__(.+?)__(.+)$/s.exec(id) ?? [];
  return { source, name };
}

export function operationTitle({ title, name }: { title: string | null; name: string }): string {
  return title || humanize(name);
}

/** A time of day, with the date unless it is today. Never "2 minutes ago", which would go stale on screen. */
export function moment(iso: string): string {
  const date = new Date(iso);
  const now = new Date();
  return date.toLocaleString(undefined, {
    hour: 'numeric',
    minute: '2-digit',
    ...(date.toDateString() !== now.toDateString() && { month: 'short', day: 'numeric' }),
    ...(date.getFullYear() !== now.getFullYear() && { year: 'numeric' }),
  });
}

export function duration(ms: number): string {
  if (ms < 1) return '<1 ms';
  if (ms < 1000) return `${Math.round(ms)} ms`;
  return ms < 60_000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.round(ms / 60_000)} min`;
}
