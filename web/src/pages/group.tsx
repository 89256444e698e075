import { ActionButton, actionItem, FixButton } from '../actions/open';
import { rowsOf, useList } from '../api/list';
import { useLive } from '../api/live';
import type { GroupDetail, Why } from '../api/types';
import {
  Ago,
  Card,
  Choices,
  type Fact,
  Facts,
  Headline,
  Name,
  Status,
  Tile,
  Time,
} from '../controls/basics';
import { Charts } from '../controls/chart';
import { sortingOf } from '../controls/columns';
import { DeadLetterTile } from '../controls/deadletters';
import { Filters, NameFilter, SearchFilter } from '../controls/filters';
import { Menu } from '../controls/menu';
import { Empty, Loaded } from '../controls/states';
import { Strip } from '../controls/strip';
import { Table } from '../controls/table';
import { count, duration, groupTitle, number, rate, setting, words } from '../model/format';
import { amend, amended, link, useParameters } from '../model/place';
import { CursorPanel } from '../panels/cursor';
import { Page } from '../shell/page';
import { lagText, trendOf } from './groups';

/** The states that come and go by the second are last, so that the others keep their places. */
const stateOrder: Why['state'][] = [
  'crashLoop',
  'held',
  'paused',
  'caughtUp',
  'limited',
  'delayed',
  'backingOff',
  'working',
  'waiting',
];

function Partitions({ queue, group, states }: GroupDetail) {
  const parameters = useParameters();
  const { q, state, partition } = parameters;
  const sorting = sortingOf(parameters, 'lagSeconds');
  const query = { queue, group, q, state, ...sorting };
  const rows = useList('group-partitions', query, (row) => row.partition);
  const present = stateOrder
    .filter((name) => name === state || states[name])
    .map((name): [string, string] => [name, `${words(name)} ${number(states[name] ?? 0)}`]);
  return (
    <Table
      label="Partitions"
      noun="partition"
      rows={rows}
      sorting={sorting}
      title={
        <Choices
          label="Partitions in a state"
          look="plain"
          value={state}
          choices={[[undefined, 'All'], ...present]}
          onChange={(chosen) => amend({ state: chosen })}
        />
      }
      href={(row) => amended({ partition: row.partition })}
      isSelected={(row) => row.partition === partition}
      columns={[
        {
          title: 'Partition',
          cell: (row) => <Name>{row.partition}</Name>,
          width: 130,
          grow: 1,
          sort: 'name',
        },
        {
          title: 'Consumed · leased · waiting',
          cell: (row) => <Strip strip={row.strip} />,
          width: 190,
          grow: 1,
          drop: 2,
        },
        { title: 'Lag', figure: (row) => number(row.lag), sort: 'lag', width: 72 },
        {
          title: 'Oldest',
          figure: (row) => (row.lag ? duration(row.lagSeconds) : ''),
          sort: 'lagSeconds',
          drop: 1,
        },
        { title: 'Why', cell: (row) => <Status {...row.why} />, width: 140, grow: 4 },
      ]}
      empty={
        <Empty icon="ok" title={q || state ? 'No partition matches' : 'No partition is behind'} />
      }
    />
  );
}

function Workers({ queue, group, workerList }: GroupDetail) {
  return (
    <Table
      label="Workers"
      rows={rowsOf(workerList, (row) => row.worker)}
      href={() => link('/leases', { queue, group })}
      columns={[
        { title: 'Worker', cell: (row) => <Name>{row.worker}</Name>, width: 140, grow: 1 },
        { title: 'Leases', figure: (row) => number(row.leases) },
        { title: 'Last seen', figure: (row) => <Ago at={row.lastSeen} />, width: 120 },
      ]}
      empty={<Empty icon="groups" title="No worker has asked for messages lately" />}
    />
  );
}

function EmptyPop({ queue, group }: GroupDetail) {
  const live = useLive('empty-pop', { queue, group, partition: useParameters().popping });
  return (
    <Card title="Why would a pop come back empty?">
      <div class="stack">
        <Filters>
          <NameFilter name="popping" label="Partition" />
        </Filters>
        <Loaded live={live}>
          {({ text, fix }) => (
            <>
              <p>{text}</p>
              <div class="buttons">
                <FixButton fix={fix} />
              </div>
            </>
          )}
        </Loaded>
      </div>
    </Card>
  );
}

function Settings(detail: GroupDetail) {
  const { maxLeases, filter, resumeAt, resumeAtDepth, ...rest } = detail.settings;
  const others = Object.entries(rest).map(([name, value]): Fact => {
    const isTime = typeof value === 'string' && /^\d{4}-\d\d-\d\dT/.test(value);
    return [words(name), isTime ? <Time at={value} /> : setting(value)];
  });
  return (
    <div class="masonry">
      <Card title="Settings">
        <Facts
          items={[
            ['Most leases at once', maxLeases == null ? 'No limit' : number(maxLeases)],
            ['Filter', filter ? <code>{setting(filter)}</code> : 'None'],
            ['Starts again at', resumeAt && <Time at={resumeAt} />],
            ['Starts again at a lag of', resumeAtDepth != null && number(resumeAtDepth)],
            ...others,
          ]}
        />
      </Card>
      <EmptyPop {...detail} />
    </div>
  );
}

function Figures(detail: GroupDetail) {
  const { queue, group, rates, lag, drainSeconds, deletedUnread, retentionInSeconds } = detail;
  const trend = trendOf(detail);
  const drain = !!lag && drainSeconds != null && `drains in ${duration(drainSeconds)}`;
  const deletion =
    !!lag && retentionInSeconds != null && `deleted in ${duration(retentionInSeconds)}`;
  const outlook = deletedUnread ? `${number(deletedUnread)} deleted unread` : drain || deletion;
  return (
    <div class="tiles">
      <Tile
        label="Lag"
        value={lagText(detail)}
        note={detail.trend == null ? 'no trend yet' : trend.text}
        tone={trend.isRising && 'warning'}
      />
      <Tile
        label="Oldest unread"
        value={lag === 0 ? 'None' : duration(detail.lagSeconds)}
        note={outlook}
        tone={!!deletedUnread && 'critical'}
      />
      <Tile label="Consuming" value={rate(rates.consumed)} note={`in ${rate(rates.pushed)}`} />
      <Tile
        label="Leases"
        value={number(detail.leases)}
        note={count(detail.workers, 'worker')}
        href={link('/leases', { queue, group })}
      />
      <DeadLetterTile of={detail} filter={{ queue, group }} />
    </div>
  );
}

function Actions({ queue, group, paused, settings }: GroupDetail) {
  const target = { queue, group };
  const { maxLeases, filter, resumeAt, resumeAtDepth } = settings;
  return (
    <>
      <ActionButton request={{ action: paused ? 'resume' : 'pause', ...target }} />
      <ActionButton request={{ action: 'limitWorkers', ...target, maxLeases }} />
      <ActionButton request={{ action: 'seek', ...target }} label="Seek…" />
      <Menu
        label="More actions"
        icon="more"
        isBare
        items={[
          actionItem({ action: 'pause', ...target, resumeAt, resumeAtDepth }, 'Auto-start…'),
          actionItem({ action: 'filterGroup', ...target, filter }, 'Filter…'),
          actionItem({ action: 'deleteGroup', ...target }, 'Delete…', link('/groups')),
        ]}
      />
    </>
  );
}

export function GroupPage() {
  const { queue = '', group = '', partition, tab = 'partitions' } = useParameters();
  const live = useLive('group', { queue, group });
  const queueLink = link('/queue', { queue });
  return (
    <Page
      crumbs={[['Groups', link('/groups')], [queue, queueLink], [groupTitle(group)]]}
      aside={<a href={queueLink}>on {queue}</a>}
      lead={live.data && <Headline {...live.data.verdict} />}
      actions={live.data && <Actions {...live.data} />}
      panel={partition && <CursorPanel {...{ queue, group, partition }} clears={['partition']} />}
    >
      <Loaded live={live}>
        {(detail) => (
          <>
            <Figures {...detail} />
            <Charts show={['lag', 'rates']} queue={queue} group={group} />
            <div class="tab-bar">
              <Choices
                label="Sections"
                look="tabs"
                value={tab}
                choices={[
                  ['partitions', 'Partitions'],
                  ['workers', 'Workers'],
                  ['settings', 'Settings'],
                ]}
                onChange={(chosen) => amend({ tab: chosen })}
              />
              {tab === 'partitions' && <SearchFilter name="q" label="Search partitions" />}
            </div>
            {tab === 'partitions' && <Partitions {...detail} />}
            {tab === 'workers' && <Workers {...detail} />}
            {tab === 'settings' && <Settings {...detail} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}
