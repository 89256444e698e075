import { ActionButton } from '../actions/open';
import { keyFrom, useList } from '../api/list';
import { Ago, Name } from '../controls/basics';
import { Filters, SearchFilter } from '../controls/filters';
import { Empty } from '../controls/states';
import { Table } from '../controls/table';
import { number } from '../model/format';
import { amended, useParameters } from '../model/place';
import { previewColumn } from '../panels/message';
import { StateFrame } from './stateframe';

function StreamState({ name }: { name: string }) {
  const rows = useList('stream-state', { name }, (row) => keyFrom(row.partition, row.key));
  return (
    <Table
      label="State and open windows"
      title={`State and open windows of ${name}`}
      tools={
        <ActionButton
          label="Delete…"
          request={{ action: 'deleteStream', name }}
          afterwards={amended({ name: undefined })}
        />
      }
      noun="row"
      rows={rows}
      columns={[
        {
          title: 'Partition',
          cell: (row) => <Name>{row.partition}</Name>,
          width: 130,
          grow: 1,
          drop: 1,
        },
        { title: 'Key', cell: (row) => <Name>{row.key}</Name>, width: 160, grow: 3 },
        previewColumn('State'),
        { title: 'Updated', figure: (row) => <Ago at={row.updatedAt} />, width: 104, drop: 2 },
      ]}
      empty={<Empty icon="state" title="It holds no state" />}
    />
  );
}

export function StreamsView() {
  const { name, q } = useParameters();
  const rows = useList('streams', { q }, (row) => row.name);
  return (
    <StateFrame>
      <Filters>
        <SearchFilter name="q" label="Search stream queries" />
      </Filters>
      <Table
        label="Stream queries"
        rows={rows}
        mostRows={name ? 5 : undefined}
        href={(row) => amended({ name: row.name })}
        isSelected={(row) => row.name === name}
        columns={[
          {
            title: 'Query',
            cell: (row) => <b title={row.name}>{row.name}</b>,
            width: 140,
            grow: 2,
          },
          { title: 'Source', cell: (row) => row.sourceQueue, width: 130, grow: 1, drop: 2 },
          { title: 'Sink', cell: (row) => row.sinkQueue ?? 'None', width: 130, grow: 1, drop: 3 },
          { title: 'State rows', figure: (row) => number(row.stateRows), drop: 1 },
          { title: 'Open windows', figure: (row) => number(row.openWindows) },
          { title: 'Updated', figure: (row) => <Ago at={row.updatedAt} />, width: 104, drop: 4 },
        ]}
        empty={
          <Empty icon="state" title={q ? 'No stream query matches' : 'No stream queries'}>
            A stream query reads a queue, keeps windows of state and writes to another.
          </Empty>
        }
      />
      {name && <StreamState name={name} />}
    </StateFrame>
  );
}
