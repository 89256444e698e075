import { useRef, useState } from 'preact/hooks';
import { ActionButton } from '../actions/open';
import { type RowSource, rowsOf, useList } from '../api/list';
import { useTail } from '../api/tail';
import type { MessageRow } from '../api/types';
import { Ago, Button, Choices, Status } from '../controls/basics';
import { ExportMenu } from '../controls/export';
import { Filters, NameFilter, SearchFilter, TimeFilter } from '../controls/filters';
import { Empty, Pending } from '../controls/states';
import { Table } from '../controls/table';
import { count, number } from '../model/format';
import { amend, amended, type Parameters, useParameters } from '../model/place';
import { type Address, MessagePanel, messageColumns, messageKey } from '../panels/message';
import { MessagesFrame } from './messagesframe';
import { TracesView } from './traces';
import { Welcome } from './welcome';

const selection = ['open', 'offset'];

/** `open` is "offset:partition". A link that starts the list at an offset opens that message. */
function selected({ queue = '', partition, offset, open }: Parameters): Address | undefined {
  const [, at = offset, name = partition] = /^(\d+):(.*)$/s.exec(open ?? '') ?? [];
  return at && name ? { queue, partition: name, offset: Number(at) } : undefined;
}

/** What the message tables have in common: their rows open a panel. */
function useSelection(rows: RowSource<MessageRow>) {
  const parameters = useParameters();
  const at = selected(parameters);
  return {
    panel: at && <MessagePanel at={at} rows={rows} clears={selection} />,
    table: {
      rows,
      columns: messageColumns(!parameters.partition),
      href: (row: MessageRow) => amended({ open: `${row.offset}:${row.partition}` }),
      isSelected: (row: MessageRow) => !!at && messageKey(row) === messageKey(at),
    },
  };
}

function Source() {
  return (
    <>
      <NameFilter name="queue" label="Queue" source="queue" resets={['partition', ...selection]} />
      <NameFilter name="partition" label="Partition" resets={selection} />
    </>
  );
}

function ChooseQueue() {
  const rows = useList('queues', { sort: 'name', order: 'asc' }, (row) => row.queue);
  return (
    <MessagesFrame>
      {rows.state.latest?.items.length === 0 ? (
        <Welcome />
      ) : (
        <>
          <Filters>
            <NameFilter name="queue" label="Queue" source="queue" placeholder="choose" />
          </Filters>
          <Table
            label="Queues"
            rows={rows}
            href={({ queue }) => amended({ queue })}
            columns={[
              { title: 'Choose a queue', cell: (row) => <b>{row.queue}</b>, width: 140, grow: 1 },
              { title: 'Partitions', figure: (row) => number(row.partitions), drop: 1 },
              { title: 'Messages', figure: (row) => number(row.messages), width: 120 },
            ]}
            empty={null}
          />
        </>
      )}
    </MessagesFrame>
  );
}

function Browse() {
  const { queue, partition, offset, from, to, q, field, value, order } = useParameters();
  const filter = { queue, partition, offset, from, to, q, field, value: field && value };
  const rows = useList('messages', { ...filter, order }, messageKey, 0);
  const { panel, table } = useSelection(rows);
  const isNarrowed = from || to || q || field || offset;
  return (
    <MessagesFrame
      panel={panel}
      actions={
        <>
          {rows.state.latest && (
            <span class="muted">
              Read <Ago at={rows.state.latest.asOf} />
            </span>
          )}
          <Button onClick={() => rows.feed.reload()}>Refresh</Button>
          <ExportMenu what="messages" filter={filter} />
          <ActionButton request={{ action: 'push', queue, partition }} label="Push…" />
        </>
      }
    >
      <Filters>
        <Source />
        <TimeFilter name="from" label="From" />
        <TimeFilter name="to" label="To" />
        <NameFilter name="field" label="Field" placeholder="order.id" />
        {field && <NameFilter name="value" label="Equals" />}
        <SearchFilter name="q" label="Search payloads" />
        <Choices
          label="Order"
          value={order ?? (offset ? 'asc' : 'desc')}
          choices={[
            ['desc', 'Newest'],
            ['asc', 'Oldest'],
          ]}
          onChange={(chosen) => amend({ order: chosen })}
        />
      </Filters>
      <Table
        label="Messages"
        noun="message"
        {...table}
        empty={
          isNarrowed ? (
            <Empty icon="search" title="No message matches">
              {count(rows.state.scanned, 'message')} looked at.
            </Empty>
          ) : (
            <Empty icon="messages" title="No messages are retained here" />
          )
        }
      />
    </MessagesFrame>
  );
}

function LiveTail({ queue }: { queue: string }) {
  const [isPaused, setPaused] = useState(false);
  const [isHeld, setHeld] = useState(false);
  const tail = useTail(queue, useParameters().partition, isPaused);
  const shown = useRef(tail.items);
  if (!isHeld || shown.current.length === 0 || !tail.next) shown.current = tail.items;
  const { panel, table } = useSelection(rowsOf(shown.current, messageKey));
  const notes = [
    shown.current !== tail.items &&
      shown.current[0] !== tail.items[0] &&
      'newer rows wait while you read',
    tail.skipped > 0 && `${count(tail.skipped, 'message')} came too fast to show`,
  ];
  return (
    <MessagesFrame
      panel={panel}
      actions={
        <Button icon={isPaused ? 'play' : 'pause'} onClick={() => setPaused(!isPaused)}>
          {isPaused ? 'Follow' : 'Stop following'}
        </Button>
      }
    >
      <Filters>
        <Source />
        <Status
          label={isPaused ? 'Stopped' : 'Following'}
          tone={isPaused ? 'muted' : 'ok'}
          detail={notes.filter(Boolean).join('; ')}
        />
      </Filters>
      <Table
        label="Messages"
        {...table}
        onHold={setHeld}
        empty={
          tail.next ? (
            <Empty icon="messages" title="Waiting for the next push">
              Watching takes no lease and moves no cursor.
            </Empty>
          ) : (
            <Pending error={tail.error} />
          )
        }
      />
    </MessagesFrame>
  );
}

export function MessagesPage() {
  const { queue, tab } = useParameters();
  if (tab === 'traces') return <TracesView />;
  if (!queue) return <ChooseQueue />;
  return tab === 'tail' ? <LiveTail queue={queue} /> : <Browse />;
}
