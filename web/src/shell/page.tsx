import type { ComponentChildren } from 'preact';
import { useEffect } from 'preact/hooks';
import { now } from '../api/clock';
import { ages } from '../api/poll';
import { isReachable, summary } from '../api/session';
import { Ago, Icon, IconButton, Notice, type Parent } from '../controls/basics';
import { count, duration } from '../model/format';
import { useStore } from '../model/store';
import { copy } from './clipboard';
import { BlockNotice } from './gateway';
import { isPaletteOpen } from './palette';
import { zone } from './preferences';
import { isSidebarOpen } from './sidebar';

/** Figures older than this are marked, although the broker answers. */
const oldSeconds = 60;

export type Crumb = [label: string, href?: string];

function Freshness() {
  const times = [...useStore(ages).values()];
  const seconds = (useStore(now) - Math.min(...times)) / 1000;
  const isUp = useStore(summary)?.database.up !== false;
  const isLive = useStore(isReachable) && isUp;
  const age = times.length > 0 ? `${duration(seconds)} ago` : 'no data';
  const tone = !isLive ? 'critical' : seconds > oldSeconds ? 'warning' : 'ok';
  return (
    <span class={`freshness dot ${tone}`} title="The age of the oldest figure on this screen">
      <span class={isLive ? 'muted' : undefined}>{isLive ? age : `Stale, ${age}`}</span>
    </span>
  );
}

function Outage() {
  const state = useStore(summary);
  if (!useStore(isReachable)) {
    return (
      <Notice tone="critical">
        <b>The broker does not answer.</b> This is the last data it gave. Reconnecting…
      </Notice>
    );
  }
  if (!state || state.database.up) return null;
  const { since, error } = state.database;
  return (
    <Notice tone="critical">
      <b>
        The database went away <Ago at={since} />.
      </b>{' '}
      These are the last figures.{' '}
      {!!state.spool?.messages && `The spool holds ${count(state.spool.messages, 'message')}. `}
      <span class="muted">{error}</span>
    </Notice>
  );
}

function TopBar({ crumbs }: { crumbs: Crumb[] }) {
  const isUtc = useStore(zone) === 'utc';
  return (
    <div class="topbar">
      <span class="phone-only">
        <IconButton icon="menu" label="Screens" onClick={() => isSidebarOpen.set(true)} />
      </span>
      <nav class="crumbs" aria-label="Breadcrumb">
        {crumbs.map(([label, href], index) =>
          href ? (
            <a key={index} href={href} title={label}>
              {label}
            </a>
          ) : (
            <span key={index}>{label}</span>
          ),
        )}
      </nav>
      <button
        type="button"
        class="finder"
        aria-keyshortcuts="Control+K"
        onClick={() => isPaletteOpen.set(true)}
      >
        <Icon name="search" />
        <span>Find a partition, queue or id</span>
        <kbd>Ctrl K</kbd>
      </button>
      <Freshness />
      <button
        type="button"
        class="button quiet"
        title={isUtc ? 'Show local times' : 'Show times in UTC'}
        onClick={() => zone.set(isUtc ? 'local' : 'utc')}
      >
        {isUtc ? 'UTC' : 'Local'}
      </button>
      <IconButton icon="link" label="Copy a link" onClick={() => copy(location.href, 'Link')} />
    </div>
  );
}

interface PageProps extends Parent {
  /** The last is the page itself. */
  crumbs: Crumb[];
  /** The last crumb, unless given. */
  title?: string;
  /** Follows the title, in a lighter voice. */
  aside?: ComponentChildren;
  lead?: ComponentChildren;
  actions?: ComponentChildren;
  panel?: ComponentChildren;
}

export function Page({ crumbs, title, aside, lead, actions, panel, children }: PageProps) {
  const name = crumbs.at(-1)?.[0];
  useEffect(() => {
    document.title = `${name} · Laneway`;
  }, [name]);
  return (
    <>
      <main>
        <TopBar crumbs={crumbs} />
        <div class="page" id="content" tabIndex={-1}>
          <Outage />
          <BlockNotice />
          <header class="page-head">
            <h1 title={title ?? name}>
              {title ?? name} {aside && <span>{aside}</span>}
            </h1>
            {actions && <div class="buttons">{actions}</div>}
            {lead && <p>{lead}</p>}
          </header>
          {children}
        </div>
      </main>
      {panel}
    </>
  );
}
