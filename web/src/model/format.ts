// Numbers and names in words. Rounding follows the broker's own sentences.

type Maybe = number | null | undefined;

/** What stands for a figure that is not known. It is never drawn as 0. */
export const unknown = '—';
const queueMode = '__QUEUE_MODE__';

const whole = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });
const small = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 2 });
const short = new Intl.NumberFormat('en-US', { notation: 'compact' });
const axis = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 });

const orUnknown = (write: (value: number) => string) => (value: Maybe) =>
  value == null ? unknown : write(value);

/** 48,207 */
export const number = orUnknown((value) => whole.format(value));
/** 41k */
export const compact = orUnknown((value) => short.format(value).replace('K', 'k'));
/** 1.25k: precise enough that neighbouring ticks of an axis differ. */
export const tick = orUnknown((value) => axis.format(value).replace('K', 'k'));
/** 0.25, 1,840 */
export const amount = orUnknown((value) =>
  (Math.abs(value) < 10 ? small : whole).format(Math.round(value * 100) / 100 || 0),
);
export const rate = orUnknown((value) => `${amount(value)}/s`);

/** 1 partition, 3 partitions */
export function count(value: Maybe, noun: string, plural = `${noun}s`): string {
  return `${number(value)} ${value === 1 ? noun : plural}`;
}

/** 38 s, 27 min, 5 h, 3 days */
export const duration = orUnknown((seconds) => {
  if (seconds < 90) return `${Math.round(Math.max(seconds, 0))} s`;
  if (seconds < 90 * 60) return `${Math.round(seconds / 60)} min`;
  if (seconds < 48 * 3600) return `${Math.round(seconds / 3600)} h`;
  return count(Math.round(seconds / 86400), 'day');
});

/** 512 B, 3.4 MB: powers of 1,000. */
export const bytes = orUnknown((value) => {
  const units = ['B', 'kB', 'MB', 'GB', 'TB', 'PB'];
  const power = Math.min(Math.floor(Math.log10(Math.max(Math.abs(value), 1)) / 3), 5);
  const scaled = value / 1000 ** power;
  return `${scaled.toFixed(power > 0 && Math.abs(scaled) < 10 ? 1 : 0)} ${units[power]}`;
});

/** +9, −3.4 MB */
export function signed(value: number, write: (value: number) => string): string {
  return `${value < 0 ? '−' : '+'}${write(Math.abs(value))}`;
}

export const growth = orUnknown((perDay) => `${signed(perDay, bytes)} a day`);

export function groupTitle(group: string): string {
  return group === queueMode ? 'queue mode' : group;
}

export function groupNamed(title: string): string {
  return title === groupTitle(queueMode) ? queueMode : title;
}

/** "deadLettered" becomes "Dead lettered". */
export function words(name: string): string {
  const spaced = name.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`);
  return spaced.charAt(0).toUpperCase() + spaced.slice(1);
}

/** A setting's value, whatever its type. */
export function setting(value: unknown): string {
  if (value == null || value === '') return 'None';
  if (typeof value === 'boolean') return value ? 'On' : 'Off';
  if (typeof value === 'number') return Number.isInteger(value) ? number(value) : String(value);
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** A setting with its unit, which the broker gives in the plural. */
export function measure(value: unknown, unit: string | null): string {
  if (typeof value !== 'number' || !unit) return setting(value);
  if (unit.startsWith('bytes')) return bytes(value) + unit.slice('bytes'.length);
  const singular = unit.replace(/ies$/, 'y').replace(/(?<=\w{3})s$/, '');
  return `${setting(value)} ${value === 1 ? singular : unit}`;
}
