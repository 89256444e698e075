import { ActionButton } from '../actions/open';
import { useList } from '../api/list';
import { summary } from '../api/session';
import type { QueueSummary } from '../api/types';
import { Status } from '../controls/basics';
import { type Column, sortingOf } from '../controls/columns';
import { DeadLetterCount } from '../controls/deadletters';
import { Filters, NameFilter, SearchFilter } from '../controls/filters';
import { Empty } from '../controls/states';
import { Table } from '../controls/table';
import { bytes, count, number, rate } from '../model/format';
import { link, useParameters } from '../model/place';
import { useStore } from '../model/store';
import { Page } from '../shell/page';
import { Welcome } from './welcome';

const columns: Column<QueueSummary>[] = [
  { title: 'Namespace', group: (row) => row.namespace, width: 116, sort: 'namespace', drop: 3 },
  {
    title: 'Task',
    cell: (row) => (
      <span class="muted" title={row.task ?? undefined}>
        {row.task}
      </span>
    ),
    width: 88,
    drop: 6,
  },
  {
    title: 'Queue',
    cell: (row) => <span title={row.queue}>{row.queue}</span>,
    width: 140,
    grow: 2,
    sort: 'name',
  },
  { title: 'Messages', figure: (row) => number(row.messages), sort: 'messages', drop: 4 },
  { title: 'Size', figure: (row) => bytes(row.bytes), sort: 'bytes', drop: 7, width: 76 },
  {
    title: 'Partitions',
    figure: (row) => number(row.partitions),
    sort: 'partitions',
    drop: 8,
    width: 98,
  },
  { title: 'Groups', figure: (row) => number(row.groups), drop: 9, width: 68 },
  { title: 'In', figure: (row) => rate(row.rates.pushed), sort: 'pushed', drop: 5, width: 76 },
  { title: 'Out', figure: (row) => rate(row.rates.consumed), drop: 10, width: 76 },
  { title: 'Lag', figure: (row) => number(row.lag), sort: 'lag', drop: 1 },
  {
    title: 'Dead letters',
    figure: (row) => <DeadLetterCount value={row.deadLetters} />,
    sort: 'deadLetters',
    drop: 2,
    width: 110,
  },
  { title: 'State', cell: ({ verdict }) => <Status {...verdict} isBrief />, width: 178, grow: 1 },
];

export function QueuesPage() {
  const parameters = useParameters();
  const { q, namespace, task } = parameters;
  const sorting = sortingOf(parameters, 'namespace');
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
