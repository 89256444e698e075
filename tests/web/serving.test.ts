// How the broker serves the console: its headers, and a reverse proxy in front.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer, get, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gunzipSync } from 'node:zlib';
import { Broker } from './support/broker';
import { plainHost } from './support/browser';
import { suite } from './support/suite';
import { eventually, findProgram, freePort, Program, scratchFolder } from './support/system';

const broker = new Broker({ LANEWAY_ALLOWED_HOSTS: plainHost });

/** A reply as it is sent, which fetch() would expand. */
async function raw(url: string, headers: Record<string, string> = {}) {
  const request = get(new URL(url, broker.url), { headers, agent: false });
  const [reply] = (await once(request, 'response')) as [IncomingMessage];
  return { status: reply.statusCode, headers: reply.headers, body: await buffer(reply) };
}

/** An nginx that serves the broker under /tools/laneway/, as the manual describes. */
async function startProxy(port: number): Promise<Program> {
  const folder = scratchFolder();
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'];
  writeFileSync(
    join(folder, 'nginx.conf'),
    `daemon off; master_process off; pid nginx.pid; events {}
     http {
       access_log off;
       ${temporary.map((name) => `${name}_temp_path ${name};`).join(' ')}
       server {
         listen 127.0.0.1:${port};
         location /tools/laneway/ { proxy_pass ${broker.url}; proxy_set_header Host $http_host; }
       }
     }`,
  );
  const nginx = new Program(findProgram('nginx'), [
    '-p',
    folder,
    '-c',
    'nginx.conf',
    '-e',
    'stderr',
  ]);
  await eventually(() => raw(`http://127.0.0.1:${port}/tools/laneway/health`));
  return nginx;
}

suite('serving', broker, (test) => {
  test('its files come from its own origin, compressed and cacheable', async (tab) => {
    const urls = new Set<string>();
    tab.page.on('request', (request) => urls.add(request.url()));
    tab.url = broker.url;
    await tab.go('/overview');
    await tab.sees('curl');
    await tab.page.evaluate(() => document.fonts.ready);
    assert.deepEqual(
      [...urls].filter((url) => !url.startsWith(broker.url)),
      [],
    );

    const page = await raw('/');
    assert.equal(page.headers['cache-control'], 'no-cache');
    assert.equal((await raw('/', { 'If-None-Match': page.headers.etag ?? '' })).status, 304);
    const assets = [...urls].filter((url) => url.includes('/assets/'));
    assert.ok(assets.length >= 4, assets.join());
    let sent = page.body.length;
    for (const url of assets) {
      const plain = await raw(url, { 'Accept-Encoding': 'gzip;q=0, identity' });
      const packed = await raw(url, { 'Accept-Encoding': 'br, gzip' });
      assert.match(packed.headers['cache-control'] ?? '', /immutable/, url);
      assert.deepEqual(url.includes('.woff2') ? packed.body : gunzipSync(packed.body), plain.body);
      sent += packed.body.length;
    }
    assert.ok(sent < 200_000, `${sent} bytes`);
    assert.equal((await raw('assets/console.js?v=other')).headers['cache-control'], 'no-cache');
    assert.equal((await raw('assets/..%2Fapi%2Fopenapi.json')).status, 404);
  });

  test('its page runs no inline code, and cannot be framed', async (tab) => {
    tab.expectError(/Content Security Policy|TrustedScript/);
    tab.url = broker.url;
    await tab.go('/overview');
    const planted = tab.page.evaluate(() => {
      const script = document.head.appendChild(document.createElement('script'));
      script.append('document.body.dataset.ran = true');
      return document.body.dataset.ran;
    });
    assert.equal(await planted, undefined);

    const site = createServer((_, response) =>
      response.setHeader('Content-Type', 'text/html').end(`<iframe src="${broker.url}"></iframe>`),
    ).listen(0, '127.0.0.1');
    tab.afterClose(() => site.close().closeAllConnections());
    await once(site, 'listening');
    await Promise.all([
      tab.page.waitForEvent('console', (message) => message.text().includes('frame-ancestors')),
      tab.page.goto(`http://127.0.0.1:${(site.address() as AddressInfo).port}/`),
    ]);
  });

  test('it works under a prefix behind nginx, over plain HTTP', async (tab) => {
    const port = await freePort();
    const nginx = await startProxy(port);
    tab.afterClose(() => nginx.stop());
    const payload = '{"id":9007199254740993}';
    await broker.pushText('proxied', 'a/b c', payload);
    tab.url = `http://${plainHost}:${port}/tools/laneway`;
    await tab.go('/partition', { queue: 'proxied', partition: 'a/b c', offset: 0 });
    assert.equal(await tab.page.evaluate(() => isSecureContext), false);
    await tab.press('Copy payload', tab.panel);
    assert.equal(await tab.clipboard(), payload);

    await tab.press('Resend…', tab.panel);
    await tab.press('Copy as curl', tab.panel);
    await tab.sees(`${tab.url}/api/v1/ops/previews`, tab.panel);
    await tab.apply();
    assert.equal((await broker.drain('proxied', 'reader')).length, 2);
  });
});
