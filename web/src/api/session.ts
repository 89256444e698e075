import { Store } from '../model/store';
import type { Me, Summary } from './types';

const tokenKey = `laneway.token:${location.pathname}`;

/** The bearer token. It lasts as long as the tab, and travels only in a header. */
export const token = new Store(sessionStorage.getItem(tokenKey) ?? '');
token.subscribe(() => {
  if (token.value) sessionStorage.setItem(tokenKey, token.value);
  else sessionStorage.removeItem(tokenKey);
});

/** Set when the broker answers 401: why it did. */
export const refusal = new Store<string | undefined>(undefined);
export const me = new Store<Me | undefined>(undefined);
export const summary = new Store<Summary | undefined>(undefined);
/** False from a request that got no answer until the next that does. */
export const isReachable = new Store(true);
/** The time before which, after a 429, no view polls again. */
export const quietUntil = new Store(0);
/** Counts this console's writes, so that every view can read again after one. */
export const writes = new Store(0);

export function noteWrite(): void {
  writes.set(writes.value + 1);
}
