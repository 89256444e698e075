// What the console knows when a gateway serves it: who is signed in, and which cluster is in use.

import type { components, paths } from '../../generated/accounts';
import { Store } from '../model/store';

type Schemas = components['schemas'];
type Listed<P extends keyof paths> = paths[P]['get'] extends {
  responses: { 200: { content: { 'application/json': (infer Item)[] } } };
}
  ? Item
  : never;

export type User = Schemas['User'];
export type Standing = Schemas['Overview'];
export type Role = Schemas['Role'];
export type Scope = Schemas['Scopes'][number];
export type ApiKey = Listed<'/api/console/keys'>;
export type Member = Listed<'/api/console/members'>;
export type Change = Listed<'/api/console/audit'>;
export type Usage = Listed<'/api/console/usage'>;

export const isAtGateway = 'gateway' in document.documentElement.dataset;
export const user = new Store<User | undefined>(undefined);
/** The cluster of every request. It never changes, because switching loads the page anew. */
export const cluster = new Store<string | undefined>(undefined);
/** The cluster's plan, and how much of it is used. */
export const standing = new Store<Standing | undefined>(undefined);

// The client's paths start from /api/v1.
export const consolePath = (path: string) => `../console/${path}`;
export const authPath = (path: string) => `../../auth/${path}`;

/** A link names its cluster, so that it shows the same thing to whoever opens it. */
export function clusterLink(slug: string): string {
  return `?${new URLSearchParams({ cluster: slug })}`;
}

export function clusterHeader(): Record<string, string> {
  return cluster.value ? { 'x-queen-act-cluster': cluster.value } : {};
}

/** What a command needs to reach the cluster in use, where the host's name leads to another. */
export function commandHeaders(): Record<string, string> {
  return user.value?.cluster === cluster.value ? {} : clusterHeader();
}

/** Goes to the gateway's page for signing in, which leads back here. */
export function signInAtGateway(): void {
  const next = location.pathname + location.search + location.hash;
  location.assign(`auth/login?${new URLSearchParams({ next })}`);
}
