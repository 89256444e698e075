// A place is a page and its parameters, kept in the URL's fragment: #/group?queue=a&group=b.
// A fragment never reaches a proxy, so links work under any path prefix.

import { Store, useStore } from './store';

export type Parameters = Record<string, string | undefined>;
type Values = Record<string, string | number | boolean | null | undefined>;

export interface Place {
  page: string;
  parameters: Parameters;
}

/** "?a=1&b=2" from the values that are set, or nothing. */
export function queryText(values: Values): string {
  const pairs = Object.entries(values)
    .filter(([, value]) => value != null && value !== '')
    .map(([name, value]) => [name, String(value)]);
  const text = new URLSearchParams(pairs).toString().replaceAll('+', '%20');
  return text && `?${text}`;
}

export function link(page: string, values: Values = {}): string {
  return `#${page}${queryText(values)}`;
}

function read(): Place {
  const [, page, query] = /^#?([^?]*)(.*)$/s.exec(location.hash) ?? [];
  return {
    page: page && page !== '/' ? page : '/overview',
    parameters: Object.fromEntries([...new URLSearchParams(query)].filter(([, value]) => value)),
  };
}

export const place = new Store(read());
addEventListener('hashchange', () => place.set(read()));

export function useParameters(): Parameters {
  return useStore(place).parameters;
}

export function go(target: string, replace = false): void {
  if (target === location.hash) return;
  history[replace ? 'replaceState' : 'pushState'](null, '', target);
  place.set(read());
}

/** The link to this page with some parameters changed. */
export function amended(changes: Values): string {
  return link(place.value.page, { ...place.value.parameters, ...changes });
}

export function amend(changes: Values, replace = false): void {
  go(amended(changes), replace);
}

/** The changes that take these parameters away. */
export function cleared(names: string[]): Values {
  return Object.fromEntries(names.map((name) => [name, undefined]));
}
