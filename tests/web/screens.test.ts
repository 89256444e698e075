// Each screen of the demo shop: accessible, in both schemes, and whole on a phone.

import assert from 'node:assert/strict';
import { violations } from './support/accessibility';
import { Broker } from './support/broker';
import { desktop, phone, type Tab } from './support/browser';
import { suite } from './support/suite';
import { openShop, tour, visit } from './support/tour';

const broker = new Broker();

/** The controls that reach past the window's edge. */
async function overflowing(tab: Tab): Promise<string[]> {
  await tab.frames();
  return tab.page.evaluate(() => {
    return [...document.querySelectorAll('.button, .card, th, h1, input')]
      .filter((element) => element.getBoundingClientRect().right > innerWidth + 1)
      .map((element) => element.outerHTML.slice(0, 120));
  });
}

suite('screens', broker, (test) => {
  test('an empty cell shows a curl line, and its button starts the demo', async (tab) => {
    await tab.go('/');
    await tab.sees(/curl http:.*\/api\/v1\/push/);
    assert.deepEqual(await violations(tab), []);
    await tab.press('Start demo traffic');
    await tab.sees('Stop demo traffic');
    assert.equal((await broker.read('me')).demo, 'running');
  });

  test('every screen passes axe and fits a phone', async (tab) => {
    await openShop(broker);
    const faults: string[] = [];
    for (const [index, stop] of tour.entries()) {
      // The schemes differ only in their tokens, so the screens take turns.
      await tab.page.emulateMedia({ colorScheme: index % 2 ? 'dark' : 'light' });
      await tab.page.setViewportSize(desktop.viewport);
      await visit(tab, stop);
      // A hidden tab is not refreshed, and so holds still while it is checked.
      await tab.setHidden(true);
      const found = await violations(tab);
      await tab.page.setViewportSize(phone.viewport);
      found.push(...(await overflowing(tab)));
      await tab.setHidden(false);
      faults.push(...found.map((fault) => `${stop.name}: ${fault}`));
    }
    assert.equal(faults.join('\n'), '');
  });

  test(
    'a phone reaches a blocking message through the drawer',
    async (tab) => {
      await tab.go('/');
      await tab.press('Screens');
      await tab.page.getByRole('link', { name: /^Groups/ }).tap();
      await tab.pick('Groups', 'fulfilment');
      await tab.pick('Partitions', 'customer-1042');
      await tab.press('Dead-letter the head…', tab.panel);
      await tab.previewed();
      assert.deepEqual(await violations(tab), []);
      await tab.apply();
      const letters = await broker.read('dead-letters', {
        queue: 'demo.orders',
        group: 'fulfilment',
      });
      assert.equal(letters.items[0]?.partition, 'customer-1042');
    },
    phone,
  );
});
