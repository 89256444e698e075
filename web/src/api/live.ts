import { useEffect, useLayoutEffect, useState } from 'preact/hooks';
import { type ApiError, getJson, opsPath } from './client';
import { liveMs, noteAge, poll } from './poll';
import type { Answer, Query, ReadPath } from './types';

/** Loading while it has neither member. After a passing failure it has both. */
export interface Live<T> {
  data?: T;
  error?: ApiError;
}

/** Keeps the answer of a path current. `everyMs` 0 reads once, and again only after a write. */
export function usePath<T>(path: string | undefined, everyMs = liveMs): Live<T> {
  const [state, setState] = useState<Live<T> & { path?: string }>({});
  useLayoutEffect(() => {
    if (!path) return;
    return poll(async (signal) => {
      try {
        setState({ path, data: await getJson<T>(path, signal) });
        return everyMs;
      } catch (thrown) {
        if (signal.aborted) return 0;
        const error = thrown as ApiError;
        setState((last) =>
          last.path === path && error.isPassing ? { ...last, error } : { path, error },
        );
        return error.isPassing ? liveMs : everyMs;
      }
    });
  }, [path, everyMs]);

  const live = state.path === path ? state : {};
  useAge(everyMs === liveMs ? (live.data as { asOf?: string } | undefined)?.asOf : undefined);
  return live;
}

/** The same for a read of the operations API. A query of false reads nothing. */
export function useLive<P extends ReadPath>(
  path: P,
  query?: Query<P> | false,
  everyMs = liveMs,
): Live<Answer<P>> {
  return usePath(query === false ? undefined : opsPath(path, query), everyMs);
}

/** Counts a view's time into the age that the top bar shows. */
export function useAge(asOf: string | null | undefined): void {
  const [view] = useState(() => ({}));
  useEffect(() => noteAge(view, asOf), [asOf]);
  useEffect(() => () => noteAge(view, undefined), []);
}
