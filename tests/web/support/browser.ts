import assert from 'node:assert/strict';
import {
  type Browser,
  type BrowserContextOptions,
  chromium,
  type Locator,
  type Page,
} from 'playwright-core';
import { findProgram, patienceMs } from './system';

/** A name for loopback that the browser, as with any other host, treats as plain HTTP. */
export const plainHost = 'console.test';

export const desktop = { viewport: { width: 1440, height: 860 } };
export const phone = { viewport: { width: 390, height: 800 }, isMobile: true, hasTouch: true };

export function launch(): Promise<Browser> {
  return chromium.launch({
    executablePath: process.env.LANEWAY_TEST_BROWSER ?? findProgram('chromium', 'google-chrome'),
    args: [
      '--disable-gpu',
      '--disable-quic',
      '--no-proxy-server',
      `--host-resolver-rules=MAP ${plainHost} 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1`,
    ],
  });
}

export function placeOf(page: string, parameters: Record<string, string | number> = {}): string {
  const query = new URLSearchParams(parameters as Record<string, string>).toString();
  return page + (query && `?${query}`);
}

/** The console in one tab, driven by what a user sees. It collects the browser's errors. */
export class Tab {
  clicks = 0;
  #errors: string[] = [];
  #expected: RegExp[] = [];
  #stops: (() => unknown)[] = [];

  private constructor(
    readonly page: Page,
    public url: string,
  ) {
    page.on('pageerror', (error) => this.#errors.push(String(error.stack)));
    page.on('console', (message) => {
      if (message.type() === 'error')
        this.#errors.push(`${message.text()} at ${message.location().url}`);
    });
  }

  static async open(browser: Browser, url: string, options: BrowserContextOptions = {}) {
    const context = await browser.newContext({ ...desktop, reducedMotion: 'reduce', ...options });
    context.setDefaultTimeout(patienceMs);
    return new Tab(await context.newPage(), url);
  }

  /** Chromium logs each refused request as an error, so a test names those that it provokes. */
  expectError(pattern: RegExp): void {
    this.#expected.push(pattern);
  }

  /** Stops a server only once the page is gone, since a request in flight would log an error. */
  afterClose(stop: () => unknown): void {
    this.#stops.push(stop);
  }

  /** Fails if the browser has reported an error that was not expected. */
  async close(): Promise<void> {
    await this.page
      .context()
      .close()
      .finally(() => Promise.all(this.#stops.map((stop) => stop())));
    const isExpected = (error: string) => this.#expected.some((pattern) => pattern.test(error));
    assert.deepEqual(
      this.#errors.filter((error) => !isExpected(error)),
      [],
    );
  }

  async go(page: string, parameters?: Record<string, string | number>): Promise<void> {
    await this.page.goto(`${this.url}#${placeOf(page, parameters)}`);
  }

  /** Lets the page draw. Charts and tables follow a change of size within a few frames. */
  frames(): Promise<void> {
    return this.page.evaluate(async () => {
      for (let frame = 0; frame < 4; frame++) await new Promise(requestAnimationFrame);
    });
  }

  /** Tells the page that its tab is hidden, which a headless browser's never is. */
  setHidden(isHidden: boolean): Promise<void> {
    return this.page.evaluate((value) => {
      Object.defineProperty(document, 'hidden', { value, configurable: true });
      document.dispatchEvent(new Event('visibilitychange'));
    }, isHidden);
  }

  /** Waits until the screen has drawn all of its data. */
  async settled(): Promise<void> {
    await this.frames();
    await this.page.getByRole('heading', { level: 1 }).waitFor();
    await this.page.waitForFunction(
      () => !document.querySelector('.loading') && !document.body.textContent?.includes('Loading…'),
    );
  }

  get main(): Locator {
    return this.page.getByRole('main');
  }

  get panel(): Locator {
    return this.page.getByRole('complementary');
  }

  rows(table: string, text?: string | RegExp): Locator {
    const grid = this.page.getByRole('grid', { name: table, exact: true });
    return grid.locator('[data-row]').filter({ hasText: text });
  }

  async click(target: Locator): Promise<void> {
    this.clicks += 1;
    await target.click();
  }

  press(name: string | RegExp, within = this.main): Promise<void> {
    return this.click(within.getByRole('button', { name, exact: true }));
  }

  /** Opens a row of a table, by its first cell. */
  pick(table: string, text?: string | RegExp): Promise<void> {
    return this.click(this.rows(table, text).first().getByRole('link').first());
  }

  async choose(menu: string, item: string, within = this.main): Promise<void> {
    await this.press(menu, within);
    await this.click(within.getByRole('menuitem', { name: item, exact: true }));
  }

  fill(label: string | RegExp, text: string, within = this.panel): Promise<void> {
    return within.getByLabel(label, { exact: true }).fill(text);
  }

  sees(text: string | RegExp, within: Locator | Page = this.page): Promise<void> {
    return within.getByText(text).filter({ visible: true }).first().waitFor();
  }

  /** The value beside a label in the panel. */
  fact(label: string | RegExp): Locator {
    const term = this.page.getByRole('term').filter({ hasText: label });
    return this.panel.locator('dl > div').filter({ has: term }).getByRole('definition');
  }

  get applyButton(): Locator {
    return this.panel.locator('[type="submit"]');
  }

  /** Waits until the panel shows the preview of what its form now holds. */
  previewed(): Promise<void> {
    return this.panel.locator('[aria-busy="false"]').waitFor();
  }

  /** Applies the open action, typing the name if it asks for one, and waits for its receipt. */
  async apply(state = 'Done'): Promise<void> {
    await this.previewed();
    const name = this.panel.locator('[for="confirm"] code');
    if (await name.count()) await this.fill(/ to confirm$/, (await name.textContent()) ?? '');
    await this.click(this.applyButton);
    await this.panel.getByText(state, { exact: true }).waitFor();
  }

  /** What the clipboard holds, found by pasting it, which works over plain HTTP too. */
  async clipboard(): Promise<string> {
    await this.sees(/ copied$/);
    const pasted = await this.page.evaluateHandle(() => ({
      text: new Promise<string | undefined>((resolve) =>
        addEventListener('paste', (event) => resolve(event.clipboardData?.getData('text/plain'))),
      ),
    }));
    await this.page.keyboard.press('ControlOrMeta+V');
    return (await pasted.evaluate(({ text }) => text)) ?? '';
  }
}
