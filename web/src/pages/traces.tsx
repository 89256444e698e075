import { useList } from '../api/list';
import type { Trace } from '../api/types';
import { Ago, type Fact, Facts, Name, Time } from '../controls/basics';
import { Filters, NameFilter, SearchFilter } from '../controls/filters';
import { Payload } from '../controls/payload';
import { Empty } from '../controls/states';
import { Table } from '../controls/table';
import { groupTitle, number } from '../model/format';
import { amended, link, type Parameters, useParameters } from '../model/place';
import { Panel } from '../shell/panel';
import { MessagesFrame } from './messagesframe';

const byName = (name: string) => link('/messages', { tab: 'traces', name });

function TracePanel({ trace }: { trace: Trace }) {
  const { queue, partition, transactionId, group } = trace;
  return (
    <Panel key={trace.id} title={trace.eventType} clears={['trace']}>
      <section>
        <Facts
          items={[
            ['Time', <Time at={trace.createdAt} precise />],
            ['Queue', queue],
            [
              'Partition',
              queue && <a href={link('/partition', { queue, partition })}>{partition}</a>,
            ],
            ['Group', group && groupTitle(group)],
            ['Transaction id', <a href={link('/search', { q: transactionId })}>{transactionId}</a>],
            ...trace.names.map((name): Fact => ['Name', <a href={byName(name)}>{name}</a>]),
          ]}
        />
      </section>
      <Payload label="Data" text={trace.data} />
    </Panel>
  );
}

function Names() {
  const { q } = useParameters();
  const rows = useList('trace-names', { q }, (row) => row.name);
  return (
    <MessagesFrame>
      <Filters>
        <SearchFilter name="q" label="Search trace names" />
      </Filters>
      <Table
        label="Trace names"
        noun="name"
        rows={rows}
        href={({ name }) => byName(name)}
        columns={[
          { title: 'Name', cell: (row) => <Name>{row.name}</Name>, width: 140, grow: 1 },
          { title: 'Traces', figure: (row) => number(row.traces) },
          { title: 'Last seen', figure: (row) => <Ago at={row.lastSeen} />, width: 120 },
        ]}
        empty={
          <Empty icon="activity" title={q ? 'No name matches' : 'No named traces'}>
            Consumers record traces with POST /api/v1/traces. A message’s own are in its panel.
          </Empty>
        }
      />
    </MessagesFrame>
  );
}

function Traces({ filter }: { filter: Parameters }) {
  const rows = useList('traces', filter, (row) => row.id);
  const { trace } = useParameters();
  const open = rows.state.items.find((row) => row.id === trace);
  return (
    <MessagesFrame panel={open && <TracePanel trace={open} />}>
      <Filters>
        {filter.name ? (
          <NameFilter name="name" label="Name" />
        ) : (
          <NameFilter name="transactionId" label="Transaction id" />
        )}
      </Filters>
      <Table
        label="Traces"
        noun="trace"
        rows={rows}
        href={({ id }) => amended({ trace: id })}
        isSelected={({ id }) => id === trace}
        columns={[
          {
            title: 'Time',
            cell: (row) => <Time at={row.createdAt} precise />,
            width: 120,
            grow: 1,
          },
          { title: 'Event', cell: (row) => row.eventType, width: 100, grow: 1 },
          { title: 'Queue', cell: (row) => row.queue, width: 130, grow: 1, drop: 2 },
          {
            title: 'Group',
            cell: (row) => row.group && groupTitle(row.group),
            width: 110,
            drop: 1,
          },
          {
            title: 'Data',
            cell: (row) => <code class="muted">{row.data.slice(0, 200)}</code>,
            width: 120,
            grow: 4,
          },
        ]}
        empty={<Empty icon="activity" title="No traces were recorded for it" />}
      />
    </MessagesFrame>
  );
}

export function TracesView() {
  const { name, queue, partition, transactionId } = useParameters();
  if (name) return <Traces filter={{ name }} />;
  return transactionId ? <Traces filter={{ queue, partition, transactionId }} /> : <Names />;
}
