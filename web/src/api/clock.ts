import { Store } from '../model/store';

/** The Date header has whole seconds, so a smaller difference says nothing. */
const leastSkewMs = 3000;
let skewMs = 0;

/** The broker's time, once a second, so that ages are right on a device whose clock is not. */
export const now = new Store(Date.now());

function tick(): void {
  if (!document.hidden) now.set(Date.now() + skewMs);
}

setInterval(tick, 1000);
document.addEventListener('visibilitychange', tick);

export function noteBrokerDate(header: string | null): void {
  const difference = Date.parse(header ?? '') - Date.now();
  if (Number.isFinite(difference)) skewMs = Math.abs(difference) < leastSkewMs ? 0 : difference;
}
