import { duration, unknown } from './format';

export type Zone = 'utc' | 'local';

/** The IANA name in which the broker is to read a typed time. */
export function zoneName(zone: Zone): string {
  return zone === 'utc' ? 'UTC' : Intl.DateTimeFormat().resolvedOptions().timeZone;
}

/** "2027-01-05 02:10:00.123" on the zone's clock. */
export function wallTime(time: string | number, zone: Zone): string {
  const date = new Date(time);
  const shift = zone === 'utc' ? 0 : date.getTimezoneOffset() * 60_000;
  return new Date(date.getTime() - shift).toISOString().slice(0, -1).replace('T', ' ');
}

/** A time that can be pasted into any time field. Today's date is left out. */
export function shortTime(time: string, zone: Zone, now: number, precise = false): string {
  const wall = wallTime(time, zone);
  const isToday = wall.slice(0, 10) === wallTime(now, zone).slice(0, 10);
  return wall.slice(isToday ? 11 : 0, precise ? undefined : -4);
}

export function fullTime(time: string | number, zone: Zone): string {
  return wallTime(time, zone).slice(0, -4) + (zone === 'utc' ? ' UTC' : '');
}

/** "14 min ago", "in 38 s" */
export function relativeTime(time: string | null | undefined, now: number): string {
  if (!time) return unknown;
  const seconds = (now - Date.parse(time)) / 1000;
  return seconds > -1 ? `${duration(seconds)} ago` : `in ${duration(-seconds)}`;
}
