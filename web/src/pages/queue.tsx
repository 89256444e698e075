import { ActionButton, actionItem } from '../actions/open';
import { bySection } from '../actions/options';
import { useList } from '../api/list';
import { useLive } from '../api/live';
import type { QueueDetail } from '../api/types';
import { Ago, Card, Choices, Facts, Headline, Name, Tile, Time } from '../controls/basics';
import { Charts } from '../controls/chart';
import { sortingOf } from '../controls/columns';
import { DeadLetterTile } from '../controls/deadletters';
import { SearchFilter } from '../controls/filters';
import { Menu } from '../controls/menu';
import { Empty, Loaded } from '../controls/states';
import { Strip } from '../controls/strip';
import { Table } from '../controls/table';
import { bytes, count, duration, growth, measure, number, rate, setting } from '../model/format';
import { amend, cleared, link, useParameters } from '../model/place';
import { Page } from '../shell/page';
import { GroupTable } from './groups';

function Partitions({ queue }: { queue: string }) {
  const parameters = useParameters();
  const sorting = sortingOf(parameters, 'lag');
  const rows = useList(
    'partitions',
    { queue, q: parameters.q, ...sorting },
    (row) => row.partition,
  );
  return (
    <Table
      label="Partitions"
      noun="partition"
      rows={rows}
      sorting={sorting}
      href={({ partition }) => link('/partition', { queue, partition })}
      columns={[
        {
          title: 'Partition',
          cell: (row) => <Name>{row.partition}</Name>,
          width: 140,
          grow: 2,
          sort: 'name',
        },
        {
          title: 'Consumed · leased · waiting',
          cell: (row) => <Strip strip={row.strip} />,
          width: 190,
          grow: 2,
          drop: 1,
        },
        { title: 'Messages', figure: (row) => number(row.messages), sort: 'messages' },
        { title: 'Size', figure: (row) => bytes(row.bytes), drop: 3 },
        { title: 'Lag', figure: (row) => number(row.lag), sort: 'lag' },
        {
          title: 'Last push',
          figure: (row) => <Ago at={row.lastPushAt} />,
          sort: 'lastPushAt',
          drop: 2,
          width: 110,
        },
      ]}
      empty={
        <Empty icon="partition" title={parameters.q ? 'No partition matches' : 'No partitions yet'}>
          {!parameters.q && 'Pushing to a new name makes one.'}
        </Empty>
      }
    />
  );
}

function About({ namespace, task, createdAt, retention, shovel }: QueueDetail) {
  const shovelState = shovel?.running ? (
    'Running'
  ) : (
    <>
      Runs next <Ago at={shovel?.nextRunAt} />
    </>
  );
  return (
    <Card title="About">
      <Facts
        items={[
          ['Namespace', setting(namespace)],
          ['Task', setting(task)],
          ['Created', <Time at={createdAt} />],
          ['Retention', retention],
          ['Shovel', shovel ? shovelState : 'Off'],
        ]}
      />
    </Card>
  );
}

function Options({ detail }: { detail: QueueDetail }) {
  const present: Record<string, unknown> = { ...detail, ...detail.options };
  return (
    <Loaded live={useLive('queue-options', undefined, 0)}>
      {({ items }) => (
        <div class="masonry">
          <About {...detail} />
          {bySection(items).map(([section, options]) => (
            <Card key={section} title={section}>
              {options.map((option) => {
                const value = present[option.name] ?? option.default;
                const isDefault = setting(value) === setting(option.default);
                return (
                  <div key={option.name} class="setting">
                    <div>
                      {option.label} <code class="muted">{option.name}</code>
                    </div>
                    <span
                      class={isDefault ? 'muted' : 'changed'}
                      title={`The default is ${setting(option.default)}`}
                    >
                      {measure(value, option.unit)}
                    </span>
                    <p class="help">{option.help}</p>
                  </div>
                );
              })}
            </Card>
          ))}
        </div>
      )}
    </Loaded>
  );
}

function Figures({ detail }: { detail: QueueDetail }) {
  const { queue, rates } = detail;
  return (
    <div class="tiles">
      <Tile
        label="Messages"
        value={number(detail.messages)}
        note={`in ${count(detail.partitions, 'partition')}`}
        href={link('/messages', { queue })}
      />
      <Tile label="In" value={rate(rates.pushed)} note={`out ${rate(rates.consumed)}`} />
      <Tile
        label="Lag"
        value={number(detail.lag)}
        note={`oldest ${duration(detail.lagSeconds)}`}
        href={link('/groups', { queue })}
      />
      <Tile
        label="Stored"
        value={bytes(detail.bytes)}
        note={detail.bytesPerDay == null ? 'growth not known yet' : growth(detail.bytesPerDay)}
      />
      <DeadLetterTile of={detail} filter={{ queue }} />
      <Tile label="Timers" value={number(detail.timers)} href={link('/state', { queue })} />
    </div>
  );
}

function Actions({ queue, paused }: QueueDetail) {
  return (
    <>
      <ActionButton request={{ action: paused ? 'resume' : 'pause', queue }} />
      <ActionButton request={{ action: 'configureQueue', queue }} label="Configure…" />
      <ActionButton request={{ action: 'push', queue }} label="Push…" look="primary" />
      <Menu
        label="More actions"
        icon="more"
        isBare
        items={[
          actionItem({ action: 'import', queue }, 'Import…'),
          actionItem({ action: 'purge', queue }, 'Purge…'),
          actionItem({ action: 'deleteQueue', queue }, 'Delete…', link('/queues')),
        ]}
      />
    </>
  );
}

export function QueuePage() {
  const { queue = '', tab = 'groups' } = useParameters();
  const live = useLive('queue', { queue });
  return (
    <Page
      crumbs={[['Queues', link('/queues')], [queue]]}
      aside={[live.data?.namespace, live.data?.task].filter(Boolean).join(' · ')}
      lead={live.data && <Headline {...live.data.verdict} />}
      actions={live.data && <Actions {...live.data} />}
    >
      <Loaded live={live}>
        {(detail) => (
          <>
            <Figures detail={detail} />
            <Charts show={['rates', 'lag', 'bytes']} queue={queue} />
            <div class="tab-bar">
              <Choices
                label="Sections"
                look="tabs"
                value={tab}
                choices={[
                  ['groups', `Groups ${number(detail.groups)}`],
                  ['partitions', `Partitions ${number(detail.partitions)}`],
                  ['options', 'Options'],
                ]}
                onChange={(chosen) => amend({ ...cleared(['q', 'sort', 'order']), tab: chosen })}
              />
              {tab === 'partitions' && <SearchFilter name="q" label="Search partitions" />}
            </div>
            {tab === 'groups' && <GroupTable queue={queue} />}
            {tab === 'partitions' && <Partitions queue={queue} />}
            {tab === 'options' && <Options detail={detail} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}
