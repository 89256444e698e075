import { ActionButton } from '../actions/open';
import { useList } from '../api/list';
import { summary } from '../api/session';
import type { QueueSummary } from '../api/types';
import { Status } from '../controls/basics';
import { type Column, sortingOf } from '../controls/columns';
import { Filters, NameFilter, SearchFilter } from '../controls/filters';
import { Empty } from '../controls/states';
import { Table } from '../controls/table';
import { bytes, count, number, rate } from '../model/format';
import { amended, link, useParameters } from '../model/place';
import { useStore } from '../model/store';
import { Page } from '../shell/page';
import { Welcome } from './welcome';

export function DeadLetterCount({ value }: { value: number | null }) {
  return <span class={value ? 'critical' : 'muted'}>{number(value)}</span>;
}

/** A namespace or task, which leads to all queues that have it. */
function Label({ name, value }: { name: string; value: string | null }) {
  return value ? (
    <a class="muted" href={amended({ [name]: value })} title={value} tabIndex={-1}>
      {value}
    </a>
  ) : null;
}

const columns: Column<QueueSummary>[] = [
  {
    title: 'Queue',
    cell: (row) => <b title={row.queue}>{row.queue}</b>,
    width: 150,
    grow: 2,
    sort: 'name',
  },
  {
    title: 'Namespace · task',
    cell: (row) => (
      <>
        <Label name="namespace" value={row.namespace} />
        {row.namespace && row.task && <span class="muted"> · </span>}
        <Label name="task" value={row.task} />
      </>
    ),
    width: 140,
    grow: 1,
    drop: 5,
  },
  { title: 'Messages', figure: (row) => number(row.messages), sort: 'messages', drop: 2 },
  { title: 'Size', figure: (row) => bytes(row.bytes), sort: 'bytes', drop: 4, width: 76 },
  {
    title: 'Partitions',
    figure: (row) => number(row.partitions),
    sort: 'partitions',
    drop: 6,
    width: 98,
  },
  { title: 'Groups', figure: (row) => number(row.groups), drop: 7, width: 68 },
  { title: 'In', figure: (row) => rate(row.rates.pushed), sort: 'pushed', drop: 3, width: 76 },
  { title: 'Out', figure: (row) => rate(row.rates.consumed), drop: 7, width: 76 },
  { title: 'Lag', figure: (row) => number(row.lag), sort: 'lag' },
  {
    title: 'Dead letters',
    figure: (row) => <DeadLetterCount value={row.deadLetters} />,
    sort: 'deadLetters',
    drop: 1,
    width: 110,
  },
  { title: 'State', cell: ({ verdict }) => <Status {...verdict} isBrief />, width: 130, grow: 2 },
];

export function QueuesPage() {
  const parameters = useParameters();
  const { q, namespace, task } = parameters;
  const sorting = sortingOf(parameters, 'name');
  const rows = useList('queues', { q, namespace, task, ...sorting }, (row) => row.queue);
  const state = useStore(summary);
  const isEmpty = !q && !namespace && !task && rows.state.latest?.items.length === 0;
  return (
    <Page
      crumbs={[['Queues']]}
      aside={!!state?.partitions && `with ${count(state.partitions, 'partition')}`}
      actions={
        <>
          <ActionButton request={{ action: 'push' }} label="Push…" />
          <ActionButton look="primary" icon="plus" request={{ action: 'createQueue' }} />
        </>
      }
    >
      {isEmpty ? (
        <Welcome />
      ) : (
        <>
          <Filters>
            <NameFilter name="namespace" label="Namespace" />
            <NameFilter name="task" label="Task" />
            <SearchFilter name="q" label="Search queues" />
          </Filters>
          <Table
            label="Queues"
            noun="queue"
            rows={rows}
            columns={columns}
            sorting={sorting}
            href={({ queue }) => link('/queue', { queue })}
            empty={<Empty icon="search" title="No queue matches" />}
          />
        </>
      )}
    </Page>
  );
}
