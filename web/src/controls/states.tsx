// What stands in for content that is loading, absent or failed.

import type { ComponentChildren } from 'preact';
import type { ApiError } from '../api/client';
import type { Live } from '../api/live';
import { Icon, type Parent } from './basics';

export function Empty({ icon, title, children }: Parent & { icon: string; title: string }) {
  return (
    <div class="empty">
      <Icon name={icon} />
      <strong>{title}</strong>
      {children && <div class="muted">{children}</div>}
    </div>
  );
}

export function Loading() {
  return (
    <div class="loading" role="status" aria-label="Loading">
      <span />
      <span />
      <span />
    </div>
  );
}

const titles: Record<number, string> = { 403: 'Not allowed', 404: 'Not found' };

/** Shown until there is data: the error if there is one, or else that it is loading. */
export function Pending({ error }: { error?: ApiError }) {
  if (!error) return <Loading />;
  return (
    <Empty
      icon={error.status === 404 ? 'search' : 'warning'}
      title={titles[error.status] ?? 'This could not be loaded'}
    >
      <p>{error.message}</p>
      {error.isPassing && <p>Trying again…</p>}
    </Empty>
  );
}

export function Loaded<T>(props: { live: Live<T>; children: (data: T) => ComponentChildren }) {
  const { data, error } = props.live;
  return data ? props.children(data) : <Pending error={error} />;
}
