// The program behind `./dev bench wake`: from sending a push to receiving it in a waiting pop.

import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { Broker, type Popped } from './broker';
import { Postgres } from './postgres';

const pushes = 300;
/** These open connections and prepare statements, and are not counted. */
const warmUps = 10;

async function measure(producer: Broker, consumer: Broker, queue: string): Promise<number[]> {
  const times: number[] = [];
  while (times.length < warmUps + pushes) {
    const popped = consumer.expect<Popped>(`pop/queue/${queue}?wait=true&autoAck=true`);
    do await sleep(15);
    while ((await consumer.expect<{ waitingPops: number }>('/status')).waitingPops === 0);
    const start = performance.now();
    const pushed = producer.expect('push', { items: [{ queue, payload: times.length }] });
    assert.equal((await popped).messages[0]?.offset, times.length);
    times.push(performance.now() - start);
    await pushed;
  }
  return times.slice(warmUps).sort((a, b) => a - b);
}

const postgres = await Postgres.create();
const settings = { DATABASE_URL: postgres.address() };
const [a, b] = [new Broker('a', settings), new Broker('b', settings)];
await a.start();
await b.start();
console.log(`| Pop waits on | p50 | p99 | Worst of ${pushes} |\n|---|--:|--:|--:|`);
for (const [name, consumer] of Object.entries({ 'The same broker': a, 'Another broker': b })) {
  const times = await measure(a, consumer, consumer.name);
  const figures = [0.5, 0.99, 1].map((part) => times[Math.ceil(part * pushes) - 1]?.toFixed(1));
  console.log(`| ${name} | ${figures.join(' ms | ')} ms |`);
}
await Promise.all([a.stop(), b.stop()]);
await postgres.stop();
process.exit(0);
