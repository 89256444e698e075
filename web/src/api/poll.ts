import { Store } from '../model/store';
import { quietUntil, writes } from './session';

export const liveMs = 2000;
export const slowMs = 10_000;

/** The time that each live view on the screen shows, by view. */
export const ages = new Store<ReadonlyMap<unknown, number>>(new Map());

export function noteAge(view: unknown, asOf: string | null | undefined): void {
  const next = new Map(ages.value);
  if (asOf) next.set(view, Date.parse(asOf));
  else next.delete(view);
  ages.set(next);
}

/**
 * Runs `step` now, after each write, and again after the milliseconds it resolves to, unless
 * that is 0. Steps never overlap, and none starts while the tab is hidden. Returns the function
 * that ends the polling and aborts the step in flight.
 */
export function poll(step: (signal: AbortSignal, afterWrite: boolean) => Promise<number>) {
  let flight: AbortController | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let seenWrites = writes.value;
  let isDue = true;
  let isOver = false;

  async function run(): Promise<void> {
    if (!isDue || isOver || flight || document.hidden) return;
    isDue = false;
    clearTimeout(timer);
    flight = new AbortController();
    const afterWrite = seenWrites !== writes.value;
    seenWrites = writes.value;
    const waitMs = await step(flight.signal, afterWrite);
    flight = undefined;
    if (isDue) void run();
    else if (waitMs > 0 && !isOver)
      timer = setTimeout(fallDue, Math.max(waitMs, quietUntil.value - Date.now()));
  }

  function fallDue(): void {
    isDue = true;
    void run();
  }

  const unsubscribe = writes.subscribe(fallDue);
  document.addEventListener('visibilitychange', run);
  void run();
  return () => {
    isOver = true;
    flight?.abort();
    clearTimeout(timer);
    unsubscribe();
    document.removeEventListener('visibilitychange', run);
  };
}
