// The console in front of a broker with authentication.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { violations } from './support/accessibility';
import { Broker } from './support/broker';
import { suite } from './support/suite';
import { secret, signIn, tokenFor } from './support/tokens';

const settings = { JWT_ENABLED: 'true', JWT_SECRET: secret, JWT_CLOCK_SKEW: '300' };
const broker = new Broker(settings);

broker.token = tokenFor('admin');

suite('tokens', broker, (test) => {
  test('an admin signs in at a deep link and works, and no URL holds the token', async (tab) => {
    const queue = 'guarded';
    const urls: string[] = [];
    tab.page.on('request', (request) => urls.push(request.url()));
    await broker.fill(queue, ['p'], 1);
    await tab.go('/partition', { queue, partition: 'p' });
    await signIn(tab, broker.token);
    await tab.rows('Messages').waitFor();
    await tab.page.reload();

    const download = tab.page.waitForEvent('download');
    await tab.choose('Export', 'As NDJSON');
    assert.match(readFileSync(await (await download).path(), 'utf8'), /p\.0/);
    await tab.press('Pause…');
    await tab.press('Copy as curl', tab.panel);
    await tab.sees('Bearer $LANEWAY_TOKEN', tab.panel);
    await tab.apply();
    assert.equal((await broker.read('audit', { queue })).items[0]?.actor, 'ada');
    const seen = [...urls, tab.page.url(), await tab.page.content()];
    assert.ok(!seen.some((text) => text.includes(broker.token)));

    await tab.press('Sign out', tab.page.getByRole('navigation'));
    await tab.sees('Sign in to Laneway');
  });

  test('a forged token, and one that may not read, are refused with the reason', async (tab) => {
    tab.expectError(/status of 403/);
    await tab.go('/');
    for (const token of [tokenFor('admin', 3600, 'another key'), tokenFor('write-only')]) {
      const headers = { Authorization: `Bearer ${token}` };
      const { error, detail } = await (
        await fetch(`${broker.url}api/v1/ops/me`, { headers })
      ).json();
      await signIn(tab, token);
      await tab.sees(detail ?? error, tab.main.getByRole('alert'));
    }
    assert.deepEqual(await violations(tab), []);
  });

  for (const role of ['read-only', 'read-write']) {
    test(`${role} can preview, and sees why it cannot apply`, async (tab) => {
      await broker.fill('watched', ['p'], 1);
      await tab.go('/queue', { queue: 'watched' });
      await signIn(tab, tokenFor(role));
      await tab.sees('read only');
      const whyNot = await tab.main.getByRole('button', { name: 'Pause' }).getAttribute('title');
      assert.match(whyNot ?? '', /admin/i);
      await tab.press('Pause…');
      await tab.previewed();
      await tab.sees(whyNot ?? '', tab.panel);
      assert.ok(await tab.applyButton.isDisabled());
    });
  }

  test('a token that expires is asked for again, and the screen comes back', async (tab) => {
    await broker.configure('kept');
    await tab.go('/queue', { queue: 'kept' });
    await signIn(tab, tokenFor('admin', -60));
    await tab.press('Pause…');

    // Without its allowance for clocks that differ, the broker finds the token expired.
    tab.expectError(/net::ERR_|status of 503/);
    await broker.stop();
    settings.JWT_CLOCK_SKEW = '0';
    await broker.start();
    await tab.sees(/expired/i, tab.main.getByRole('alert'));
    await signIn(tab, broker.token);
    await tab.apply();
    assert.equal((await broker.read('queue', { queue: 'kept' })).paused, true);
  });
});
