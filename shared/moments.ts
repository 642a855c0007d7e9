/** Only with a zone, since a time without one means whatever the source takes it to mean. */
const INSTANT = /^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)$/;

/** A time of day, with the date unless it is today. Never "2 minutes ago", which would go stale on screen. */
export function moment(iso: string, timeZone?: string): string {
  const date = new Date(iso);
  const now = new Date();
  const isSame = (part: Intl.DateTimeFormatOptions): boolean =>
    date.toLocaleDateString('en', { ...part, timeZone }) ===
    now.toLocaleDateString('en', { ...part, timeZone });
  const isToday = isSame({});
  return date.toLocaleString(undefined, {
    timeZone,
    hour: 'numeric',
    minute: '2-digit',
    ...(!isToday && { month: 'short', day: 'numeric' }),
    ...(!isToday && date > now && { weekday: 'short' }),
    ...(!isSame({ year: 'numeric' }) && { year: 'numeric' }),
  });
}

/** As `2026-12-25 09:00:00`, which is the Swedish locale's form, and one that every spreadsheet reads. */
export function localTime(iso: string): string {
  return new Date(iso).toLocaleString('sv');
}

/** Whether clocks in that zone show another time than this computer's. */
export function isElsewhere(timeZone: string, at = new Date()): boolean {
  return at.toLocaleString('en', { timeZone }) !== at.toLocaleString('en');
}

/** `America/New_York` becomes "New York time". */
export function zoneName(timeZone: string): string {
  const [region, ...places] = timeZone.split('/');
  const place = region === 'Etc' ? undefined : places.at(-1);
  return place ? `${place.replaceAll('_', ' ')} time` : timeZone;
}

/** A moment of an assistant's working hours. If they are kept in another zone, it is given in both, and says so. */
export function hoursMoment(iso: string, timeZone: string | undefined): string {
  if (!timeZone || !isElsewhere(timeZone, new Date(iso))) return moment(iso);
  return `${moment(iso, timeZone)} ${zoneName(timeZone)} (${moment(iso)} your time)`;
}

export function asInstant(value: unknown): Date | undefined {
  if (typeof value !== 'string' || !INSTANT.test(value)) return undefined;
  // `Date` would take 30 February for a day in March.
  const day = value.slice(0, 10);
  const isReal = !Number.isNaN(Date.parse(value)) && new Date(day).toISOString().startsWith(day);
  return isReal ? new Date(value) : undefined;
}

/** The zone is worth naming only beside the time as it is sent. */
export function inLocalZone(instant: Date, timeZoneName?: 'short'): string {
  return instant.toLocaleString(undefined, {
    weekday: 'short',
    year: 'numeric',
    month: 'short',
    day: 'numeric',
    hour: 'numeric',
    minute: '2-digit',
    timeZoneName,
  });
}
