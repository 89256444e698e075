// Every action, from its button to the broker's state.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { Broker } from './support/broker';
import type { Tab } from './support/browser';
import { suite } from './support/suite';
import { eventually } from './support/system';

const broker = new Broker();
const group = 'billing';
/** JSON that a JavaScript number, or any writer of JSON, would change. */
const exact = '{"id": 9007199254740993,  "amount":1.10,"big":1e400}';

async function exported(tab: Tab, format: string): Promise<string> {
  const [download] = await Promise.all([
    tab.page.waitForEvent('download'),
    tab.choose('Export', format),
  ]);
  return readFileSync(await download.path(), 'utf8');
}

async function cursorOf(queue: string, partition: string) {
  const [cursor] = (await broker.read('partition', { queue, partition })).cursors;
  assert.ok(cursor);
  return cursor;
}

suite('actions', broker, (test) => {
  test('a queue is created, configured, filled, paused, purged and deleted', async (tab) => {
    const queue = 'made.here';
    await tab.go('/queues');
    await tab.press('Create a queue…');
    await tab.fill('Name', queue);
    await tab.apply();
    await tab.pick('Queues', queue);

    const { items } = await broker.read('queue-options');
    await tab.press('Configure…');
    await tab.fill(items.find(({ name }) => name === 'leaseTime')?.label ?? '', '45');
    await tab.apply();
    assert.equal((await broker.read('queue', { queue })).options.leaseTime, 45);

    await tab.press('Push…');
    await tab.fill('Payload', '{oops');
    await tab.sees('This is not JSON', tab.panel);
    await tab.fill('Payload', exact);
    await tab.apply();
    assert.ok((await broker.popText(queue, 'reader', { autoAck: true })).includes(exact));

    await tab.choose('More actions', 'Import…');
    const lines = [1, 2].map((n) =>
      JSON.stringify({ partition: 'p', transactionId: `i${n}`, payload: n }),
    );
    const file = {
      name: 'in.ndjson',
      mimeType: 'text/plain',
      buffer: Buffer.from(lines.join('\n')),
    };
    await tab.panel.getByLabel('File', { exact: true }).setInputFiles(file);
    await tab.apply();

    await tab.press('Pause…');
    await tab.apply();
    assert.deepEqual(await broker.drain(queue, 'reader'), []);
    await tab.press('Resume…');
    await tab.apply();
    assert.deepEqual(await broker.drain(queue, 'reader'), ['i1', 'i2']);

    await tab.choose('More actions', 'Purge…');
    await tab.previewed();
    await tab.fill(/ to confirm$/, 'made.her');
    assert.ok(await tab.applyButton.isDisabled());
    await tab.apply();
    assert.deepEqual(await broker.drain(queue, 'latecomer'), []);

    await tab.choose('More actions', 'Delete…');
    tab.expectError(/404.*made\.here/);
    await tab.apply();
    await tab.page.getByRole('heading', { level: 1, name: /^Queues/ }).waitFor();
    await assert.rejects(broker.read('queue', { queue }), /404/);
  });

  test('a group is paused, set to start itself, limited, filtered and deleted', async (tab) => {
    const target = { queue: 'grouped', group };
    const detail = () => broker.read('group', target);
    await broker.fill(target.queue, ['eu', 'us'], 1);
    await broker.ack(await broker.pop(target.queue, group), 'retry');
    await tab.go('/group', target);

    await tab.press('Pause…');
    await tab.apply();
    assert.equal((await detail()).paused, true);
    await tab.choose('More actions', 'Auto-start…');
    await tab.fill('Start again when the lag reaches', '500');
    await tab.apply();
    assert.equal((await detail()).settings.resumeAtDepth, 500);
    await tab.press('Resume…');
    await tab.apply();
    await tab.press('Limit workers…');
    await tab.fill('Most leases at once', '2');
    await tab.apply();
    assert.equal((await detail()).settings.maxLeases, 2);
    await tab.choose('More actions', 'Filter…');
    await tab.panel.getByRole('textbox', { name: 'Filter' }).fill('{"partition": "eu"}');
    await tab.apply();
    assert.deepEqual(await broker.drain(target.queue, group), ['eu.0']);

    await tab.choose('More actions', 'Delete…');
    tab.expectError(/404.*grouped/);
    await tab.apply();
    await assert.rejects(detail(), /404/);
  });

  test('a cursor is dragged, set from a message, put back from Activity, held and skipped', async (tab) => {
    const at = { queue: 'cursors', partition: 'p' };
    const cursor = () => cursorOf(at.queue, at.partition);
    await broker.fill(at.queue, ['p'], 10);
    await broker.drain(at.queue, group);
    await tab.go('/partition', at);

    const box = await tab.main.getByRole('slider', { name: `Cursor of ${group}` }).boundingBox();
    assert.ok(box);
    await tab.page.mouse.move(box.x + box.width - 5, box.y + box.height / 2);
    await tab.page.mouse.down();
    await tab.page.mouse.move(box.x + box.width / 2, box.y + box.height / 2, { steps: 3 });
    await tab.page.mouse.up();
    await tab.previewed();
    assert.equal((await cursor()).offset, 10);
    await tab.apply();
    assert.equal((await cursor()).offset, 5);

    await tab.pick('Messages', '{"n":2}');
    await tab.choose('Seek to here', group, tab.panel);
    await tab.fill('Reason', 'read it again');
    await tab.apply();
    assert.equal((await cursor()).offset, 2);

    await tab.go('/activity', { tab: 'audit', queue: at.queue });
    await tab.pick('Audit log', 'read it again');
    await tab.press('Undo…', tab.panel);
    await tab.apply();
    assert.equal((await cursor()).offset, 5);

    await tab.go('/partition', at);
    await tab.pick('Cursors', group);
    for (const [button, held, offset] of [
      ['Hold', true, 5],
      ['Release the hold', false, 5],
      ['Skip the head', false, 6],
    ] as const) {
      await tab.press(`${button}…`, tab.panel);
      await tab.apply();
      const now = await cursor();
      assert.deepEqual([now.held, now.offset], [held, offset], button);
      await tab.press('Close', tab.panel);
    }
  });

  test('a lease is extended and released', async (tab) => {
    const queue = 'leased';
    await broker.fill(queue, ['p'], 1);
    await broker.pop(queue, group, { worker: 'worker-9' });
    await tab.go('/leases', { queue });
    await tab.press('Extend', tab.rows('Leases', 'worker-9'));
    await tab.fill('Time from now', '7200');
    await tab.apply();
    const { lease } = await cursorOf(queue, 'p');
    assert.ok(Date.parse(lease?.expiresAt ?? '') > Date.now() + 7_000_000);
    await tab.press('Release');
    await tab.apply();
    assert.deepEqual(await broker.drain(queue, group), ['p.0']);
  });

  test('a dead letter is exported, discarded, restored, edited and redriven', async (tab) => {
    const queue = 'lettered';
    const left = async () => (await broker.read('causes', { queue })).deadLetters;
    await broker.pushText(queue, 'p', exact);
    await broker.failAll(queue, group, () => 'no postcode');
    await tab.go('/dead-letters', { queue });
    assert.ok((await exported(tab, 'As NDJSON')).includes(exact));

    await tab.press('Discard…');
    await tab.apply();
    assert.equal(await left(), 0);
    await tab.press('Bin');
    await tab.press('Restore 1…');
    await tab.apply();
    assert.equal(await left(), 1);

    await tab.press('Open');
    await tab.pick('Dead letters');
    await tab.press('Edit and redrive…', tab.panel);
    const editor = tab.panel.getByLabel('Payload', { exact: true });
    await editor.press('Control+End');
    await editor.press('ArrowLeft');
    await editor.pressSequentially(',"zip":1');
    await tab.apply();
    assert.ok((await broker.popText(queue, group)).includes(exact.replace('}', ',"zip":1}')));
  });

  test('a message keeps its bytes through search, view, copy, export and resend', async (tab) => {
    const queue = 'browsed';
    await broker.fill(queue, ['a', 'b'], 3);
    await broker.pushText(queue, 'a', exact);
    await tab.go('/messages', { queue });
    await tab.fill('Search payloads', '9007199254740993', tab.main);
    await tab.sees(/^1 message$/);
    assert.ok((await exported(tab, 'As CSV')).includes(exact.replaceAll('"', '""')));

    await tab.pick('Messages');
    await tab.sees('"id": 9007199254740993,', tab.panel);
    await tab.sees('"amount": 1.10,', tab.panel);
    await tab.press('Copy payload', tab.panel);
    assert.equal(await tab.clipboard(), exact);
    await tab.press('Edit and resend…', tab.panel);
    await tab.fill('To partition', 'again');
    await tab.apply();
    assert.ok((await broker.popText(queue, group, { partition: 'again' })).includes(exact));
  });

  test('a timer is cancelled, a value edited and deleted, and a stream deleted', async (tab) => {
    const timer = { op: 'schedule', queue: 'timed', timerKey: 'cart/7', txn: 't', partition: 'p' };
    await broker.text('timers', [{ ...timer, delayMs: 3_600_000, payload: btoa('{}') }]);
    await broker.text('kv/carts/seven', { value: 1, ttlSeconds: 3600 }, 'PUT');
    await broker.text('../../streams/v1/queries', {
      name: 'totals',
      source_queue: 'timed',
      config_hash: 'v1',
    });

    await tab.go('/state');
    await tab.pick('Timers', 'cart/7');
    await tab.press('Cancel the timer…', tab.panel);
    await tab.apply();
    assert.deepEqual((await broker.read('timers')).items, []);

    await tab.press('Key/value');
    await tab.pick('Entries', 'seven');
    await tab.press('Edit…', tab.panel);
    await tab.fill('Value', exact);
    await tab.apply();
    const entry = await broker.read('kv-entry', { namespace: 'carts', key: 'seven' });
    // The store drops the spaces between tokens.
    assert.equal(entry.value, exact.replaceAll(' ', ''));
    assert.ok(entry.expiresAt);
    await tab.press('Close', tab.panel);
    await tab.press('Delete…', tab.panel);
    await tab.apply();
    assert.deepEqual((await broker.read('kv')).items, []);

    await tab.press('Streams');
    await tab.pick('Stream queries', 'totals');
    await tab.press('Delete…');
    await tab.apply();
    assert.deepEqual((await broker.read('streams')).items, []);
  });

  test('a switch is turned off and on', async (tab) => {
    const kvSwitch = async () =>
      (await broker.read('cell')).switches.find(({ name }) => name === 'kv');
    const before = await kvSwitch();
    assert.ok(before);
    await tab.go('/cell');
    for (const on of [false, true]) {
      const row = tab.main.getByRole('region', { name: before.label, exact: true });
      await tab.press(on ? 'Turn on' : 'Turn off', row);
      await tab.apply();
      assert.equal((await kvSwitch())?.on, on);
    }
  });

  test('a finding is snoozed, a threshold set, and a finding fixed', async (tab) => {
    const queue = 'held.up';
    await broker.configure(queue, { retryLimit: 0, onExhausted: 'hold' });
    await broker.fill(queue, ['p'], 1);
    await broker.ack(await broker.pop(queue, group), 'failed', () => 'out of stock');
    const finding = tab.main.getByRole('listitem').filter({ hasText: queue });

    await tab.go('/overview', { all: 'true' });
    await tab.press('Snooze', finding);
    await tab.apply();
    const { items } = await broker.read('findings', { snoozed: true });
    const snoozed = items.filter((each) => each.snoozedUntil);
    assert.deepEqual(
      snoozed.map((each) => each.queue),
      [queue],
    );
    await tab.press('With snoozed');
    await tab.press(`${snoozed[0]?.fix?.label}…`, finding);
    await tab.apply();
    assert.equal((await cursorOf(queue, 'p')).held, false);

    const [threshold] = (await broker.read('thresholds')).items;
    await tab.click(tab.main.getByRole('link', { name: 'Thresholds' }));
    await tab.click(
      tab.panel.getByRole('region', { name: threshold?.label, exact: true }).getByRole('button'),
    );
    await tab.fill('Value', '12345');
    await tab.apply();
    assert.equal((await broker.read('thresholds')).items[0]?.value, 12345);
  });

  test('a preview that has gone stale is refused, and its curl form works', async (tab) => {
    const queue = 'stale';
    await broker.fill(queue, ['p'], 2);
    const head = await broker.pop(queue, group, { batch: 1 });
    await tab.go('/partition', { queue, partition: 'p', group });
    await tab.press('Skip the head…', tab.panel);
    await tab.previewed();
    await tab.press('Copy as curl', tab.panel);
    const [, body] = /-d '(.*)'/.exec(await tab.clipboard()) ?? [];
    assert.equal(JSON.parse(await broker.text('ops/previews', body)).action, 'skipHead');

    await broker.ack(head, 'completed');
    tab.expectError(/409.*operations/);
    await tab.apply('Nothing was done. Read the new preview above.');
    await eventually(async () => assert.equal((await cursorOf(queue, 'p')).offset, 1));
  });
});
