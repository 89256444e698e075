import { ActionButton } from '../actions/open';
import { keyFrom, type RowSource, useList } from '../api/list';
import { useLive } from '../api/live';
import type { TimerRow } from '../api/types';
import { Ago, Facts, Name, Time } from '../controls/basics';
import { Filters, NameFilter, SearchFilter } from '../controls/filters';
import { OnRequest, Payload } from '../controls/payload';
import { Empty, Loaded } from '../controls/states';
import { Table } from '../controls/table';
import { amended, cleared, link, type Parameters, useParameters } from '../model/place';
import { previewColumn } from '../panels/message';
import { Panel } from '../shell/panel';
import { StateFrame } from './stateframe';

const selection = ['in', 'id'];

function useTimers(filter: Parameters) {
  return useList('timers', filter, (row) => keyFrom(row.queue, row.id));
}

function Timers({ rows, filter }: { rows: RowSource<TimerRow>; filter: Parameters }) {
  const { id } = useParameters();
  return (
    <Table
      label="Timers"
      noun="timer"
      rows={rows}
      href={(row) => link('/state', { tab: 'timers', ...filter, in: row.queue, id: row.id })}
      isSelected={(row) => String(row.id) === id}
      columns={[
        {
          title: 'Key',
          cell: ({ key }) =>
            key === null ? <span class="muted">Delayed push</span> : <Name>{key}</Name>,
          width: 140,
          grow: 2,
        },
        { title: 'Queue', cell: (row) => row.queue, width: 130, grow: 1, drop: 3 },
        {
          title: 'Partition',
          cell: (row) => <Name>{row.partition}</Name>,
          width: 130,
          grow: 1,
          drop: 2,
        },
        { title: 'Due', figure: (row) => <Ago at={row.deliverAt} />, width: 96 },
        { ...previewColumn(), drop: 1 },
      ]}
      empty={
        <Empty icon="state" title="No pending timers">
          A timer or a delayed push waits here until its message is due.
        </Empty>
      }
    />
  );
}

export function TimerTable({ filter }: { filter: Parameters }) {
  return <Timers rows={useTimers(filter)} filter={filter} />;
}

function Details({ queue, id }: { queue?: string; id: string }) {
  return (
    <Loaded live={useLive('timer', { queue, id }, 0)}>
      {({ key, partition, deliverAt, createdAt, payload }) => (
        <>
          <section>
            <Facts
              items={[
                ['Key', key !== null && <Name>{key}</Name>],
                ['Queue', queue],
                ['Partition', <Name>{partition}</Name>],
                ['Due', <Time at={deliverAt} />],
                ['Scheduled', <Time at={createdAt} />],
              ]}
            />
          </section>
          <Payload text={payload} />
          <section class="controls">
            <div class="buttons">
              <ActionButton
                request={{ action: 'cancelTimer', queue, ...(key === null ? { id } : { key }) }}
                afterwards={amended(cleared(selection))}
              />
            </div>
          </section>
        </>
      )}
    </Loaded>
  );
}

export function TimersView() {
  const { queue, partition, q, id, in: owner = queue } = useParameters();
  const filter = { queue, partition, q };
  const rows = useTimers(filter);
  const panel = id && (
    <Panel key={id} title="Timer" clears={selection}>
      <OnRequest row={rows.state.items.find((row) => String(row.id) === id)}>
        <Details queue={owner} id={id} />
      </OnRequest>
    </Panel>
  );
  return (
    <StateFrame panel={panel}>
      <Filters>
        <NameFilter name="queue" label="Queue" source="queue" />
        <NameFilter name="partition" label="Partition" />
        <SearchFilter name="q" label="Search keys" />
      </Filters>
      <Timers rows={rows} filter={filter} />
    </StateFrame>
  );
}
