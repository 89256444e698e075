import { createHmac } from 'node:crypto';
import type { Tab } from './browser';

export const secret = 'a secret that is used by these tests alone';

export function tokenFor(role: string, secondsLeft = 3600, key = secret): string {
  const part = (value: object) => Buffer.from(JSON.stringify(value)).toString('base64url');
  const claims = { sub: 'ada', role, exp: Math.floor(Date.now() / 1000) + secondsLeft };
  const signed = `${part({ alg: 'HS256', typ: 'JWT' })}.${part(claims)}`;
  return `${signed}.${createHmac('sha256', key).update(signed).digest('base64url')}`;
}

export async function signIn(tab: Tab, token: string): Promise<void> {
  tab.expectError(/status of 401/);
  await tab.fill('Token', token, tab.main);
  await tab.press('Sign in');
}
