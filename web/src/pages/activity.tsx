import { OperationStatus, progressText, Receipt, RunningOperations } from '../actions/receipt';
import { useList } from '../api/list';
import { usePath } from '../api/live';
import type { Operation } from '../api/types';
import { Choices } from '../controls/basics';
import { Filters, NameFilter, SearchFilter } from '../controls/filters';
import { Empty } from '../controls/states';
import { Table } from '../controls/table';
import { amend, amended, useParameters } from '../model/place';
import { Page } from '../shell/page';
import { Panel } from '../shell/panel';

const inFull = (text: string | null) => <span title={text ?? undefined}>{text}</span>;

function Operations() {
  const { operation } = useParameters();
  return (
    <Table
      label="Operations"
      noun="operation"
      rows={useList('operations', {}, (row) => row.id)}
      href={({ id }) => amended({ operation: id })}
      isSelected={({ id }) => id === operation}
      columns={[
        { title: 'Operation', cell: (row) => inFull(row.title), width: 180, grow: 3 },
        { title: 'State', cell: (row) => <OperationStatus operation={row} />, width: 110 },
        {
          title: 'Progress',
          figure: (row) => (row.total === 1 ? '' : progressText(row)),
          width: 140,
          drop: 3,
        },
        { title: 'Started', time: (row) => row.createdAt, drop: 1 },
        { title: 'By', cell: (row) => inFull(row.actor), width: 110, grow: 1, drop: 2 },
        { title: 'Reason', cell: (row) => inFull(row.reason), width: 120, grow: 2, drop: 4 },
      ]}
      empty={
        <Empty icon="activity" title="No operations yet">
          Every change made from a console leaves its receipt here.
        </Empty>
      }
    />
  );
}

function Audit() {
  const { queue, actor, q, operation } = useParameters();
  return (
    <>
      <Filters>
        <NameFilter name="queue" label="Queue" source="queue" />
        <NameFilter name="actor" label="By" placeholder="anyone" />
        <SearchFilter name="q" label="Search the audit log" />
      </Filters>
      <Table
        label="Audit log"
        noun="record"
        rows={useList('audit', { queue, actor, q }, (row) => String(row.id))}
        href={({ operationId }) => amended({ operation: operationId })}
        isSelected={({ operationId }) => operationId === operation}
        columns={[
          { title: 'Time', time: (row) => row.at, drop: 1 },
          { title: 'What', cell: (row) => inFull(row.summary), width: 200, grow: 4 },
          { title: 'By', cell: (row) => inFull(row.actor), width: 110, grow: 1 },
          { title: 'Reason', cell: (row) => inFull(row.reason), width: 120, grow: 2, drop: 2 },
        ]}
        empty={
          <Empty
            icon="activity"
            title={queue || actor || q ? 'No record matches' : 'Nothing has been changed yet'}
          />
        }
      />
    </>
  );
}

function OperationPanel({ id }: { id: string }) {
  const { data } = usePath<Operation>(`ops/operations/${encodeURIComponent(id)}`, 0);
  return (
    <Panel key={id} title={data?.title ?? 'Operation'} clears={['operation']}>
      <Receipt id={id} />
    </Panel>
  );
}

export function ActivityPage() {
  const { operation, tab = 'operations' } = useParameters();
  return (
    <Page crumbs={[['Activity']]} panel={operation && <OperationPanel id={operation} />}>
      <RunningOperations />
      <div class="tab-bar">
        <Choices
          label="Sections"
          look="tabs"
          value={tab}
          choices={[
            ['operations', 'Operations'],
            ['audit', 'Audit log'],
          ]}
          onChange={(chosen) => amend({ tab: chosen })}
        />
      </div>
      {tab === 'audit' ? <Audit /> : <Operations />}
    </Page>
  );
}
