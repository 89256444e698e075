// A browser against the broker's own TLS listener, whose certificate it does not trust.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { Broker } from './support/broker';
import { suite } from './support/suite';
import { scratchFolder } from './support/system';
import { secret, signIn, tokenFor } from './support/tokens';

const folder = scratchFolder();
const request = 'req -x509 -newkey ec -pkeyopt group:P-256 -noenc -subj /CN=test';
execFileSync('openssl', `${request} -out chain.pem -keyout key.pem`.split(' '), {
  cwd: folder,
  stdio: 'pipe',
});
const broker = new Broker({
  JWT_ENABLED: 'true',
  JWT_SECRET: secret,
  LANEWAY_TLS_CERT_FILE: join(folder, 'chain.pem'),
  LANEWAY_TLS_KEY_FILE: join(folder, 'key.pem'),
  LANEWAY_CORS_ORIGINS: '*',
});
const accepting = { ignoreHTTPSErrors: true };

suite('https', broker, (test) => {
  test('an untrusted certificate keeps the console from loading', async (tab) => {
    await assert.rejects(tab.page.goto(broker.url), /ERR_CERT_AUTHORITY_INVALID/);
  });

  test(
    'once the certificate is accepted, an admin signs in',
    async (tab) => {
      await tab.go('/queues');
      await signIn(tab, tokenFor('admin'));
      await tab.page.getByRole('heading', { level: 1, name: 'Queues' }).waitFor();
      await tab.settled();
    },
    accepting,
  );

  test(
    'a page of another origin pushes with a token, and can read a refusal',
    async (tab) => {
      const site = createServer((_, reply) => reply.end('elsewhere')).listen(0, '127.0.0.1');
      await once(site, 'listening');
      tab.afterClose(() => site.close().closeAllConnections());
      await tab.page.goto(`http://127.0.0.1:${(site.address() as AddressInfo).port}/`);
      tab.expectError(/status of 401/);
      const push = (token: string) =>
        tab.page.evaluate(
          async ({ url, bearer }) => {
            const reply = await fetch(url, {
              method: 'POST',
              headers: { Authorization: bearer, 'Content-Type': 'application/json' },
              body: '{"items":[{"queue":"q","payload":1}]}',
            });
            return [reply.status, reply.headers.get('WWW-Authenticate')];
          },
          { url: `${broker.url}api/v1/push`, bearer: `Bearer ${token}` },
        );
      assert.deepEqual(await push(tokenFor('write-only')), [201, null]);
      assert.deepEqual(await push('forged'), [401, 'Bearer error="invalid_token"']);
    },
    accepting,
  );
});
