// What holds on every screen.

import assert from 'node:assert/strict';
import { Broker, names } from './support/broker';
import { suite } from './support/suite';
import { eventually } from './support/system';

const broker = new Broker();

suite('rules', broker, (test) => {
  test('markup in names, errors and payloads stays text, and looking changes nothing', async (tab) => {
    const markup = (word: string) => `<img src=x id=planted>${word} &amp; a/b?c=d#e+'"%41`;
    const [queue, group, partition] = [markup('q'), markup('g'), markup('p')] as const;
    await broker.fill(queue, [partition], 1);
    await broker.failAll(queue, group, () => markup('error'));
    await broker.pushText(queue, partition, JSON.stringify({ [markup('key')]: markup('value') }));
    const state = async () => [
      (await broker.read('partition', { queue, partition })).cursors.map((each) => [
        each.offset,
        each.lease,
      ]),
      (await broker.read('queues')).total,
      (await broker.read('audit')).items,
    ];
    const before = await state();
    const shows = async (text: string, within = tab.main) => {
      await tab.sees(text, within);
      assert.equal(await tab.page.locator('#planted').count(), 0);
    };

    await tab.go('/queues');
    await tab.pick('Queues', queue);
    await tab.pick('Groups', group);
    await shows(`${group} on ${queue}`);
    await tab.pick('Partitions', partition);
    await shows('<img src=x id=planted>value', tab.panel);
    await tab.press('Dead-letter the head…', tab.panel);
    await tab.previewed();
    await shows(partition, tab.panel);
    await tab.go('/dead-letters', { queue });
    await tab.pick('Dead letters');
    await shows(markup('error'), tab.panel);
    tab.expectError(/404.*queue=/);
    await tab.go('/queue', { queue: markup('missing') });
    await shows(`There is no queue ${markup('missing')}`);
    assert.deepEqual(await state(), before);
  });

  test('the broker sorts and filters a long list, of which few rows are drawn', async (tab) => {
    const queue = 'long';
    await broker.fill(queue, names('p', 900), 1);
    await broker.fill(queue, ['z-deepest'], 9);
    await eventually(async () =>
      assert.equal((await broker.read('queue', { queue })).partitions, 901),
    );
    await tab.go('/queue', { queue, tab: 'partitions', sort: 'name' });
    const rows = tab.rows('Partitions');
    await rows.first().focus();
    await eventually(async () => {
      await tab.page.keyboard.press('End');
      assert.equal(await tab.rows('Partitions', 'z-deepest').count(), 1);
    });
    assert.ok((await rows.count()) < 60);

    await tab.press('Messages');
    await rows.first().filter({ hasText: 'z-deepest' }).waitFor();
    await tab.fill('Search partitions', 'p-899', tab.main);
    await tab.sees(/^1 partition$/);
  });

  test('a filter and a selection survive a reload, and Back works', async (tab) => {
    const queue = 'linked';
    await broker.fill(queue, ['a', 'b'], 2);
    await tab.go('/messages', { queue });
    await tab.fill('Partition', 'b', tab.main);
    await tab.page.keyboard.press('Enter');
    await tab.sees(/^2 messages$/);
    await tab.rows('Messages').first().focus();
    await tab.page.keyboard.press('ArrowDown');
    await tab.page.keyboard.press('Enter');
    await tab.sees('b.0', tab.panel);

    await tab.page.reload();
    await tab.sees('b.0', tab.panel);
    assert.equal(await tab.main.getByLabel('Partition', { exact: true }).inputValue(), 'b');
    await tab.page.keyboard.press('Escape');
    await tab.panel.waitFor({ state: 'detached' });
    await tab.page.goBack();
    await tab.sees('b.0', tab.panel);
  });

  test('a refresh moves neither the row under the pointer nor typed text', async (tab) => {
    const queue = 'steady';
    const fail = async (partition: string) => {
      await broker.fill(queue, [partition], 1);
      await broker.failAll(queue, 'g', () => 'no');
    };
    await fail('first');
    await tab.go('/dead-letters', { queue });
    const top = tab.rows('Dead letters').first();
    await tab.fill('Group', 'half a na', tab.main);
    await top.hover();
    await fail('second');
    await tab.sees('The list has changed');
    assert.match(await top.innerText(), /first/);
    assert.equal(await tab.main.getByLabel('Group', { exact: true }).inputValue(), 'half a na');
    await tab.page.mouse.move(0, 0);
    await top.filter({ hasText: 'second' }).waitFor();
  });

  test('a large payload loads on request, and the tail follows new pushes', async (tab) => {
    const queue = 'large';
    await broker.configure(queue);
    const fetched: string[] = [];
    tab.page.on('request', (request) => fetched.push(new URL(request.url()).pathname));
    await tab.go('/messages', { queue, tab: 'tail' });
    await tab.sees('Waiting for the next push');
    await broker.pushText(queue, 'p', JSON.stringify({ blob: 'x'.repeat(2_000_000), last: true }));
    await tab.pick('Messages');
    await tab.sees('Load all 2.0 MB', tab.panel);
    assert.ok(!fetched.includes('/api/v1/ops/message'));
    await tab.press('Load all 2.0 MB', tab.panel);
    await tab.sees('"last": true', tab.panel);
  });

  test(
    'a shown time can be pasted, and an ambiguous one is asked about',
    async (tab) => {
      const queue = 'timed';
      await broker.fill(queue, ['p'], 1);
      const { createdAt } = await broker.read('message', { queue, partition: 'p', offset: 0 });
      const from = async (text: string) => {
        await tab.fill('From', text, tab.main);
        await tab.page.keyboard.press('Enter');
      };
      const isFrom = (time: string) =>
        eventually(() =>
          assert.ok(decodeURIComponent(tab.page.url()).includes(`from=${time}`), tab.page.url()),
        );

      await tab.go('/messages', { queue });
      const shown = tab.rows('Messages').locator('time');
      assert.ok((await shown.innerText()).endsWith(createdAt.slice(11, 19)));
      await tab.press('UTC');
      await tab.sees('Local');
      assert.ok(!(await shown.innerText()).endsWith(createdAt.slice(11, 19)));
      await from(await shown.innerText());
      await isFrom(createdAt.slice(0, 19));

      tab.expectError(/400.*ops\/time/);
      await from('2025-10-26 02:30');
      await tab.click(tab.main.getByRole('alert').getByRole('button').last());
      await isFrom('2025-10-26T01:30:00');
    },
    { timezoneId: 'Europe/Berlin' },
  );

  test('a hidden tab stops asking', async (tab) => {
    await tab.page.clock.install();
    await tab.go('/overview');
    await tab.settled();
    await tab.setHidden(true);
    await tab.page.evaluate(() => {
      const send = fetch;
      window.fetch = (...request) => {
        document.title = 'asked';
        return send(...request);
      };
    });
    await tab.page.clock.runFor(20_000);
    assert.notEqual(await tab.page.title(), 'asked');
    await tab.setHidden(false);
    await eventually(async () => assert.equal(await tab.page.title(), 'asked'));
  });

  test('a database that goes away is named, beside the last figures', async (tab) => {
    await broker.configure('before.database');
    await tab.go('/queues', { q: 'database' });
    await tab.rows('Queues', 'before.database').waitFor();
    tab.expectError(/status of 503/);
    const psql = broker.session(
      'outage',
      `\\connect template1
      ALTER DATABASE postgres ALLOW_CONNECTIONS false;
      SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = 'postgres';`,
    );
    try {
      await tab.sees('The database went away');
      await tab.sees(/^Stale, /);
      assert.equal(await tab.rows('Queues').count(), 1);
    } finally {
      psql.child.stdin?.end('ALTER DATABASE postgres ALLOW_CONNECTIONS true;\n');
    }
    await tab.page.getByText(/^Stale, /).waitFor({ state: 'detached' });
  });

  test('a broker that goes away leaves its data marked stale, until it returns', async (tab) => {
    await broker.configure('before.outage');
    await tab.go('/queues', { q: 'outage' });
    await tab.rows('Queues', 'before.outage').waitFor();
    tab.expectError(/net::ERR_|status of 503/);
    await broker.stop();
    await tab.sees('The broker does not answer.');
    await tab.sees(/^Stale, /);
    assert.equal(await tab.rows('Queues').count(), 1);

    await broker.start();
    await broker.configure('after.outage');
    await tab.rows('Queues', 'after.outage').waitFor();
    await tab.page.getByText(/^Stale, /).waitFor({ state: 'detached' });
  });
});
