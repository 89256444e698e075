import assert from 'node:assert/strict';
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { join } from 'node:path';
import { Program, patienceMs, scratchFolder } from '../../web/support/system';
import { run } from './postgres';

export interface Reply<T> {
  /** 0 if there was no whole reply. */
  status: number;
  /** False only if the request cannot have reached the broker. */
  wasSent: boolean;
  body?: T;
  /** The text of any other reply than a success. */
  error?: string;
}

export interface PushResult {
  transaction_id: string;
  message_id: string;
  status: 'queued' | 'buffered' | 'duplicate' | 'failed';
  error?: string;
}

export interface Message {
  id: string;
  transactionId: string;
  queue: string;
  partition: string;
  partitionId: string;
  leaseId: string;
  offset: number;
  createdAt: string;
  data: unknown;
}

export interface Popped {
  messages: Message[];
}

/** A lanewayd that keeps its spool from one start to the next, and a client of it. */
export class Broker {
  /** Whether a run has ended without being told to, or badly when told to stop. */
  hasFailed = false;
  readonly #data = join(scratchFolder(), 'data');
  readonly #runs: Program[] = [];
  readonly #agent = new Agent({ keepAlive: true });
  #program?: Program;
  #port?: string;

  constructor(
    readonly name: string,
    /** Read at each start. */
    readonly settings: Record<string, string>,
  ) {}

  get isUp(): boolean {
    return this.#port !== undefined;
  }

  get log(): string {
    return this.#runs.map((program) => program.output).join('');
  }

  /** With `isDiskFull` it can write no file, until `limitFiles` says otherwise. */
  async start(isDiskFull = false): Promise<void> {
    const { LANEWAY_TEST_BROKER, LANEWAY_BUILT_BROKER, PATH, ASAN_OPTIONS } = process.env;
    const command =
      LANEWAY_TEST_BROKER ?? LANEWAY_BUILT_BROKER ?? join(repository, 'build/bin/lanewayd');
    const flags = ['--port=0', `--data-dir=${this.#data}`, `--server-id=${this.name}`];
    const limit = isDiskFull ? ['prlimit', '--fsize=0:'] : [];
    const program = new Program('setpriv', ['--pdeathsig=KILL', ...limit, command, ...flags], {
      env: { PATH, ASAN_OPTIONS, ...this.settings },
    });
    this.#program = program;
    this.#runs.push(program);
    program.child.on('exit', (code, signal) => {
      if (this.#program !== program) return;
      program.output += `\nThe broker ended by itself with ${signal ?? code}\n`;
      this.hasFailed = true;
      this.#program = this.#port = undefined;
    });
    this.#port = new URL(await program.printed(/http:\/\/127\.0\.0\.1:\d+(?=\D)/)).port;
  }

  async stop(signal: 'SIGTERM' | 'SIGKILL' = 'SIGTERM'): Promise<void> {
    const child = this.#program?.child;
    if (!child) return;
    this.#program = undefined;
    child.kill(signal);
    const [code] = await once(child, 'exit');
    this.#port = undefined;
    this.hasFailed ||= signal === 'SIGTERM' && code !== 0;
  }

  signal(signal: 'SIGSTOP' | 'SIGCONT'): void {
    this.#program?.child.kill(signal);
  }

  /** Makes writes past that size of a file fail as on a full disk, which needs no privilege. */
  async limitFiles(bytes: number | 'unlimited'): Promise<void> {
    await run('prlimit', [`--pid=${this.#program?.child.pid}`, `--fsize=${bytes}:`]);
  }

  /** A POST if there is a body. It hangs up after `waitMs`, and never throws. */
  call<T>(path: string, body?: unknown, waitMs = patienceMs): Promise<Reply<T>> {
    if (!this.#port) return Promise.resolve({ status: 0, wasSent: false, error: 'It is down' });
    return new Promise((resolve) => {
      const url = new URL(path, `http://127.0.0.1:${this.#port}/api/v1/`);
      const finish = (reply: Reply<T>) => {
        clearTimeout(hangUp);
        resolve(reply);
      };
      const fail = ({ code, message }: NodeJS.ErrnoException) =>
        finish({ status: 0, wasSent: code !== 'ECONNREFUSED', error: message });
      const sent = request(url, { method: body ? 'POST' : 'GET', agent: this.#agent }, (reply) => {
        let text = '';
        reply.setEncoding('utf8').on('error', fail);
        reply.on('data', (chunk) => {
          text += chunk;
        });
        reply.on('end', () => {
          const status = reply.statusCode ?? 0;
          if (status >= 300) finish({ status, wasSent: true, error: text });
          else finish({ status, wasSent: true, body: text ? JSON.parse(text) : undefined });
        });
      });
      const hangUp = setTimeout(() => sent.destroy(new Error('The client hung up')), waitMs);
      sent.on('error', fail).end(body ? JSON.stringify(body) : undefined);
    });
  }

  /** The body of a call that has to succeed. */
  async expect<T>(path: string, body?: unknown): Promise<T> {
    const reply = await this.call<T>(path, body);
    assert.equal(reply.error, undefined, `${this.name} ${path}: ${reply.status} ${reply.error}`);
    return reply.body as T;
  }

  async configure(queue: string, options: object): Promise<void> {
    await this.expect('configure', { queue, mode: 'merge', options });
  }

  /** Consumes all that a group can get now. */
  async drain(queue: string, group: string): Promise<Message[]> {
    const query = `consumerGroup=${group}&subscriptionMode=all&autoAck=true&batch=5000`;
    const popped = await this.expect<Popped | undefined>(`pop/queue/${queue}?${query}`);
    return popped ? [...popped.messages, ...(await this.drain(queue, group))] : [];
  }

  /** How many messages its spool holds. */
  async spooled(): Promise<number> {
    return (await this.expect<{ bufferedMessages: number }>('system/maintenance')).bufferedMessages;
  }
}
