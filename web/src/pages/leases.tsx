import { ActionButton } from '../actions/open';
import { now } from '../api/clock';
import { keyFrom, useList } from '../api/list';
import type { Lease } from '../api/types';
import { Ago, Name } from '../controls/basics';
import { sortingOf } from '../controls/columns';
import { Filters, NameFilter } from '../controls/filters';
import { Empty } from '../controls/states';
import { Table } from '../controls/table';
import { duration, groupTitle, number } from '../model/format';
import { link, type Parameters, useParameters } from '../model/place';
import { useStore } from '../model/store';
import { Page } from '../shell/page';

function TimeLeft({ expiresAt }: Lease) {
  const seconds = (Date.parse(expiresAt) - useStore(now)) / 1000;
  return seconds > 0 ? <span>{duration(seconds)}</span> : <span class="muted">ended</span>;
}

function span({ fromOffset, toOffset }: Lease): string {
  return number(fromOffset) + (toOffset > fromOffset ? `–${number(toOffset)}` : '');
}

export function LeaseTable({ filter }: { filter: Parameters }) {
  const sorting = sortingOf(useParameters(), 'startedAt');
  const rows = useList('leases', { ...filter, ...sorting }, (row) =>
    keyFrom(row.leaseId, row.queue, row.partition),
  );
  return (
    <Table
      label="Leases"
      noun="lease"
      rows={rows}
      sorting={sorting}
      href={({ queue, partition, group }) => link('/partition', { queue, partition, group })}
      columns={[
        { title: 'Partition', cell: (row) => <Name>{row.partition}</Name>, width: 120, grow: 1 },
        {
          title: 'Group',
          cell: (row) => (
            <span title={`${groupTitle(row.group)} on ${row.queue}`}>
              {groupTitle(row.group)} <span class="muted">on {row.queue}</span>
            </span>
          ),
          width: 80,
          grow: 4,
        },
        { title: 'Holder', cell: (row) => <Name>{row.worker}</Name>, width: 120, grow: 1, drop: 2 },
        { title: 'Offsets', figure: span, width: 130, drop: 6 },
        {
          title: 'Deliveries',
          figure: (row) => (
            <span class={row.deliveries > 1 ? 'warning' : ''}>{number(row.deliveries)}</span>
          ),
          drop: 5,
          width: 88,
        },
        {
          title: 'Started',
          figure: (row) => <Ago at={row.startedAt} />,
          sort: 'startedAt',
          drop: 4,
          width: 100,
        },
        {
          title: 'Time left',
          figure: (row) => <TimeLeft {...row} />,
          sort: 'expiresAt',
          width: 92,
          drop: 1,
        },
        {
          title: 'Actions',
          figure: ({ leaseId }) => (
            <>
              <ActionButton
                look="quiet"
                label="Release"
                request={{ action: 'releaseLease', leaseId }}
              />
              <ActionButton
                look="quiet"
                label="Extend"
                request={{ action: 'extendLease', leaseId }}
              />
            </>
          ),
          width: 150,
        },
      ]}
      empty={
        <Empty icon="leases" title="No leases">
          A worker holds a lease from its pop until its ack.
        </Empty>
      }
    />
  );
}

export function LeasesPage() {
  const { queue, group, partition } = useParameters();
  return (
    <Page crumbs={[['Leases']]} aside="that workers hold now">
      <Filters>
        <NameFilter name="queue" label="Queue" source="queue" />
        <NameFilter name="group" label="Group" source="group" />
        <NameFilter name="partition" label="Partition" />
      </Filters>
      <LeaseTable filter={{ queue, group, partition }} />
    </Page>
  );
}
