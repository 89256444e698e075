import { join } from 'node:path';
import { after, before, describe, it } from 'node:test';
import type { BrowserContextOptions } from 'playwright-core';
import type { Broker } from './broker';
import { launch, Tab } from './browser';
import { freePort, Program } from './system';

type Test = (
  name: string,
  run: (tab: Tab) => Promise<void>,
  options?: BrowserContextOptions,
) => void;

/** Starts the broker and a browser. With LANEWAY_TEST_SOURCES the page comes from web/src. */
export async function startConsole(broker: Pick<Broker, 'url' | 'start' | 'stop'>) {
  const [browser] = await Promise.all([launch(), broker.start()]);
  let server: Program | undefined;
  if (process.env.LANEWAY_TEST_SOURCES) {
    const script = join(repository, 'web/scripts/serve.js');
    server = new Program(process.execPath, [script, broker.url, String(await freePort())]);
  }
  return {
    browser,
    url: server ? await server.printed(/http:\S+/) : broker.url,
    async stop(): Promise<void> {
      await browser.close();
      await Promise.all([server?.stop(), broker.stop()]);
    },
  };
}

/** Tests that share a broker and a browser. Each gets a tab with no history or storage. */
export function suite(title: string, broker: Broker, define: (test: Test) => void): void {
  describe(title, () => {
    let running: Awaited<ReturnType<typeof startConsole>>;
    before(async () => {
      running = await startConsole(broker);
    });
    after(() => running?.stop());
    define((name, run, options) => {
      it(name, async () => {
        const tab = await Tab.open(running.browser, running.url, options);
        try {
          await run(tab);
        } catch (error) {
          const screen = await tab.page.locator('body').innerText();
          console.error(`The screen of "${name}":\n${screen.replace(/\s+/g, ' ').slice(0, 2500)}`);
          await tab.close().catch(console.error);
          throw error;
        }
        await tab.close();
      });
    });
  });
}
