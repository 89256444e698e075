import { apiUrl } from '../api/client';
import { keyFrom, useList } from '../api/list';
import { me } from '../api/session';
import type { GroupSummary } from '../api/types';
import { Status } from '../controls/basics';
import { sortingOf } from '../controls/columns';
import { DeadLetterCount } from '../controls/deadletters';
import { Filters, NameFilter, SearchFilter } from '../controls/filters';
import { Command } from '../controls/payload';
import { Empty } from '../controls/states';
import { Table } from '../controls/table';
import { curl } from '../model/curl';
import { amount, duration, groupTitle, number, rate, signed, unknown } from '../model/format';
import { link, useParameters } from '../model/place';
import { Page } from '../shell/page';

export function lagText({ lag, lagIsUpperBound }: GroupSummary): string {
  return (lag && lagIsUpperBound ? '≤ ' : '') + number(lag);
}

/** A change of lag that rounds to nothing is steady, and that of a healthy group is no rise. */
export function trendOf({ trend, verdict }: GroupSummary): { text: string; isRising: boolean } {
  if (trend == null) return { text: unknown, isRising: false };
  if (Math.abs(trend) < 0.05) return { text: 'steady', isRising: false };
  return { text: `${signed(trend, amount)}/s`, isRising: trend > 0 && verdict.tone !== 'ok' };
}

function NoGroups({ queue }: { queue?: string }) {
  const pop = `pop/queue/${encodeURIComponent(queue ?? 'shop.orders')}`;
  const url = apiUrl(`${pop}?consumerGroup=billing&subscriptionMode=all`);
  return (
    <Empty icon="groups" title="No groups yet">
      <p>A group is made by its first pop.</p>
      <Command text={curl(url, undefined, !!me.value?.authentication)} />
    </Empty>
  );
}

export function GroupTable({ queue }: { queue?: string }) {
  const parameters = useParameters();
  const { q } = parameters;
  const sorting = sortingOf(parameters, 'lag');
  const rows = useList('groups', { queue, q, ...sorting }, (row) => keyFrom(row.queue, row.group));
  return (
    <Table
      label="Groups"
      noun="group"
      rows={rows}
      sorting={sorting}
      href={(row) => link('/group', { queue: row.queue, group: row.group })}
      columns={[
        {
          title: 'Group',
          cell: (row) => (
            <span title={`${groupTitle(row.group)} on ${row.queue}`}>
              <b>{groupTitle(row.group)}</b> {!queue && <span class="muted">on {row.queue}</span>}
            </span>
          ),
          width: 120,
          grow: queue ? 1 : 3,
          sort: 'name',
        },
        { title: 'Lag', figure: lagText, sort: 'lag', width: 84 },
        {
          title: 'Oldest',
          figure: (row) => (row.lag === 0 ? '' : duration(row.lagSeconds)),
          sort: 'lagSeconds',
          drop: 1,
        },
        {
          title: 'Trend',
          figure: (row) => (
            <span class={trendOf(row).isRising ? 'warning' : 'muted'}>{trendOf(row).text}</span>
          ),
          drop: 3,
        },
        {
          title: 'Drains in',
          figure: (row) => (row.lag === 0 ? '' : duration(row.drainSeconds)),
          drop: 6,
          width: 84,
        },
        { title: 'Out', figure: (row) => rate(row.rates.consumed), drop: 5 },
        { title: 'Workers', figure: (row) => number(row.workers), sort: 'workers', drop: 4 },
        {
          title: 'Dead letters',
          figure: (row) => <DeadLetterCount value={row.deadLetters} />,
          sort: 'deadLetters',
          drop: 2,
          width: 110,
        },
        { title: 'State', cell: (row) => <Status {...row.verdict} />, width: 150, grow: 4 },
      ]}
      empty={q ? <Empty icon="search" title="No group matches" /> : <NoGroups queue={queue} />}
    />
  );
}

export function GroupsPage() {
  return (
    <Page crumbs={[['Groups']]}>
      <Filters>
        <NameFilter name="queue" label="Queue" source="queue" />
        <SearchFilter name="q" label="Search groups" />
      </Filters>
      <GroupTable queue={useParameters().queue} />
    </Page>
  );
}
