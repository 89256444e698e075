// Producers, consumers and transactions at a steady pace, and the record of their calls.

import { setTimeout as sleep } from 'node:timers/promises';
import type { Broker, Message, Popped, PushResult, Reply } from './broker';
import type { Call, CallEvent, Event, Outcome, Place, Seen } from './history';
import { Random } from './random';

/**
 * Nothing is sent twice to `once` or `forwarded`, and they do not deduplicate, so that nothing can
 * hide a message that a broker doubles. Producers of `resent` repeat a push until it is accepted.
 * The group `forward` turns its messages into those of `forwarded`, and seeks move `replay`.
 */
export const queues = {
  once: { groups: ['first', 'second'], options: { dedupWindowSeconds: 0 } },
  resent: { groups: ['forward', 'replay'], options: { dedupWindowSeconds: 86_400 } },
  forwarded: { groups: ['first'], options: { dedupWindowSeconds: 0 } },
};

/** The commit of a push has this in its partition's name, which is never encrypted. */
export const pushMarker = 'pushed-to-';

const partitions = [0, 1, 2].map((number) => pushMarker + number);
/** It is too small to be compressed. */
export const payloadOf = (transactionId: string) => `payload of ${transactionId}`;
const leaseSeconds = 1;
/** Of each pair of clients, one waits for a broker to settle a commit, and one gives up. */
const waitsMs = [15_000, 1000];

/** That of a request without a successful reply. */
function failureOf(reply: Reply<unknown>): Outcome {
  const isRefused = reply.status >= 400 && !reply.error?.includes('"in_doubt"');
  return isRefused || !reply.wasSent ? 'failed' : 'unknown';
}

interface Client {
  name: string;
  random: Random;
  waitMs: number;
}

export class Workload {
  readonly history: Event[] = [];
  /** Replies that no fault excuses. */
  readonly surprises: string[] = [];
  /** The last messages that `replay` has finished. */
  replayed: Message[] = [];
  /** While this is set, clients leave half their requests at once. */
  isHangingUp = false;
  #isProducing = true;
  #isConsuming = true;
  readonly #producers: Promise<void>[] = [];
  readonly #consumers: Promise<void>[] = [];

  constructor(
    private readonly brokers: Broker[],
    private readonly seed: number,
  ) {}

  start(): void {
    const pair = (role: string): Client[] =>
      waitsMs.map((waitMs, i) => {
        const name = `${role}${i}`;
        return { name, random: new Random(this.seed, name), waitMs };
      });
    for (const queue of ['once', 'resent'])
      this.#producers.push(...pair(queue).map((client) => this.#produce(client, queue)));
    for (const [queue, { groups }] of Object.entries(queues)) {
      for (const group of groups) {
        const clients = pair(`${queue}-${group}`);
        this.#consumers.push(...clients.map((client) => this.#consume(client, queue, group)));
      }
    }
  }

  async stopProducers(): Promise<void> {
    this.#isProducing = false;
    await Promise.all(this.#producers);
  }

  async stop(): Promise<void> {
    this.#isConsuming = false;
    await Promise.all([this.stopProducers(), ...this.#consumers]);
  }

  /** What the history keeps of messages. A payload other than the one pushed is a surprise. */
  note(messages: Message[]): Seen[] {
    return messages.map(({ queue, partition, transactionId: id, offset, data }) => {
      if (data !== payloadOf(id)) this.surprises.push(`${id} came with ${JSON.stringify(data)}`);
      return { queue, partition, id, offset };
    });
  }

  /** Moves `replay` back to a message that it has finished. */
  async seek(random: Random): Promise<void> {
    const { queue, partition, createdAt } = random.pick(this.replayed);
    const path = `consumer-groups/replay/queues/${queue}/partitions/${partition}/seek`;
    const client = { name: 'operator', random, waitMs: Math.max(...waitsMs) };
    const { call } = await this.#send(client, path, { timestamp: createdAt });
    // A seek is one statement, whose 503 does not say whether it was committed.
    const outcome = call.outcome === 'ok' ? 'ok' : 'unknown';
    this.history.push({ type: 'seek', ...call, outcome, group: 'replay', queue, partition });
  }

  /** The call is `ok` if the reply's status is; its body may say otherwise. */
  async #send<T>(client: Client, path: string, body?: unknown) {
    const { random } = client;
    const running = this.brokers.filter((each) => each.isUp);
    const broker = random.pick(running.length > 0 ? running : this.brokers);
    const waitMs = this.isHangingUp && random.oneIn(2) ? random.between(1, 4) : client.waitMs;
    const start = performance.now();
    const reply = await broker.call<T>(path, body, waitMs);
    if (reply.status >= 300 && reply.status !== 503)
      this.surprises.push(`${broker.name} answered ${path} with ${reply.status} ${reply.error}`);
    const outcome = reply.error === undefined ? 'ok' : failureOf(reply);
    const { error } = reply;
    const call: Call = { broker: broker.name, start, end: performance.now(), outcome, error };
    return { call, body: reply.body };
  }

  async #produce(client: Client, queue: string): Promise<void> {
    const { name, random } = client;
    let count = 0;
    let parts: (Place & { ids: string[] })[] = [];
    while (this.#isProducing) {
      if (parts.length === 0) {
        const chosen = random.shuffled(partitions).slice(0, random.between(1, 2));
        parts = chosen.map((partition) => {
          const ids = Array.from({ length: random.between(1, 3) }, () => `${name}.${count++}`);
          return { queue, partition, ids };
        });
      }
      const items = parts.flatMap(({ partition, ids }) =>
        ids.map((id) => ({ queue, partition, transactionId: id, payload: payloadOf(id) })),
      );
      const { call, body } = await this.#send<PushResult[]>(client, 'push', { items });
      parts = parts.filter((part) => {
        const result = body?.find((each) => each.transaction_id === part.ids[0]);
        const own = this.#record({
          type: 'push',
          ...call,
          ...part,
          ...(result?.status === 'failed' && { outcome: 'failed', error: result.error }),
          isBuffered: result?.status === 'buffered',
        });
        // Some that were accepted are sent again too, as after a reply that was lost later on.
        return queue === 'resent' && (own.outcome !== 'ok' || random.oneIn(10));
      });
      await sleep(random.between(20, 140));
    }
  }

  async #consume(client: Client, queue: string, group: string): Promise<void> {
    const { random } = client;
    while (this.#isConsuming) {
      const path =
        `pop/queue/${queue}?consumerGroup=${group}&leaseSeconds=${leaseSeconds}` +
        `&batch=${random.oneIn(4) ? 3 : 100}&wait=true&timeout=500`;
      const { call, body } = await this.#send<Popped>(client, path);
      const messages = body?.messages ?? [];
      this.#record({
        type: 'pop',
        ...call,
        group,
        lease: messages[0]?.leaseId ?? '',
        leaseMs: leaseSeconds * 1000,
        messages: this.note(messages),
      });
      // Some batches are left to expire.
      if (messages.length > 0 && !random.oneIn(50)) {
        await sleep(random.between(0, 40));
        if (group === 'forward') await this.#forward(client, group, messages);
        else await this.#ack(client, group, messages);
      }
      await sleep(random.between(40, 200));
    }
  }

  /** Completes the batch, or now and then only its start, and hands back the rest. */
  async #ack(client: Client, group: string, messages: Message[]): Promise<void> {
    const { random } = client;
    const done = random.oneIn(8) ? random.between(0, messages.length - 1) : messages.length;
    const acknowledgments = messages
      .slice(0, done + 1)
      .map((message, i) => ({ ...ackOf(message), status: i < done ? 'completed' : 'retry' }));
    const { call, body } = await this.#send<Verdict[]>(client, 'ack/batch', {
      consumerGroup: group,
      acknowledgments,
    });
    const { first, ...batch } = batchOf(group, messages);
    const ack = this.#record({ type: 'ack', ...judged(call, body), ...batch, next: first + done });
    if (group === 'replay' && ack.outcome === 'ok')
      this.replayed = [...this.replayed, ...messages.slice(0, done)].slice(-100);
  }

  async #forward(client: Client, group: string, messages: Message[]): Promise<void> {
    const batch = batchOf(group, messages);
    const items = ['left', 'right'].map((partition) => {
      const id = `${batch.lease}.${partition}`;
      return { queue: 'forwarded', partition, transactionId: id, payload: payloadOf(id) };
    });
    const acks = messages.map((each) => ({ type: 'ack', consumerGroup: group, ...ackOf(each) }));
    const { call, body } = await this.#send<Verdict>(client, 'transaction', {
      requiredLeases: [batch.lease],
      operations: [...acks, { type: 'push', items }],
    });
    this.#record({
      type: 'transaction',
      ...judged(call, body && [body]),
      ...batch,
      next: batch.first + messages.length,
      outputs: items.map((item) => item.transactionId),
    });
  }

  #record(event: CallEvent): CallEvent {
    this.history.push(event);
    return event;
  }
}

interface Verdict {
  success: boolean;
  error?: string;
}

function judged(call: Call, verdicts: Verdict[] = []): Call {
  const refusal = verdicts.find((verdict) => !verdict.success);
  if (!refusal) return call;
  const isPartial = verdicts.some((verdict) => verdict.success);
  return { ...call, outcome: isPartial ? 'unknown' : 'failed', error: refusal.error };
}

function ackOf({ transactionId, partitionId, leaseId }: Message) {
  return { transactionId, partitionId, leaseId };
}

function batchOf(group: string, messages: Message[]) {
  const { queue, partition, leaseId, offset } = messages[0] as Message;
  return { group, queue, partition, lease: leaseId, first: offset };
}
