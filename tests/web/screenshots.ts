// Usage: screenshots.ts FOLDER [NAME...]
// Saves a picture of each screen, or of those named: light, dark and on a phone.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { Broker } from './support/broker';
import { desktop, phone, Tab } from './support/browser';
import { startConsole } from './support/suite';
import { eventually } from './support/system';
import { openShop, tour, visit } from './support/tour';

const [folder = '.', ...wanted] = process.argv.slice(2);
const broker = new Broker();
const { browser, url, stop } = await startConsole(broker);

/** Pictures what the tab shows in both schemes, and then at a phone's size. */
async function save(tab: Tab, name: string): Promise<void> {
  const { page } = tab;
  const shoot = async (look: string) => {
    await tab.frames();
    await page.screenshot({ path: join(folder, `${name}-${look}.png`) });
  };
  await page.mouse.move(0, 0);
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    await shoot(colorScheme);
  }
  await page.setViewportSize(phone.viewport);
  await shoot('phone');
  await page.setViewportSize(desktop.viewport);
}

try {
  const tab = await Tab.open(browser, url);
  const isWanted = (name: string) => wanted.length === 0 || wanted.includes(name);
  if (isWanted('empty')) {
    await visit(tab, { name: 'empty', page: '/overview' });
    await save(tab, 'empty');
  }
  await openShop(broker);
  // The charts have something to show by the time that the crash loop is found.
  await eventually(async () => assert.ok((await broker.read('summary')).findings.critical));
  for (const each of tour.filter(({ name }) => isWanted(name))) {
    await visit(tab, each);
    await save(tab, each.name);
  }
  await tab.close();
  console.log(`The web console's pictures are in ${folder}`);
} finally {
  await stop();
}
