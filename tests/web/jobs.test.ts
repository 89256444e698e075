// The five jobs of an operator. Each starts on the first screen and counts its clicks.

import assert from 'node:assert/strict';
import { Broker, names } from './support/broker';
import type { Tab } from './support/browser';
import { suite } from './support/suite';
import { eventually } from './support/system';

const broker = new Broker();

function withinFiveClicks(tab: Tab): void {
  assert.ok(tab.clicks <= 5, `It took ${tab.clicks} clicks`);
}

function openScreen(tab: Tab, name: RegExp): Promise<void> {
  return tab.click(
    tab.page.getByRole('navigation', { name: 'Screens' }).getByRole('link', { name }),
  );
}

suite('jobs', broker, (test) => {
  test('a lag alert leads to the blocking message, and the lag drains', async (tab) => {
    const queue = 'shop.orders';
    const stuck = { partition: 'c-2', batch: 1, worker: 'worker-3' };
    await broker.configure(queue, { retryLimit: 100 });
    await broker.fill(queue, names('c', 4), 5);
    await broker.ack(
      await broker.pop(queue, 'billing', stuck),
      'failed',
      () => 'card issuer timed out',
    );
    for (let crash = 0; crash < 3; crash++)
      await broker.pop(queue, 'billing', { ...stuck, leaseSeconds: 1, wait: true });
    await broker.pop(queue, 'billing', { ...stuck, wait: true });
    await broker.drain(queue, 'billing');

    await tab.go('/');
    await tab.click(
      tab.main
        .getByRole('list', { name: 'Findings' })
        .getByRole('link', { name: /billing/ })
        .first(),
    );
    await tab.rows('Partitions', /c-2.*Crash loop/).waitFor();
    await tab.pick('Partitions');
    await tab.sees('card issuer timed out', tab.panel);
    await tab.sees('"n": 0', tab.panel);
    assert.equal(await tab.fact('Lease holder').innerText(), 'worker-3');
    await tab.press('Dead-letter the head…', tab.panel);
    await tab.apply();
    withinFiveClicks(tab);

    const letters = await broker.read('dead-letters', { queue });
    assert.deepEqual(
      letters.items.map((letter) => letter.transactionId),
      ['c-2.0'],
    );
    assert.deepEqual(await broker.drain(queue, 'billing'), ['c-2.1', 'c-2.2', 'c-2.3', 'c-2.4']);
    await tab.main.locator('.tile', { hasText: /^Lag0/ }).waitFor();
  });

  test('one search box finds an order by its partition or its ids', async (tab) => {
    const partition = 'order-4471';
    await broker.fill('find.orders', [partition, 'order-1'], 3);
    await broker.fill('find.mails', [partition], 1);
    await broker.ack(
      await broker.pop('find.orders', 'billing', { partition, batch: 1 }),
      'dlq',
      () => 'no card',
    );
    await broker.pop('find.orders', 'mailer', { partition, worker: 'mailer-1' });
    const timer = { op: 'schedule', queue: 'find.orders', timerKey: 'remind', txn: 'r', partition };
    await broker.text('timers', [{ ...timer, delayMs: 3_600_000, payload: btoa('{}') }]);

    const find = async (text: string, result: RegExp) => {
      await tab.page.keyboard.press('Control+k');
      await tab.page.getByRole('combobox', { name: 'Find' }).fill(text);
      await tab.click(tab.page.getByRole('option', { name: result }).first());
    };
    await tab.go('/');
    await tab.settled();
    await find(partition, /Partition of find\.orders/);
    withinFiveClicks(tab);
    await tab.rows('Messages').nth(2).waitFor();
    await tab.rows('Cursors', 'billing').waitFor();
    await tab.rows('Cursors', /mailer.*Working/).waitFor();
    for (const [section, text] of [
      ['Leases', 'mailer-1'],
      ['Dead letters', 'no card'],
      ['Timers', 'remind'],
    ] as const) {
      await tab.press(`${section} 1`);
      await tab.rows(section, text).waitFor();
    }
    await tab.click(tab.main.getByRole('link', { name: 'find.mails' }));
    await tab.sees('in find.mails');

    const { messageId } = await broker.read('message', {
      queue: 'find.orders',
      partition,
      offset: 1,
    });
    for (const [id, offset] of [
      [`${partition}.2`, 2],
      [messageId, 1],
    ] as const) {
      await find(id, new RegExp(`offset ${offset}\\b`, 'i'));
      await tab.sees(`"n": ${offset}`, tab.panel);
    }
  });

  test('dead letters are sampled, then redriven at a rate that outlives the console', async (tab) => {
    const queue = 'shop.payments';
    await broker.fill(queue, names('p', 100), 12);
    await broker.failAll(queue, 'charger', ({ offset }) =>
      offset < 10 ? `gateway timed out after ${5000 + offset} ms` : 'card declined',
    );
    const left = async () => (await broker.read('causes', { queue })).deadLetters;

    await tab.go('/');
    await openScreen(tab, /^Dead letters/);
    await tab.rows('Causes', /card declined.*200/).waitFor();
    await tab.pick('Causes', /gateway timed out.*1,000/);
    await tab.rows('Dead letters', '{"n":').first().waitFor();
    await tab.press('Redrive 1,000…');
    await tab.press('Ten', tab.panel);
    await tab.apply();
    withinFiveClicks(tab);
    assert.equal((await broker.drain(queue, 'charger')).length, 10);

    await tab.press('Redrive the rest…', tab.panel);
    await tab.fill('Rate', '10');
    await tab.apply('Running');
    await tab.sees(/\d+ of 990/, tab.main);
    await tab.press('Cancel the rest', tab.panel);
    await tab.sees('Cancelled', tab.panel);
    assert.ok((await left()) > 200);

    await tab.press(/^Redrive \d/);
    await tab.fill('Rate', '250');
    await tab.apply('Running');
    await tab.page.goto('about:blank');
    await eventually(async () => assert.equal(await left(), 200));
    assert.equal((await broker.drain(queue, 'charger')).length, 990);
  });

  test('a replay is counted first, applied under a live lease, and undone', async (tab) => {
    const queue = 'shop.ledger';
    const partitions = ['eu-1', 'eu-2', 'us-1'];
    const push = (n: number) =>
      broker.text('push', {
        items: partitions.map((partition) => ({
          queue,
          partition,
          transactionId: `${partition}.${n}`,
          payload: n,
        })),
      });
    await push(0);
    const { asOf: deployed } = await broker.read('partition', { queue, partition: 'eu-1' });
    await push(1);
    await broker.drain(queue, 'poster');
    await push(2);
    await broker.pop(queue, 'poster', { partition: 'eu-1' });
    const cursors = () =>
      Promise.all(
        partitions.map(
          async (partition) =>
            (await broker.read('partition', { queue, partition })).cursors[0]?.offset,
        ),
      );

    await tab.go('/');
    await openScreen(tab, /^Groups/);
    await tab.pick('Groups', 'poster');
    await tab.press('Seek…');
    await tab.fill('From', deployed);
    await tab.fill('Partitions', 'eu-*');
    await tab.previewed();
    assert.equal(await tab.fact('Delivered again').innerText(), '2');
    assert.equal(await tab.fact('Leases revoked').innerText(), '1');
    assert.deepEqual(await cursors(), [2, 2, 2]);
    await tab.fill('Reason', 'bad deploy');
    await tab.apply();
    withinFiveClicks(tab);
    assert.deepEqual(await cursors(), [1, 1, 2]);
    assert.equal((await broker.read('audit', { queue })).items[0]?.reason, 'bad deploy');

    await tab.press('Undo…', tab.panel);
    await tab.apply();
    assert.deepEqual(await cursors(), [2, 2, 2]);
  });

  test('the cell page names what fills the disk and what holds back vacuum', async (tab) => {
    const session = broker.session('forgotten-report', 'BEGIN; SELECT txid_current();');
    const queue = 'shop.clicks';
    await broker.configure(queue, { retentionEnabled: true, completedRetentionSeconds: 1 });
    await broker.fill(queue, names('visitor', 50), 200);
    await broker.drain(queue, 'counter');
    await broker.pop(queue, 'archiver', { batch: 1 });

    try {
      await tab.go('/');
      await openScreen(tab, /^Cell/);
      await tab.rows('Holding back vacuum', 'forgotten-report').waitFor();
      await tab.click(tab.rows('Storage', queue).getByRole('link', { name: 'archiver' }));
      await tab.page.getByRole('heading', { name: `archiver on ${queue}` }).waitFor();
      withinFiveClicks(tab);
    } finally {
      await session.stop();
    }
  });
});
