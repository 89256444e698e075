import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { eventually } from '../../web/support/system';
import { Broker } from './broker';
import type { Audit, Backlog, CallEvent, Event } from './history';
import type { Postgres } from './postgres';
import { Relay } from './relay';
import { payloadOf, queues, Workload } from './workload';

/** A broker, and its only way to the database. */
export interface Member {
  broker: Broker;
  relay: Relay;
}

export function member(postgres: Postgres, name: string, database?: string): Member {
  const relay = new Relay(postgres);
  const broker = new Broker(name, {
    DATABASE_URL: relay.address(database),
    // A silent connection is given up five seconds after this.
    LANEWAY_STMT_TIMEOUT_MS: '2000',
    RETENTION_INTERVAL: '500',
  });
  return { broker, relay };
}

/** Claims take another path in a flagged queue, so `forwarded` stays plain. */
const flagged = ['once', 'resent'];

/** Two brokers on one database, under the workload. */
export class Cell {
  readonly members: [Member, Member];
  readonly workload: Workload;
  /** Whether retention has been on for the queue `resent`. */
  isTrimmed = false;
  /** The current key first. There are none unless the cell encrypts. */
  readonly #keys: string[];

  constructor(
    readonly postgres: Postgres,
    seed: number,
    readonly encrypts: boolean,
  ) {
    this.#keys = encrypts ? [0, 1].map(() => randomBytes(32).toString('hex')) : [];
    this.members = [member(postgres, 'a'), member(postgres, 'b')];
    this.workload = new Workload(this.brokers, seed);
  }

  get brokers(): Broker[] {
    return this.members.map(({ broker }) => broker);
  }

  async start(): Promise<void> {
    await Promise.all(this.members.map(({ relay }) => relay.listen()));
    for (const { settings } of this.brokers) Object.assign(settings, this.#keySettings);
    await Promise.all(this.brokers.map((broker) => broker.start()));
    const [{ broker }] = this.members;
    for (const [queue, { groups, options }] of Object.entries(queues)) {
      const encryptionEnabled = this.encrypts && flagged.includes(queue);
      await eventually(() => broker.configure(queue, { ...options, encryptionEnabled }));
      for (const group of groups) await eventually(() => broker.drain(queue, group));
    }
    this.workload.start();
  }

  /** Restarts the brokers in turn, with the old key as the current one. */
  async swapKeys(): Promise<void> {
    this.#keys.reverse();
    for (const broker of this.brokers) {
      await broker.stop();
      Object.assign(broker.settings, this.#keySettings);
      await broker.start();
      await this.makesProgress(broker.name);
    }
  }

  /** Waits for a call that ends from now on, and that `matches`. */
  async sees(what: string, matches: (call: CallEvent) => boolean): Promise<void> {
    const { history } = this.workload;
    const from = history.length;
    const isMatch = (event: Event) => 'outcome' in event && matches(event);
    await eventually(() => assert.ok(history.slice(from).some(isMatch), `There was no ${what}`));
  }

  /** Waits until each kind of work has succeeded again, on any broker or on the one named. */
  async makesProgress(broker?: string): Promise<void> {
    const waits = ['push', 'ack', 'transaction'].map((type) =>
      this.sees(
        `progress: no ${type} succeeded on ${broker ?? 'any broker'}`,
        (call) =>
          call.type === type &&
          call.outcome === 'ok' &&
          call.broker === (broker ?? call.broker) &&
          !(call.type === 'push' && call.isBuffered),
      ),
    );
    await Promise.all(waits);
  }

  /** Ends the workload once the consumers have caught up, and records what is stored and left. */
  async drain(): Promise<void> {
    await eventually(() => {
      for (const { broker, relay } of this.members)
        assert.equal(relay.silentConnections, 0, `${broker.name} keeps a silent connection`);
    });
    await Promise.all(this.brokers.map(({ name }) => this.makesProgress(name)));
    await this.workload.stopProducers();

    let backlogs = await eventually(() => this.#backlogs());
    const total = () => backlogs.reduce((sum, { messages }) => sum + messages, 0);
    for (let least = Infinity; total() > 0 && total() < least; ) {
      least = total();
      // One that stays is the checker's to report.
      await eventually(async () => {
        backlogs = await this.#backlogs();
        assert.equal(total(), 0);
      }).catch(() => undefined);
    }
    await this.workload.stop();
    this.workload.history.push(...backlogs, ...(await this.#audits()));
    if (this.encrypts) await this.#checkEncryption();
  }

  async stop(): Promise<void> {
    for (const broker of this.brokers) broker.signal('SIGCONT');
    await Promise.all([this.workload.stop(), ...this.brokers.map((broker) => broker.stop())]);
    for (const { relay } of this.members) relay.close();
  }

  get #keySettings(): Record<string, string> {
    const [current, old] = this.#keys;
    return current && old
      ? { LANEWAY_ENCRYPTION_KEY: current, LANEWAY_OLD_ENCRYPTION_KEYS: old }
      : {};
  }

  /** Only the queue without the flag has readable payloads, and one key comes to serve the rest. */
  async #checkEncryption(): Promise<void> {
    const readable = await this.postgres.sql(
      `SELECT string_agg(DISTINCT q.name, ' ') FROM laneway.segments s
       JOIN laneway.partitions p ON p.id = s.partition_id
       JOIN laneway.queues q ON q.id = p.queue_id WHERE position('${payloadOf('')}' IN s.body) > 0`,
    );
    assert.equal(readable, 'forwarded', `The queues with readable payloads are: ${readable}`);
    await eventually(async () => {
      const keys = await this.postgres.sql('SELECT count(DISTINCT key_id) FROM laneway.segments');
      assert.equal(keys, '1', 'The old key is still needed');
    });
  }

  /** In the order in which messages pass through them, so that none is missed on its way. */
  async #backlogs(): Promise<Backlog[]> {
    const backlogs: Backlog[] = [];
    for (const broker of this.brokers) {
      const messages = await broker.spooled();
      backlogs.push({ type: 'backlog', of: `the replay of ${broker.name}'s spool`, messages });
    }
    for (const [queue, { groups }] of Object.entries(queues)) {
      for (const group of groups) {
        const path = `resources/queues/${queue}/depth?group=${group}`;
        const { pending } = await this.members[0].broker.expect<{ pending: number }>(path);
        backlogs.push({ type: 'backlog', of: `${group} in ${queue}`, messages: pending });
      }
    }
    return backlogs;
  }

  async #audits(): Promise<Audit[]> {
    const audits: Audit[] = [];
    // A new broker has nothing cached, so it reads what the database holds.
    const auditor = new Broker('auditor', {
      DATABASE_URL: this.postgres.address(),
      ...this.#keySettings,
    });
    await auditor.start();
    for (const [queue, { groups }] of Object.entries(queues)) {
      const messages = this.workload.note(await auditor.drain(queue, 'audit'));
      const isTrimmed = this.isTrimmed && queue === 'resent';
      audits.push({ type: 'audit', queue, groups, isTrimmed, messages });
    }
    await auditor.stop();
    return audits;
  }
}
