export interface Rows<T> {
  items: T[];
  /** Keys of the rows that are kept in their place although the broker no longer lists them. */
  gone: ReadonlySet<string>;
}

/**
 * Updates the rows that are shown without moving any. `fresh` is the broker's present answer
 * for the rows from `start` up to `end`.
 */
export function updateInPlace<T>(
  shown: Rows<T>,
  fresh: T[],
  keyOf: (item: T) => string,
  start = 0,
  end = shown.items.length,
): Rows<T> {
  const freshByKey = new Map(fresh.map((item) => [keyOf(item), item]));
  const gone = new Set(shown.gone);
  const items = shown.items.map((item, index) => {
    const key = keyOf(item);
    if (freshByKey.has(key)) gone.delete(key);
    else if (index >= start && index < end) gone.add(key);
    return freshByKey.get(key) ?? item;
  });
  return { items, gone };
}
