import { useEffect, useMemo } from 'preact/hooks';
import { Store, useStore } from '../model/store';
import { type ApiError, get } from './client';
import { poll } from './poll';
import type { MessageRow } from './types';

const tailMs = 1000;
const mostRows = 1000;

interface Tail {
  /** Newest first. */
  items: MessageRow[];
  /** Messages that came too fast to be fetched. */
  skipped: number;
  /** Missing until the broker has answered. */
  next?: string;
  error?: ApiError;
}

/** The latest messages pushed since it began. While paused it asks for nothing. */
export function useTail(queue: string, partition: string | undefined, isPaused: boolean): Tail {
  const tail = useMemo(() => new Store<Tail>({ items: [], skipped: 0 }), [queue, partition]);
  useEffect(() => {
    if (isPaused) return;
    return poll(async (signal) => {
      const { items, skipped, next } = tail.value;
      try {
        const fresh = await get('tail', { queue, partition, after: next, limit: 200 }, signal);
        tail.set({
          items: [...fresh.items.reverse(), ...items].slice(0, mostRows),
          skipped: skipped + fresh.skipped,
          next: fresh.next,
        });
      } catch (error) {
        if (!signal.aborted) tail.set({ ...tail.value, error: error as ApiError });
      }
      return tailMs;
    });
  }, [tail, isPaused]);
  return useStore(tail);
}
