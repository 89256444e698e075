import assert from 'node:assert/strict';
import { join } from 'node:path';
import type { Answer, Query, ReadPath } from '../../../web/src/api/types';
import { findProgram, Program, scratchFolder } from './system';

type Values = Record<string, unknown>;

export interface Popped {
  transactionId: string;
  partitionId: string;
  partition: string;
  consumerGroup: string;
  leaseId: string;
  offset: number;
  data: unknown;
}

export const brokerProgram =
  process.env.LANEWAY_TEST_BROKER ??
  process.env.LANEWAY_BUILT_BROKER ??
  join(repository, 'build/bin/lanewayd');

function withQuery(path: string, query: Values = {}): string {
  return `${path}?${new URLSearchParams(query as Record<string, string>)}`;
}

/** A lanewayd with a PostgreSQL of its own, and a client of it. */
export class Broker {
  /** Ends in a slash. It stays the same across restarts. */
  url = '';
  token = '';
  readonly #data = join(scratchFolder(), 'cell');
  #program?: Program;

  constructor(private readonly settings: Record<string, string> = {}) {}

  async start(): Promise<void> {
    const { PATH, ASAN_OPTIONS } = process.env;
    const port = this.url ? new URL(this.url).port : '0';
    this.#program = new Program(brokerProgram, ['--port', port, '--data-dir', this.#data], {
      env: { PATH, ASAN_OPTIONS, ...this.settings },
    });
    this.url = `${await this.#program.printed(/https?:\/\/127\.0\.0\.1:\d+/)}/`;
  }

  async stop(): Promise<void> {
    await this.#program?.stop();
  }

  /** A psql session in the broker's database, which runs `sql` and stays open. */
  session(name: string, sql: string): Program {
    const database = `host=${join(this.#data, 'postgres.socket')} user=laneway dbname=postgres`;
    const psql = new Program(findProgram('psql'), ['-X', `${database} application_name=${name}`]);
    psql.child.stdin?.write(`${sql}\n`);
    return psql;
  }

  /** The text of a successful reply. A string is sent as it is, and any other body as JSON. */
  async text(path: string, body?: unknown, method = body ? 'POST' : 'GET'): Promise<string> {
    const response = await fetch(new URL(path, `${this.url}api/v1/`), {
      method,
      body: typeof body === 'string' ? body : JSON.stringify(body),
      headers: this.token ? { Authorization: `Bearer ${this.token}` } : {},
    });
    const text = await response.text();
    assert.ok(response.ok, `${method} ${path}: ${response.status} ${text}`);
    return text;
  }

  async read<P extends ReadPath>(path: P, query?: Query<P>): Promise<Answer<P>> {
    return JSON.parse(await this.text(withQuery(`ops/${path}`, query)));
  }

  async configure(queue: string, options: Values = {}): Promise<void> {
    await this.text('configure', { queue, mode: 'merge', options });
  }

  /** Pushes {n: 0}, {n: 1}… to each partition, with the transaction ids "<partition>.<n>". */
  async fill(queue: string, partitions: string[], each: number): Promise<void> {
    const items = partitions.flatMap((partition) =>
      Array.from({ length: each }, (_, n) => ({
        queue,
        partition,
        transactionId: `${partition}.${n}`,
        payload: { n },
      })),
    );
    await this.text('push', { items });
  }

  /** Pushes one payload exactly as it is written. */
  async pushText(queue: string, partition: string, payload: string): Promise<void> {
    const item = JSON.stringify({ queue, partition }).replace(/}$/, () => `,"payload":${payload}}`);
    await this.text('push', `{"items":[${item}]}`);
  }

  /** The reply to a pop, in which payloads still have their bytes. Empty if there were none. */
  popText(queue: string, group: string, options: Values = {}): Promise<string> {
    const { partition, ...rest } = options;
    const part = partition ? `/partition/${encodeURIComponent(String(partition))}` : '';
    const query = { consumerGroup: group, subscriptionMode: 'all', leaseSeconds: 600, ...rest };
    return this.text(withQuery(`pop/queue/${encodeURIComponent(queue)}${part}`, query));
  }

  async pop(queue: string, group: string, options: Values = {}): Promise<Popped[]> {
    const text = await this.popText(queue, group, options);
    return text ? JSON.parse(text).messages : [];
  }

  /** Consumes all that the group can get now, and resolves to the transaction ids. */
  async drain(queue: string, group: string): Promise<string[]> {
    const messages = await this.pop(queue, group, { autoAck: true, partitions: 0, batch: 5000 });
    return messages.map((message) => message.transactionId).sort();
  }

  async ack(messages: Popped[], status: string, error?: (message: Popped) => string) {
    const acknowledgments = messages.map((message) => {
      const { transactionId, partitionId, leaseId } = message;
      return { transactionId, partitionId, leaseId, status, error: error?.(message) };
    });
    const body = { consumerGroup: messages[0]?.consumerGroup, acknowledgments };
    const results: { success: boolean }[] = JSON.parse(await this.text('ack/batch', body));
    assert.ok(
      results.every((result) => result.success),
      JSON.stringify(results[0]),
    );
  }

  /** Makes a dead letter of every message that the group can get. */
  async failAll(queue: string, group: string, error: (message: Popped) => string): Promise<void> {
    for (;;) {
      const messages = await this.pop(queue, group, { partitions: 0, batch: 1000 });
      if (messages.length === 0) return;
      await this.ack(messages, 'dlq', error);
    }
  }
}

/** "c-0", "c-1"… */
export function names(prefix: string, howMany: number): string[] {
  return Array.from({ length: howMany }, (_, index) => `${prefix}-${index}`);
}
