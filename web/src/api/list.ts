import { useLayoutEffect, useMemo } from 'preact/hooks';
import { queryText } from '../model/place';
import { type Rows, updateInPlace } from '../model/steady';
import { Store, useStore } from '../model/store';
import { type ApiError, getJson, opsPath } from './client';
import { useAge } from './live';
import { liveMs, poll } from './poll';
import type { Answer, Query, ReadPath } from './types';

const pageSize = 100;

/** What a page and a scan have in common. */
interface Chunk<T> {
  items: T[];
  next?: string | null;
  total?: number | null;
  asOf?: string | null;
  scan?: { scanned: number; of?: number | null; complete: boolean };
}

export interface ListState<T, C = Chunk<T>> extends Rows<T> {
  /** The latest answer, for its totals. Missing while the list loads. */
  latest?: C;
  error?: ApiError;
  hasMore?: boolean;
  isLoadingMore?: boolean;
  /** The broker has other rows, or another order, than those that are held in place. */
  isBehind?: boolean;
  /** How many messages a scan has looked at. */
  scanned?: number;
}

/** What a table draws. */
export interface RowSource<T> {
  state: ListState<T>;
  keyOf: (item: T) => string;
  feed?: Feed<T>;
}

/** Loads a list page by page, and refreshes it without moving rows that someone is using. */
export class Feed<T> extends Store<ListState<T>> {
  /** Set by the view: whether rows must keep their places, and the first that is in sight. */
  isHeld = false;
  firstVisible = 0;
  /** Where each loaded page begins. */
  #pages: { after?: string; start: number }[] = [];
  #next?: string | null;
  #more?: AbortController;

  constructor(
    private readonly pathAfter: (after?: string) => string,
    private readonly keyOf: (item: T) => string,
  ) {
    super({ items: [], gone: new Set() });
  }

  #change(changes: Partial<ListState<T>>): void {
    this.set({ ...this.value, ...changes });
  }

  #restart(chunk: Chunk<T>): void {
    this.stop();
    this.#pages = [{ start: 0 }];
    this.#next = chunk.next;
    const { items, next, scan } = chunk;
    this.set({ items, gone: new Set(), latest: chunk, hasMore: !!next, scanned: scan?.scanned });
    if (scan && items.length < pageSize) void this.loadMore();
  }

  /** Reads the page in sight again. `mayMove` lets the rows move even while they are held. */
  async refresh(signal?: AbortSignal, mayMove = false): Promise<void> {
    const index = this.#pages.findLastIndex((page) => page.start <= this.firstVisible);
    const page = this.#pages[index];
    try {
      const chunk = await getJson<Chunk<T>>(this.pathAfter(page?.after), signal);
      const { items } = this.value;
      if (!page?.after && (mayMove || !this.isHeld || items.length === 0)) {
        this.#restart(chunk);
        return;
      }
      const start = page?.start ?? 0;
      const end = this.#pages[index + 1]?.start ?? items.length;
      const keys = (rows: T[]) => rows.map(this.keyOf).join('\n');
      this.#change({
        ...updateInPlace(this.value, chunk.items, this.keyOf, start, end),
        isBehind: keys(chunk.items) !== keys(items.slice(start, end)),
        latest: chunk,
        error: undefined,
      });
    } catch (thrown) {
      if (signal?.aborted) return;
      const error = thrown as ApiError;
      if (error.isPassing) {
        this.#change({ error });
      } else {
        this.#pages = [];
        this.set({ items: [], gone: new Set(), error });
      }
    }
  }

  /** Starts again from the top. */
  reload(): Promise<void> {
    this.firstVisible = 0;
    return this.refresh(undefined, true);
  }

  /** Appends the next page. A scan goes on until it has found a page's worth, or is stopped. */
  async loadMore(): Promise<void> {
    if (this.#more || !this.#next) return;
    const more = new AbortController();
    this.#more = more;
    this.#change({ isLoadingMore: true });
    const wanted = this.value.items.length + pageSize;
    try {
      while (this.#next && this.value.items.length < wanted) {
        const chunk: Chunk<T> = await getJson(this.pathAfter(this.#next), more.signal);
        this.#append(chunk, this.#next);
        if (!chunk.scan) break;
      }
    } catch (error) {
      if (!more.signal.aborted) this.#change({ error: error as ApiError });
    }
    if (this.#more === more) this.stop();
  }

  #append(chunk: Chunk<T>, after: string): void {
    const { items } = this.value;
    const known = new Set(items.map(this.keyOf));
    if (chunk.items.length > 0) this.#pages.push({ after, start: items.length });
    this.#next = chunk.next;
    this.#change({
      items: [...items, ...chunk.items.filter((item) => !known.has(this.keyOf(item)))],
      latest: chunk,
      hasMore: !!chunk.next,
      scanned: chunk.scan?.scanned,
      error: undefined,
    });
  }

  stop(): void {
    if (!this.#more) return;
    this.#more.abort();
    this.#more = undefined;
    this.#change({ isLoadingMore: false });
  }
}

type ItemOf<P extends ReadPath> = Answer<P> extends { items: (infer T)[] } ? T : never;

/** A live list. A query of false reads nothing; `everyMs` 0 refreshes only after a write. */
export function useList<P extends ReadPath>(
  path: P,
  query: Query<P> | false,
  keyOf: (item: ItemOf<P>) => string,
  everyMs = liveMs,
) {
  const identity = query && opsPath(path, query);
  const feed = useMemo(
    () =>
      new Feed((after) => `ops/${path}${queryText({ limit: pageSize, ...query, after })}`, keyOf),
    [identity],
  );
  useLayoutEffect(() => {
    if (!identity) return;
    const end = poll(async (signal, afterWrite) => {
      await feed.refresh(signal, afterWrite);
      return feed.value.error?.isPassing ? liveMs : everyMs;
    });
    return () => {
      end();
      feed.stop();
    };
  }, [feed, everyMs]);

  const state = useStore(feed) as ListState<ItemOf<P>, Answer<P> & Chunk<ItemOf<P>>>;
  useAge(everyMs === liveMs ? state.latest?.asOf : undefined);
  return { state, keyOf, feed };
}

/** Rows that came inside another answer. */
export function rowsOf<T>(items: T[], keyOf: (item: T) => string): RowSource<T> {
  return { state: { items, gone: new Set(), latest: { items } }, keyOf };
}

/** A row's key from several names. */
export function keyFrom(...parts: (string | number | null | undefined)[]): string {
  return parts.join('\u0000');
}
