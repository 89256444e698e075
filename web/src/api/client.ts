import { queryText } from '../model/place';
import { noteBrokerDate } from './clock';
import { clusterHeader, isAtGateway, signInAtGateway } from './gateway';
import { isReachable, quietUntil, refusal, token } from './session';
import type { Answer, Problem, Query, ReadPath } from './types';

const patienceMs = 30_000;

/** A request that failed. Its status is 0 if the broker did not answer. */
export class ApiError extends Error {
  constructor(
    readonly status: number,
    readonly problem: Partial<Problem>,
  ) {
    super(problem.detail ?? problem.error);
  }

  /** Whether the same request may well succeed later. */
  get isPassing(): boolean {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

/** The absolute URL of a path under /api/v1, below whatever prefix the console is served at. */
export function apiUrl(path: string): string {
  return new URL(`api/v1/${path}`, document.baseURI).href;
}

function noAnswer(signal?: AbortSignal | null): ApiError {
  if (!signal?.aborted) isReachable.set(false);
  return new ApiError(0, { error: 'The broker does not answer.' });
}

/** Resolves to what `take` makes of a successful response. Rejects only with an ApiError. */
export async function send<T>(
  path: string,
  init: RequestInit,
  take: (response: Response) => Promise<T>,
): Promise<T> {
  const sentToken = token.value;
  // A gateway answers its own routes even while the cluster's brokers do not.
  const isForBroker = !path.startsWith('../');
  const limit = new AbortController();
  init.signal?.addEventListener('abort', () => limit.abort(), { once: true });
  const timer = init.body instanceof Blob ? 0 : setTimeout(() => limit.abort(), patienceMs);
  let response: Response;
  try {
    response = await fetch(apiUrl(path), {
      ...init,
      cache: 'no-store',
      signal: limit.signal,
      headers: sentToken ? { Authorization: `Bearer ${sentToken}` } : clusterHeader(),
    }).finally(() => clearTimeout(timer));
    noteBrokerDate(response.headers.get('Date'));
    if (response.ok) {
      if (isForBroker) isReachable.set(true);
      return await take(response);
    }
  } catch {
    throw noAnswer(init.signal);
  }

  // An error that is not the broker's JSON comes from a proxy in front of it.
  const problem: Partial<Problem> = await response.json().catch(() => ({}));
  if (!problem.error && response.status >= 502) throw noAnswer(init.signal);
  problem.error ??= `The request failed with status ${response.status}.`;
  if (isForBroker) isReachable.set(response.status !== 502 && response.status !== 504);
  if (response.status === 429)
    quietUntil.set(Date.now() + 1000 * (Number(response.headers.get('Retry-After')) || 1));
  if (response.status === 401 && isAtGateway) signInAtGateway();
  else if (response.status === 401 && sentToken === token.value) refusal.set(problem.error);
  throw new ApiError(response.status, problem);
}

export function getJson<T>(path: string, signal?: AbortSignal): Promise<T> {
  return send(path, { signal }, (response) => response.json());
}

export function request<T>(method: string, path: string, body?: object): Promise<T> {
  return send(path, { method, body: JSON.stringify(body) }, (response) => response.json());
}

export function opsPath<P extends ReadPath>(path: P, query?: Query<P>): string {
  return `ops/${path}${queryText(query ?? {})}`;
}

export function get<P extends ReadPath>(
  path: P,
  query?: Query<P>,
  signal?: AbortSignal,
): Promise<Answer<P>> {
  return getJson(opsPath(path, query), signal);
}

/** Posts a file's bytes, or anything else as JSON, to the operations API. */
export function post<T>(path: string, body: unknown = {}, signal?: AbortSignal): Promise<T> {
  const init = { method: 'POST', body: body instanceof Blob ? body : JSON.stringify(body), signal };
  return send(`ops/${path}`, init, (response) => response.json());
}
