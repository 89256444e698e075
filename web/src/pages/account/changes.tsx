import { type Change, consolePath } from '../../api/gateway';
import { usePath } from '../../api/live';
import { slowMs } from '../../api/poll';
import { Name } from '../../controls/basics';
import { Empty } from '../../controls/states';
import { Table } from '../../controls/table';
import { AccountFrame, liveRows } from './frame';

/** Who changed the cluster's keys, members, plan and status. */
export function ChangesTab() {
  const { data, error } = usePath<Change[]>(consolePath('audit'), slowMs);
  const numbered = data?.map((change, index) => ({ ...change, key: String(data.length - index) }));
  return (
    <AccountFrame>
      <Table
        label="Changes"
        rows={liveRows({ data: numbered, error }, (row) => row.key)}
        columns={[
          { title: 'When', time: (row) => row.at },
          { title: 'Who', cell: (row) => <Name>{row.actor}</Name>, width: 160, grow: 1, drop: 1 },
          {
            title: 'What',
            cell: (row) => <span title={row.summary}>{row.summary}</span>,
            width: 180,
            grow: 3,
          },
        ]}
        empty={<Empty icon="activity" title="Nothing has been changed" />}
      />
    </AccountFrame>
  );
}
