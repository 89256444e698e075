// Every screen of the console, as the demo shop fills it.

import assert from 'node:assert/strict';
import type { Broker } from './broker';
import type { Tab } from './browser';
import { eventually } from './system';

export interface Stop {
  name: string;
  page: string;
  parameters?: Record<string, string>;
  /** What to do once the page has loaded. */
  act?: (tab: Tab) => Promise<unknown>;
}

const orders = { queue: 'demo.orders' };
const stuck = { ...orders, group: 'fulfilment' };

export const tour: Stop[] = [
  { name: 'overview', page: '/overview' },
  { name: 'thresholds', page: '/overview', parameters: { thresholds: 'true' } },
  { name: 'queues', page: '/queues' },
  { name: 'queue', page: '/queue', parameters: orders },
  { name: 'queue-partitions', page: '/queue', parameters: { ...orders, tab: 'partitions' } },
  {
    name: 'queue-configure',
    page: '/queue',
    parameters: { ...orders, tab: 'options' },
    act: (tab) => tab.press('Configure…'),
  },
  {
    name: 'partition',
    page: '/partition',
    parameters: { ...orders, partition: 'customer-1042' },
    act: (tab) => tab.pick('Messages'),
  },
  { name: 'groups', page: '/groups' },
  { name: 'group', page: '/group', parameters: stuck },
  { name: 'group-blocked', page: '/group', parameters: { ...stuck, partition: 'customer-1042' } },
  { name: 'group-settings', page: '/group', parameters: { ...stuck, tab: 'settings' } },
  {
    name: 'seek',
    page: '/group',
    parameters: { ...orders, group: 'billing' },
    async act(tab) {
      await tab.press('Seek…');
      await tab.fill('From', '20 min ago');
      await tab.previewed();
    },
  },
  { name: 'leases', page: '/leases' },
  { name: 'dead-letters', page: '/dead-letters', act: (tab) => tab.sees(/^Redrive \d/) },
  { name: 'dead-letter', page: '/dead-letters', act: (tab) => tab.pick('Dead letters') },
  {
    name: 'redrive',
    page: '/dead-letters',
    async act(tab) {
      await tab.pick('Causes', 'timed out');
      await tab.press(/^Redrive/);
      await tab.press('Ten', tab.panel);
      await tab.apply();
    },
  },
  { name: 'messages', page: '/messages', parameters: orders, act: (tab) => tab.pick('Messages') },
  {
    name: 'tail',
    page: '/messages',
    parameters: { ...orders, tab: 'tail' },
    act: (tab) => tab.rows('Messages').first().waitFor(),
  },
  {
    name: 'traces',
    page: '/messages',
    parameters: { tab: 'traces' },
    async act(tab) {
      await tab.pick('Trace names');
      await tab.pick('Traces');
    },
  },
  { name: 'timers', page: '/state' },
  {
    name: 'kv',
    page: '/state',
    parameters: { tab: 'kv', namespace: 'demo.settings' },
    act: (tab) => tab.pick('Entries'),
  },
  {
    name: 'streams',
    page: '/state',
    parameters: { tab: 'streams' },
    act: (tab) => tab.pick('Stream queries'),
  },
  { name: 'activity', page: '/activity', act: (tab) => tab.pick('Operations') },
  { name: 'audit', page: '/activity', parameters: { tab: 'audit' } },
  { name: 'cell', page: '/cell' },
  { name: 'search', page: '/search', parameters: { q: 'customer-104' } },
  { name: 'api', page: '/api', parameters: { route: 'GET /api/v1/ops/findings' } },
  {
    name: 'find',
    page: '/queues',
    async act(tab) {
      await tab.press(/^Find a partition/);
      await tab.page.keyboard.type('customer-1042');
      await tab.page.getByRole('option', { name: 'Partition' }).first().waitFor();
    },
  },
];

/** Starts the demo, and waits until it has made all that the tour shows. */
export async function openShop(broker: Broker): Promise<void> {
  await broker.text('ops/demo', { on: true });
  await eventually(async () => {
    const causes = await broker.read('causes');
    assert.ok(causes.items.some((cause) => cause.text.includes('timed out')));
    for (const list of ['findings', 'trace-names', 'streams', 'timers'] as const)
      assert.notEqual((await broker.read(list)).items.length, 0, list);
  });
}

export async function visit(tab: Tab, stop: Stop): Promise<void> {
  // Another page in between closes whatever the last stop left open.
  await tab.go('/search');
  await tab.frames();
  await tab.go(stop.page, stop.parameters);
  await tab.settled();
  await stop.act?.(tab);
  await tab.settled();
}
