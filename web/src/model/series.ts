// Prepares a history's series for a chart a few hundred pixels wide.

export type Series = (number | null)[];

const mostPoints = 200;
/** A young cell's chart starts where its data does, but spans at least this many steps. */
const leastPoints = 60;

export const mean = (values: number[]) => values.reduce((sum, each) => sum + each) / values.length;
export const peak = (values: number[]) => Math.max(...values);

/** Workers ack in batches, so a rate over less than this is all spikes. */
const rateSeconds = 10;

/** Each step of a rate as the mean of the seconds up to it. Unknown steps stay unknown. */
export function smoothed(series: Series, stepSeconds: number): Series {
  const reach = Math.ceil(rateSeconds / stepSeconds);
  return series.map((value, index) => {
    const recent = series.slice(Math.max(index - reach + 1, 0), index + 1);
    return value === null ? null : mean(recent.flatMap((each) => each ?? []));
  });
}

/**
 * The times, then each series, with neighbouring steps merged. Merged steps begin at multiples of
 * their length, so that the line keeps its shape as time moves on. Unknown steps stay unknown.
 */
export function thinned(
  times: number[],
  stepSeconds: number,
  all: Series[],
  merge: (values: number[]) => number,
): [number[], ...Series[]] {
  const firstKnown = times.findIndex((_, index) => all.some((series) => series[index] != null));
  const start = Math.max(Math.min(firstKnown, times.length - leastPoints), 0);
  const length = stepSeconds * Math.ceil((times.length - start) / mostPoints);
  const buckets = new Map<number, number[]>();
  times.slice(start).forEach((time, offset) => {
    const begins = time - (time % length);
    buckets.set(begins, [...(buckets.get(begins) ?? []), start + offset]);
  });
  const merged = (series: Series) =>
    [...buckets.values()].map((indexes) => {
      const known = indexes.flatMap((index) => series[index] ?? []);
      return known.length > 0 ? merge(known) : null;
    });
  return [[...buckets.keys()], ...all.map(merged)];
}
