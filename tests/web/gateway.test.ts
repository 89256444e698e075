// The console at a gateway: signing in, clusters, the plan, keys and members.

import assert from 'node:assert/strict';
import { after, before, describe, it } from 'node:test';
import { violations } from './support/accessibility';
import { Tab } from './support/browser';
import { Gateway } from './support/gateway';
import { startConsole } from './support/suite';
import { eventually } from './support/system';

describe('at a gateway', () => {
  const gateway = new Gateway();
  const viewer = 'bo@example.com';
  let running: Awaited<ReturnType<typeof startConsole>>;
  let admin: Tab;

  async function signedIn(email: string, place: string): Promise<Tab> {
    const tab = await Tab.open(running.browser, `${running.url}console`);
    tab.expectError(/401 .*auth\/me/);
    await tab.page.goto(tab.url + place);
    await tab.page.getByLabel('E-mail').fill(email);
    await tab.page.getByLabel('Password').fill(gateway.password);
    await tab.press('Sign in');
    return tab;
  }

  async function open(tab: Tab, cluster: string, place: string): Promise<void> {
    await tab.page.goto(`${tab.url}?cluster=${cluster}#${place}`);
    await tab.settled();
  }

  before(async () => {
    running = await startConsole(gateway);
    gateway.admin(`add-user ${viewer} --tenant example --password-file -`, gateway.password);
    assert.equal(await gateway.push('orders'), 201);
    admin = await signedIn(gateway.email, '#/queues');
  });
  after(async () => {
    try {
      await admin?.close();
    } finally {
      await running?.stop();
    }
  });

  it('comes back to the place that was asked for, and switches cluster', async () => {
    await admin.rows('Queues', 'orders').waitFor();
    assert.match(admin.page.url(), /\?cluster=shop#\/queues$/);
    await admin.choose('Switch cluster', 'staging · admin', admin.page.getByRole('navigation'));
    await admin.sees('No queues yet');
    await admin.sees(/x-queen-act-cluster: staging/);
  });

  it("shows a tenant its storage, and none of the cell's figures", async () => {
    await open(admin, 'shop', '/cell');
    await admin.sees('Storage by queue');
    assert.equal(await admin.main.getByText('Brokers').count(), 0);
  });

  it('makes a key that works until it is revoked', async () => {
    await open(admin, 'shop', '/account?tab=keys');
    await admin.press('New key…');
    await admin.fill('Name', '<b>checkout</b>');
    assert.deepEqual(await violations(admin), []);
    await admin.press('Make the key', admin.panel);
    await admin.press('Copy the key', admin.panel);
    const key = await admin.clipboard();
    assert.equal(await gateway.push('orders', key), 201);

    await admin.pick('Keys', '<b>checkout</b>');
    assert.equal(await admin.page.getByText(key).count(), 0);
    await admin.press('Revoke…', admin.panel);
    await admin.press('Revoke the key', admin.panel);
    await admin.rows('Keys', /checkout.*Revoked/).waitFor();
    await eventually(async () => assert.equal(await gateway.push('orders', key), 401));
    await admin.press('Changes');
    await admin.rows('Changes', 'checkout').first().waitFor();
  });

  it('lets a member in as far as the role goes, until they are removed', async () => {
    await open(admin, 'shop', '/account?tab=members');
    admin.expectError(/400 .*console\/members/);
    await admin.pick('Members', gateway.email);
    await admin.press('Viewer', admin.panel);
    await admin.press('Change the role', admin.panel);
    await admin.sees('cannot demote the last admin', admin.panel);
    await admin.press('Add a member…');
    await admin.fill('E-mail', viewer);
    await admin.press('Add the member', admin.panel);
    await admin.rows('Members', /bo@.*Viewer/).waitFor();

    const member = await signedIn(viewer, '?cluster=staging#/account?tab=keys');
    await member.sees('has no role on the cluster staging');
    await open(member, 'shop', '/account?tab=keys');
    await member.sees('your role is viewer');
    assert.equal(await member.main.getByRole('button', { name: /key/i }).count(), 0);
    await member.press('Sign out', member.page.getByRole('navigation'));
    await member.page.getByLabel('Password').waitFor();
    assert.equal((await member.page.request.get(`${running.url}auth/me`)).status(), 401);
    member.expectError(/401/);
    await member.close();

    await admin.pick('Members', viewer);
    await admin.press('Remove…', admin.panel);
    await admin.press('Remove the member', admin.panel);
    await admin.rows('Members', viewer).waitFor({ state: 'detached' });
  });

  it('shows the usage against the plan, and why pushes are blocked', async () => {
    gateway.admin('set-cluster shop --limit monthly_msgs_quota=1');
    await eventually(async () => assert.equal(await gateway.push('orders'), 403));
    await admin.page.goto(`${admin.url}#/queues`);
    await admin.sees(/has used \d+ messages this month, and its plan allows 1\./);
    await admin.click(admin.main.getByRole('link', { name: 'See the usage' }));
    await admin.sees('dedicated-s');
    await admin.rows('Usage', 'Pushes').waitFor();
    assert.deepEqual(await violations(admin), []);
  });

  it('asks to sign in again when the session has ended', async () => {
    admin.expectError(/401/);
    gateway.admin(`sign-out ${gateway.email}`);
    await admin.page.getByLabel('Password').waitFor();
  });
});
