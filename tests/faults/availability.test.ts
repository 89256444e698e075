// What keeps a cell serving. Most of these tests wait for a broker's timeouts, so they run at once.

import assert from 'node:assert/strict';
import { after, before, describe, it } from 'node:test';
import { eventually, scratchFolder } from '../web/support/system';
import { Broker, type Message, type Popped, type PushResult } from './harness/broker';
import { type Member, member } from './harness/cell';
import { Postgres } from './harness/postgres';

let postgres: Postgres;
const brokers: Broker[] = [];
const members: Member[] = [];

/** A cell of its own, with one broker behind a relay, and a queue that does not deduplicate. */
async function relayed(name: string): Promise<Member> {
  await postgres.sql(`CREATE DATABASE ${name}`);
  const { broker, relay } = member(postgres, name, name);
  members.push({ broker, relay });
  brokers.push(broker);
  await relay.listen();
  await broker.start();
  await eventually(() => broker.configure('q', { dedupWindowSeconds: 0 }));
  await push(broker, 'before');
  await holds(broker, ['before'], 'warm-up');
  return { broker, relay };
}

/** A cell of its own, whose brokers have their default settings but for `more`. */
async function stock(name: string, count: number, more = {}): Promise<Broker[]> {
  await postgres.sql(`CREATE DATABASE ${name}`);
  const settings = { DATABASE_URL: postgres.address(name), ...more };
  const cell = Array.from({ length: count }, (_, i) => new Broker(`${name}-${i}`, settings));
  brokers.push(...cell);
  await Promise.all(cell.map((broker) => broker.start()));
  return cell;
}

function items(transactionId: string, partition = 'p', payload = transactionId) {
  return { items: [{ queue: 'q', partition, transactionId, payload }] };
}

async function push(broker: Broker, ...item: Parameters<typeof items>): Promise<PushResult> {
  return (await broker.expect<[PushResult]>('push', items(...item)))[0];
}

/** Once the spool has drained, the queue has just these ids, in this order. */
async function holds(broker: Broker, ids: string[], group = 'check') {
  const messages: Message[] = [];
  await eventually(async () => {
    const spooled = await broker.spooled();
    messages.push(...(await broker.drain('q', group)));
    assert.equal(spooled, 0);
    assert.ok(messages.length >= ids.length, `It holds only ${messages.length} of ${ids}`);
  });
  assert.deepEqual(
    messages.map((message) => message.transactionId),
    ids,
  );
  return messages;
}

describe('availability', () => {
  before(async () => {
    postgres = await Postgres.create();
  });

  after(async () => {
    await Promise.all(brokers.map((broker) => broker.stop()));
    for (const { relay } of members) relay.close();
    await postgres.stop();
    for (const { hasFailed, log } of brokers) assert.ok(!hasFailed, log);
  });

  it('three brokers under load take at most 18 each of a stock 100 connections', async () => {
    assert.equal(await postgres.sql('SHOW max_connections'), '100');
    const cell = await stock('three', 3);
    const reads = ['resources/queues', 'ops/summary', 'ops/partitions?queue=q', 'ops/cell'];
    const work = async (broker: Broker, partition: string) => {
      assert.equal((await push(broker, 'x', partition)).status, 'queued');
      const path = `pop/queue/q/partition/${partition}?wait=true`;
      const [message] = (await broker.expect<Popped>(path)).messages;
      await broker.expect(`lease/${message?.leaseId}/extend`, {});
      await Promise.all([broker.expect('ack', message), ...reads.map((at) => broker.expect(at))]);
    };
    await Promise.all(
      cell.flatMap((broker) =>
        Array.from({ length: 25 }, (_, i) => work(broker, `${broker.name}-${i}`)),
      ),
    );
    // A broker closes no connection that works, so this is the most that there have been.
    const count = "SELECT count(*) FROM pg_stat_activity WHERE application_name ^@ 'laneway '";
    const open = Number(await postgres.sql(count));
    assert.ok(open > 24 && open <= 3 * 18, `${open} connections`);
    await Promise.all(cell.map((broker) => broker.stop()));
  });

  describe('under faults', { concurrency: true }, () => {
    // A dozen brokers share the server here.
    before(async () => {
      await postgres.sql('ALTER SYSTEM SET max_connections = 300');
      await postgres.crash();
      await postgres.start();
    });

    it('a client that retries has no failed push in a rolling restart', async () => {
      const cell = await stock('rolling', 2);
      const sent: string[] = [];
      let isRolling = true;
      const produce = async () => {
        for (let turn = 0; isRolling; ++turn) {
          const id = `m${sent.length}`;
          const reply = await cell[turn % 2]?.call<[PushResult]>('push', items(id));
          // Only a closed connection is tried again.
          if (reply?.status === 0) {
            await new Promise(setImmediate);
            continue;
          }
          assert.match(reply?.body?.[0].status ?? `${reply?.error}`, /^(queued|duplicate)$/);
          sent.push(id);
        }
      };
      const makesProgress = (goal = sent.length + 10) =>
        eventually(() => assert.ok(sent.length >= goal));
      const roll = async () => {
        for (const broker of cell) {
          await makesProgress();
          await broker.stop();
          await makesProgress();
          await broker.start();
        }
        await makesProgress();
        isRolling = false;
      };
      await Promise.all([produce(), roll()]);
      await holds(cell[0] as Broker, sent);
    });

    it('brokers that share a spool take a folder each', async () => {
      const cell = await stock('sharing', 2, { LANEWAY_SPOOL_DIR: scratchFolder() });
      const numberOf = async (broker: Broker) =>
        (await broker.expect<{ spool: { folder: string } }>('ops/summary')).spool.folder.at(-1);
      await eventually(async () =>
        assert.deepEqual((await Promise.all(cell.map(numberOf))).sort(), ['1', '2']),
      );
    });

    it('a silent connection is replaced, and its commit is stored once', async () => {
      const { broker, relay } = await relayed('silent');
      const [, result] = await Promise.all([
        relay.cut('silence', 'marked'),
        push(broker, 'marked'),
      ]);
      assert.equal(result.status, 'queued');
      await eventually(() => assert.equal(relay.silentConnections, 0));
      await push(broker, 'after');
      await holds(broker, ['before', 'marked', 'after']);
    });

    for (const cut of ['loseReply', 'loseRequest'] as const) {
      it(`a push in doubt is buffered, and stored once after a kill: ${cut}`, async () => {
        const { broker, relay } = await relayed(cut.toLowerCase());
        const outage = relay.cut(cut, 'marked').then(() => relay.close());
        const [, result] = await Promise.all([outage, push(broker, 'marked')]);
        assert.equal(result.status, 'buffered');
        assert.equal((await push(broker, 'after')).status, 'buffered');
        await broker.stop('SIGKILL');
        await relay.listen();
        await broker.start();
        const messages = await holds(broker, ['before', 'marked', 'after']);
        assert.equal(messages[1]?.id, result.message_id);
      });
    }

    it('a push in doubt that the spool cannot take is never called failed', async () => {
      const { broker, relay } = await relayed('unspooled');
      await broker.limitFiles(0);
      const outage = relay.cut('loseReply', 'marked').then(() => relay.close());
      const [, reply] = await Promise.all([outage, broker.call('push', items('marked'))]);
      assert.equal(reply.status, 503);
      assert.equal(JSON.parse(reply.error ?? '').code, 'in_doubt');
      await relay.listen();
      await holds(broker, ['before', 'marked']);
    });

    it('a full disk answers failed, keeps what was buffered, and replays nothing else', async () => {
      const { broker, relay } = await relayed('full_disk');
      await broker.limitFiles(600);
      relay.close();
      await eventually(async () => assert.equal((await broker.call('/health')).status, 503));
      assert.equal((await push(broker, 'fits')).status, 'buffered');
      const refused = await push(broker, 'large', 'p', 'x'.repeat(700));
      assert.equal(refused.status, 'failed');
      assert.match(refused.error ?? '', /the spool cannot use .*File too large/);
      await eventually(async () => assert.equal((await broker.call('/health/ready')).status, 503));

      await broker.limitFiles('unlimited');
      assert.equal((await push(broker, 'later')).status, 'buffered');
      await broker.stop('SIGKILL');
      await relay.listen();
      await broker.start();
      await holds(broker, ['before', 'fits', 'later']);
    });

    it('a broker that stops with a spool says so, and its peers go on reporting it', async () => {
      const [leaver, peer] = (await stock('left_behind', 2)) as [Broker, Broker];
      const spooling = async () => {
        const found = await peer.expect<{ items: { kind: string }[] }>('ops/findings');
        return JSON.stringify(found.items.filter(({ kind }) => kind === 'spooling'));
      };
      await leaver.expect('system/maintenance', { enabled: true });
      assert.equal((await push(leaver, 'left')).status, 'buffered');
      await leaver.stop();
      assert.match(leaver.log, /Stopping with 1 message in the spool/);
      // A broker counts as alive for ten seconds after its last sign.
      await postgres.sql(
        `UPDATE laneway.brokers
         SET started_at = started_at - interval '10 s', seen_at = seen_at - interval '10 s'
         WHERE name = '${leaver.name}'`,
        'left_behind',
      );
      await eventually(async () => assert.match(await spooling(), /left_behind-0 is not running/));

      await leaver.start();
      await leaver.expect('system/maintenance', { enabled: false });
      await holds(leaver, ['left']);
      await eventually(async () => assert.equal(await spooling(), '[]'));
    });

    it('a broker that starts on a full disk replays its spool', async () => {
      const { broker, relay } = await relayed('still_full');
      relay.close();
      assert.equal((await push(broker, 'spooled')).status, 'buffered');
      await broker.stop('SIGKILL');
      await relay.listen();
      await broker.start(true);
      await holds(broker, ['before', 'spooled']);
    });
  });
});
