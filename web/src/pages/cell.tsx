import { ActionButton } from '../actions/open';
import { keyFrom, rowsOf } from '../api/list';
import { useLive } from '../api/live';
import { me } from '../api/session';
import type { Cell, Spool, Tone } from '../api/types';
import { Ago, Card, type Fact, Facts, Headline, Name, Status, Tile } from '../controls/basics';
import { Charts } from '../controls/chart';
import { Empty, Loaded } from '../controls/states';
import { Table } from '../controls/table';
import {
  bytes,
  count,
  duration,
  groupTitle,
  growth,
  number,
  setting,
  signed,
  unknown,
  words,
} from '../model/format';
import { link } from '../model/place';
import { useStore } from '../model/store';
import { Page } from '../shell/page';

const spoolTones: Record<Spool['state'], Tone> = {
  empty: 'muted',
  spooling: 'warning',
  draining: 'info',
  full: 'critical',
};

function SpoolStatus({ spool }: { spool: Spool | null }) {
  if (!spool) return <span class="muted">{unknown}</span>;
  const notes = [
    spool.messages > 0 &&
      `${count(spool.messages, 'message')}, ${bytes(spool.bytes)} of ${bytes(spool.capBytes)}`,
    spool.unreplayable > 0 && `${number(spool.unreplayable)} could not be replayed`,
    spool.error,
  ];
  const detail = notes.filter(Boolean).join('; ');
  return (
    <Status
      label={words(spool.state)}
      tone={spool.error ? 'critical' : spoolTones[spool.state]}
      detail={detail}
    />
  );
}

function Figures({ brokers, database, storage }: Cell) {
  const silent = brokers.filter((broker) => !broker.alive).length;
  const [fastest] = storage
    .filter((row) => (row.bytesPerDay ?? 0) > 0)
    .sort((a, b) => (b.bytesPerDay ?? 0) - (a.bytesPerDay ?? 0));
  return (
    <div class="tiles">
      <Tile
        label="Brokers"
        value={number(brokers.length - silent)}
        note={silent > 0 ? `${number(silent)} silent` : 'all answering'}
        tone={silent > 0 && 'critical'}
      />
      <Tile
        label="Database size"
        value={bytes(database.sizeBytes)}
        note={`PostgreSQL ${database.version?.split(' ')[0] ?? unknown}`}
      />
      <Tile
        label="Connections"
        value={number(database.connections)}
        note={`of ${number(database.maxConnections)}`}
      />
      <Tile
        label="Fastest growth"
        value={fastest ? signed(fastest.bytesPerDay ?? 0, bytes) : unknown}
        note={fastest ? `a day, ${fastest.queue}` : 'none known'}
        href={fastest && link('/queue', { queue: fastest.queue })}
      />
    </div>
  );
}

function VacuumHolders({ database }: Cell) {
  if (database.vacuumHolders.length === 0) return null;
  return (
    <Table
      label="Holding back vacuum"
      title="Holding back vacuum"
      mostRows={5}
      rows={rowsOf(database.vacuumHolders, (row) => keyFrom(row.kind, row.name))}
      columns={[
        {
          title: 'Holder',
          cell: (row) => <Status label={words(row.kind)} detail={row.name} tone="warning" />,
          width: 170,
          grow: 1,
        },
        { title: 'Detail', cell: (row) => <Name>{row.detail}</Name>, width: 160, grow: 3, drop: 1 },
        { title: 'For', figure: (row) => duration(row.ageSeconds) },
        { title: 'Transactions ago', figure: (row) => number(row.ageTransactions), drop: 2 },
      ]}
      empty={null}
    />
  );
}

function Storage({ storage }: Cell) {
  return (
    <Table
      label="Storage"
      title="Storage by queue"
      mostRows={7}
      rows={rowsOf(storage, (row) => row.queue)}
      href={({ queue }) => link('/queue', { queue })}
      columns={[
        {
          title: 'Queue',
          cell: (row) => <b title={row.queue}>{row.queue}</b>,
          width: 130,
          grow: 1,
        },
        { title: 'Stored', figure: (row) => bytes(row.bytes), drop: 1 },
        { title: 'Growth', figure: (row) => growth(row.bytesPerDay), width: 126 },
        {
          title: 'Retention',
          cell: (row) => <span title={row.retention}>{row.retention}</span>,
          width: 180,
          grow: 2,
          drop: 2,
        },
        {
          title: 'Pinned by',
          cell: ({ queue, pinnedBy: group }) =>
            group && (
              <a class="warning" href={link('/group', { queue, group })}>
                {groupTitle(group)}
              </a>
            ),
          width: 96,
          grow: 1,
        },
      ]}
      empty={<Empty icon="queues" title="Nothing is known to be stored" />}
    />
  );
}

function Brokers({ brokers }: Cell) {
  return (
    <Table
      label="Brokers"
      title="Brokers"
      mostRows={7}
      rows={rowsOf(brokers, (row) => row.id)}
      columns={[
        {
          title: 'Broker',
          cell: (row) => (
            <>
              <Name>{row.name}</Name> {row.self && <span class="muted">this one</span>}
            </>
          ),
          width: 140,
          grow: 2,
        },
        {
          title: 'State',
          cell: (row) => (
            <Status label={row.alive ? 'Alive' : 'Silent'} tone={row.alive ? 'ok' : 'critical'} />
          ),
          width: 84,
        },
        { title: 'Version', cell: (row) => row.version ?? unknown, width: 80, drop: 1 },
        { title: 'Started', figure: (row) => <Ago at={row.startedAt} />, width: 104, drop: 3 },
        { title: 'Last seen', figure: (row) => <Ago at={row.lastSeen} />, width: 104, drop: 4 },
        { title: 'Memory', figure: (row) => bytes(row.memoryBytes), drop: 2 },
        { title: 'Spool', cell: (row) => <SpoolStatus spool={row.spool} />, width: 100, grow: 2 },
      ]}
      empty={null}
    />
  );
}

function Database({ database }: Cell) {
  const { fsync } = database;
  const unsafe = <Status label="Off" detail="a power cut can lose data" tone="critical" />;
  const holders = database.vacuumHolders.length;
  return (
    <Card title="Database">
      <Facts
        items={[
          ['fsync', fsync === null ? unknown : fsync ? setting(fsync) : unsafe],
          ['Synchronous commit', words(database.synchronousCommit ?? unknown)],
          ['Holding back vacuum', database.up ? (holders ? number(holders) : 'Nothing') : unknown],
          ...database.tables.slice(0, 8).map(
            (table): Fact => [
              `Table ${table.name}`,
              <>
                {!!table.deadRows && (
                  <span class="muted">{count(table.deadRows, 'dead row')} · </span>
                )}
                {bytes(table.bytes)}
              </>,
            ],
          ),
        ]}
      />
    </Card>
  );
}

function Switches({ switches }: Cell) {
  if (switches.length === 0) return null;
  return (
    <Card title="Maintenance switches">
      {switches.map(({ name, label, help, on }) => (
        <section key={name} class="setting" aria-label={label}>
          <div>
            {label} <b>· {setting(on)}</b>
          </div>
          <ActionButton
            label={on ? 'Turn off' : 'Turn on'}
            request={{ action: 'setSwitch', name, on: !on }}
          />
          <p class="help">{help}</p>
        </section>
      ))}
    </Card>
  );
}

export function CellPage() {
  const live = useLive('cell');
  const database = live.data?.database;
  // A tenant sees its own storage, and nothing that it shares with others.
  const seesCell = useStore(me)?.seesCell;
  return (
    <Page
      crumbs={[['Cell']]}
      aside={live.data && `Laneway ${live.data.version}`}
      lead={
        database && (
          <Headline
            label={database.up ? 'The database answers' : 'The database is away'}
            tone={database.up ? 'ok' : 'critical'}
            detail={database.error}
          />
        )
      }
    >
      <Loaded live={live}>
        {(cell) => (
          <>
            {seesCell && <Figures {...cell} />}
            <VacuumHolders {...cell} />
            <Storage {...cell} />
            <Charts show={['bytes']} />
            {seesCell && (
              <>
                <Brokers {...cell} />
                <div class="masonry">
                  <Database {...cell} />
                  <Switches {...cell} />
                </div>
              </>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}
