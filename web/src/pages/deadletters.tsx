import { useState } from 'preact/hooks';
import { ActionButton } from '../actions/open';
import { RunningOperations } from '../actions/receipt';
import { type RowSource, useList } from '../api/list';
import { liveMs, slowMs } from '../api/poll';
import type { Cause, DeadLetterRow } from '../api/types';
import { Ago, Choices, Name, Notice, Status } from '../controls/basics';
import { type Sorting, sortingOf } from '../controls/columns';
import { ExportMenu } from '../controls/export';
import { Filters, NameFilter, SearchFilter, TimeFilter } from '../controls/filters';
import { Empty } from '../controls/states';
import { Hours } from '../controls/strip';
import { Table } from '../controls/table';
import { count, groupTitle, number } from '../model/format';
import { amend, amended, link, type Parameters, useParameters } from '../model/place';
import { DeadLetterPanel } from '../panels/deadletter';
import { previewColumn } from '../panels/message';
import { Page } from '../shell/page';

const selection = ['cause', 'id'];

/** A text search reads every letter, so it is repeated less often. */
const paceOf = (filter: Parameters) => (filter.q ? slowMs : liveMs);

function useLetters(filter: Parameters, sorting?: Sorting) {
  return useList('dead-letters', { ...filter, ...sorting }, (row) => row.id, paceOf(filter));
}

function Causes({ rows, isHeld }: { rows: RowSource<Cause>; isHeld: boolean }) {
  const selected = useParameters().cause;
  const names = (all: string[]) => <span title={all.join(', ')}>{all.join(', ')}</span>;
  return (
    <Table
      label="Causes"
      mostRows={5}
      isHeld={isHeld}
      rows={rows}
      href={({ cause }) =>
        amended({ cause: cause === selected ? undefined : cause, id: undefined })
      }
      isSelected={({ cause }) => cause === selected}
      columns={[
        {
          title: 'Cause',
          cell: (row) => <Name>{row.text || 'No error given'}</Name>,
          width: 260,
          grow: 8,
        },
        { title: 'Queue', cell: (row) => names(row.queues), width: 130, grow: 1, drop: 5 },
        {
          title: 'Group',
          cell: (row) => names(row.groups.map(groupTitle)),
          width: 100,
          grow: 1,
          drop: 2,
        },
        { title: 'Messages', figure: (row) => number(row.count), width: 88 },
        { title: 'Partitions', figure: (row) => number(row.partitions), drop: 4, width: 88 },
        {
          title: '24 h',
          cell: (row) => <Hours counts={row.hourly} isAlarming={row.arriving} />,
          width: 140,
          drop: 3,
        },
        {
          title: 'Latest',
          cell: (row) =>
            row.arriving ? (
              <Status label="Still arriving" tone="critical" />
            ) : (
              <span class="muted">
                Stopped <Ago at={row.lastSeen} />
              </span>
            ),
          width: 152,
          drop: 1,
        },
      ]}
      empty={null}
    />
  );
}

interface LettersProps {
  rows: RowSource<DeadLetterRow>;
  filter: Parameters;
  sorting?: Sorting;
  href: (row: DeadLetterRow) => string;
  onHold?: (isHeld: boolean) => void;
}

function Letters({ rows, filter, sorting, href, onHold }: LettersProps) {
  const { id } = useParameters();
  const { bin, ...narrowing } = filter;
  const none = bin ? 'The bin is empty' : 'No dead letters';
  const isNarrowed = Object.values(narrowing).some(Boolean);
  return (
    <Table
      label="Dead letters"
      noun="dead letter"
      rows={rows}
      sorting={sorting}
      href={href}
      onHold={onHold}
      isSelected={(row) => row.id === id}
      columns={[
        {
          title: 'Failed at',
          time: (row) => row.failedAt,
          sort: 'failedAt',
          drop: 1,
        },
        { title: 'Partition', cell: (row) => <Name>{row.partition}</Name>, width: 130, grow: 1 },
        { title: 'Tries', figure: (row) => number(row.deliveries), drop: 2, width: 60 },
        !filter.cause && {
          title: 'Error',
          cell: (row) => <span title={row.error ?? undefined}>{row.error}</span>,
          width: 180,
          grow: 2,
          drop: 3,
        },
        previewColumn(),
      ]}
      empty={
        <Empty
          icon={isNarrowed ? 'search' : 'ok'}
          title={isNarrowed ? 'No dead letter matches' : none}
        >
          {!isNarrowed && !bin && 'A message comes here when a group has used up its retries.'}
        </Empty>
      }
    />
  );
}

/** The entries alone, each leading to the dead letters' own page. */
export function DeadLetterTable({ filter }: { filter: Parameters }) {
  const href = ({ id }: DeadLetterRow) => link('/dead-letters', { ...filter, id });
  return <Letters rows={useLetters(filter)} filter={filter} href={href} />;
}

export function DeadLettersPage() {
  const parameters = useParameters();
  const { queue, group, partition, q, from, to, cause, bin, id } = parameters;
  const scope = { queue, group, partition, q, from, to };
  const filter = { ...scope, cause };
  const sorting = sortingOf(parameters, 'failedAt');
  const causes = useList('causes', { ...scope, bin }, (row) => row.cause, paceOf(scope));
  const letters = useLetters({ ...filter, bin }, sorting);
  const { latest, items } = causes.state;
  const picked = items.find((row) => row.cause === cause);
  const size = cause ? (letters.state.latest?.total ?? picked?.count) : latest?.deadLetters;
  const notice = letters.state.latest?.notice;
  const [isReading, setReading] = useState(false);
  const verb = bin ? 'Restore' : 'Redrive';
  return (
    <Page
      crumbs={bin ? [['Dead letters', amended({ bin: undefined })], ['Bin']] : [['Dead letters']]}
      title={latest && count(latest.deadLetters, bin ? 'discarded letter' : 'dead letter')}
      aside={items.length > 0 && `from ${count(latest?.total ?? items.length, 'cause')}`}
      actions={
        <>
          <ExportMenu what="deadLetters" filter={{ ...filter, bin }} />
          {!bin && (
            <ActionButton
              label="Discard…"
              disabled={!size}
              request={{ action: 'discard', filter }}
            />
          )}
          <ActionButton
            look="primary"
            label={size ? `${verb} ${number(size)}…` : `${verb}…`}
            disabled={!size}
            request={{ action: bin ? 'restore' : 'redrive', filter }}
          />
        </>
      }
      panel={
        id && <DeadLetterPanel id={id} row={letters.state.items.find((row) => row.id === id)} />
      }
    >
      <Filters>
        <Choices
          label="Dead letters to show"
          value={bin}
          choices={[
            [undefined, 'Open'],
            ['true', 'Bin'],
          ]}
          onChange={(chosen) => amend({ bin: chosen, cause: undefined, id: undefined })}
        />
        <NameFilter name="queue" label="Queue" source="queue" resets={selection} />
        <NameFilter name="group" label="Group" source="group" resets={selection} />
        {partition && <NameFilter name="partition" label="Partition" resets={selection} />}
        <TimeFilter name="from" label="From" />
        {(from || to) && <TimeFilter name="to" label="To" />}
        <SearchFilter name="q" label="Search errors and payloads" />
      </Filters>
      {notice && <Notice tone="info">{notice}</Notice>}
      {items.length > 0 && <Causes rows={causes} isHeld={isReading} />}
      <RunningOperations actions={['redrive', 'discard', 'restore']} />
      <Letters
        rows={letters}
        filter={{ ...filter, bin }}
        sorting={sorting}
        href={(row) => amended({ id: row.id })}
        onHold={setReading}
      />
    </Page>
  );
}
