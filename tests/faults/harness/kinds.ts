// The kinds of fault. Each strikes a cell under load, sees that it had an effect, and heals it.

import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '../../web/support/system';
import type { Cell, Member } from './cell';
import type { Random } from './random';
import { pushMarker } from './workload';

interface Strike {
  cell: Cell;
  /** The broker to strike, if it is only one. */
  victim: Member;
  random: Random;
}

/** Half the time a push's commit, which is otherwise rare among those of pops and acks. */
const someCommit = (random: Random) => random.pick(['', pushMarker]);

/** Resolves just as the database gets a commit. */
const midCommit = ({ victim, random }: Strike) => victim.relay.cut('pass', someCommit(random));

function seesBuffering({ cell }: Strike, broker?: string): Promise<void> {
  return cell.sees(
    'buffered push',
    (call) => call.type === 'push' && call.isBuffered && call.broker === (broker ?? call.broker),
  );
}

async function crashPrimary(strike: Strike): Promise<void> {
  const { cell } = strike;
  await midCommit(strike);
  await cell.postgres.crash();
  for (const { relay } of cell.members) relay.refuse();
}

async function reconnect({ cell }: Strike): Promise<void> {
  for (const { relay } of cell.members) await relay.listen();
}

export const kinds = {
  async none() {
    await sleep(1000);
  },

  async kill(strike) {
    const { broker } = strike.victim;
    await midCommit(strike);
    await broker.stop('SIGKILL');
    await broker.start();
  },

  /** Some outlast a lease, and a few the time after which peers give a broker up. */
  async freeze(strike) {
    const { victim, random } = strike;
    await midCommit(strike);
    victim.broker.signal('SIGSTOP');
    await sleep(random.oneIn(8) ? 12_000 : random.between(200, 1500));
    victim.broker.signal('SIGCONT');
  },

  async crash(strike) {
    await crashPrimary(strike);
    await sleep(strike.random.between(0, 500));
    await strike.cell.postgres.start();
    await reconnect(strike);
  },

  async terminate({ cell, random }) {
    for (let rounds = random.between(1, 4); rounds > 0; --rounds) {
      const ended = await cell.postgres.sql(
        `SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity
         WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()`,
      );
      assert.notEqual(ended, '0', 'There was no backend to terminate');
      await cell.makesProgress();
    }
  },

  async 'lost-reply'({ victim, random }) {
    await victim.relay.cut('loseReply', pushMarker);
    for (let more = random.between(1, 4); more > 0; --more)
      await victim.relay.cut(random.pick(['loseReply', 'loseRequest']), someCommit(random));
  },

  /** The broker takes seconds to notice, so the next faults strike meanwhile. */
  async silence({ victim, random }) {
    await victim.relay.cut('silence', someCommit(random));
  },

  /** The database stays away for longer than a broker tries to settle a commit. */
  async 'in-doubt'({ victim: { relay }, random }) {
    await relay.cut(random.pick(['loseReply', 'loseRequest']), pushMarker);
    relay.close();
    await sleep(5500);
    await relay.listen();
  },

  async failover(strike) {
    const { postgres, members } = strike.cell;
    await postgres.addStandby();
    for (const { relay } of members) await relay.listen(postgres.standby);
    await strike.cell.makesProgress();
    await crashPrimary(strike);
    await postgres.promote();
  },

  /** A broker dies with messages in its spool, or while it replays them. */
  async 'spool-kill'(strike) {
    const { broker, relay } = strike.victim;
    relay.close();
    await seesBuffering(strike, broker.name);
    await sleep(strike.random.between(0, 500));
    await relay.listen();
    if (strike.random.oneIn(2)) await relay.cut('pass', pushMarker);
    await broker.stop('SIGKILL');
    await broker.start();
  },

  /** A limit of a few records lets some in, and cuts one short. The disk may be full at a start too. */
  async 'full-disk'({ cell, victim: { broker, relay }, random }) {
    await broker.limitFiles(random.pick([0, 100, 400, 700]));
    relay.close();
    await cell.sees(
      'push that the spool refused',
      (call) => call.type === 'push' && Boolean(call.error?.includes('the spool cannot use')),
    );
    await relay.listen();
    if (random.oneIn(2)) {
      await broker.stop('SIGKILL');
      await broker.start(true);
      await cell.makesProgress(broker.name);
    }
    await broker.limitFiles('unlimited');
  },

  async 'hang-up'({ cell }) {
    cell.workload.isHangingUp = true;
    await Promise.all([sleep(700), cell.sees('hang-up', (call) => call.outcome === 'unknown')]);
    cell.workload.isHangingUp = false;
  },

  async seek({ cell, random }) {
    await eventually(() => assert.ok(cell.workload.replayed.length > 0, 'Nothing to seek to'));
    for (let seeks = random.between(2, 5); seeks > 0; --seeks) {
      await cell.workload.seek(random);
      await sleep(random.between(0, 150));
    }
  },

  /** Stored data is encrypted again in the background, while the next faults strike. */
  async rotate({ cell }) {
    await cell.swapKeys();
  },

  /** Deletes what the groups have finished, while one of them is sent back into it. */
  async retention(strike) {
    const { cell, victim } = strike;
    const oldest = () =>
      cell.postgres.sql(
        `SELECT min(s.created_at) FROM laneway.segments s
         JOIN laneway.partitions p ON p.id = s.partition_id
         JOIN laneway.queues q ON q.id = p.queue_id WHERE q.name = 'resent'`,
      );
    const turn = (retentionEnabled: boolean) =>
      eventually(() =>
        victim.broker.configure('resent', { retentionEnabled, completedRetentionSeconds: 1 }),
      );
    const before = await oldest();
    cell.isTrimmed = true;
    await turn(true);
    await kinds.seek(strike);
    await eventually(async () => assert.notEqual(await oldest(), before, 'Nothing was deleted'));
    await turn(false);
  },
} satisfies Record<string, (strike: Strike) => Promise<void>>;

export type Kind = keyof typeof kinds;
