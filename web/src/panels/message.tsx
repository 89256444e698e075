import { ActionButton, actionItem } from '../actions/open';
import { keyFrom, type RowSource } from '../api/list';
import { useLive } from '../api/live';
import { slowMs } from '../api/poll';
import type { Envelope, Message, MessageRow, Tone } from '../api/types';
import { type Fact, Facts, Name, Status, Time } from '../controls/basics';
import type { Column } from '../controls/columns';
import { Menu } from '../controls/menu';
import { OnRequest, Payload } from '../controls/payload';
import { Loaded } from '../controls/states';
import { bytes, groupTitle, number, setting, words } from '../model/format';
import { link } from '../model/place';
import { Panel } from '../shell/panel';

export interface Address {
  queue: string;
  partition: string;
  offset: number;
}

export const messageKey = (at: Address) => keyFrom(at.queue, at.partition, at.offset);

export function previewColumn<T extends { preview: string }>(title = 'Payload'): Column<T> {
  return { title, cell: (row) => <code class="muted">{row.preview}</code>, width: 140, grow: 5 };
}

export function messageColumns(hasPartition: boolean): (Column<MessageRow> | false)[] {
  return [
    { title: 'Pushed', time: (row) => row.createdAt, drop: 1 },
    hasPartition && {
      title: 'Partition',
      cell: (row) => <Name>{row.partition}</Name>,
      width: 130,
      grow: 1,
    },
    { title: 'Offset', figure: (row) => number(row.offset) },
    {
      title: 'Transaction id',
      cell: (row) => <Name>{row.transactionId}</Name>,
      width: 140,
      grow: 1,
      drop: 2,
    },
    previewColumn(),
    { title: 'Size', figure: (row) => bytes(row.payloadBytes), drop: 3 },
  ];
}

export function OffsetTitle({ partition, offset }: Omit<Address, 'queue'>) {
  return (
    <>
      <Name>{partition}</Name> · offset {number(offset)}
    </>
  );
}

function Origin({ origin }: { origin: Partial<Address> & { action?: string } }) {
  const { queue, partition, offset, action } = origin;
  return (
    <a href={link('/partition', { queue, partition, offset })}>
      {words(action ?? 'copy')} of offset {number(offset)}
    </a>
  );
}

export function envelopeFacts({ headers, expiresAt, origin, ...rest }: Envelope): Fact[] {
  return [
    ...Object.entries(rest).map(([name, value]): Fact => [words(name), setting(value)]),
    ['Expires', expiresAt && <Time at={expiresAt} />],
    ['Origin', !!origin && <Origin origin={origin} />],
    ...Object.entries(headers ?? {}).map(
      ([name, value]): Fact => [`Header ${name}`, <Name>{String(value)}</Name>],
    ),
  ];
}

const stateLooks: Record<Message['groups'][number]['state'], [string, Tone]> = {
  consumed: ['Consumed', 'ok'],
  leased: ['Leased', 'warning'],
  waiting: ['Waiting', 'info'],
  deadLettered: ['Dead-lettered', 'critical'],
  passed: ['Passed over', 'muted'],
};

function Details({ message }: { message: Message }) {
  const { queue, partition, offset, payload, transactionId, audience, groups } = message;
  const seek = { action: 'seek', queue, partition, to: 'offset', offset } as const;
  const resend = { action: 'resend', queue, partition, offset } as const;
  return (
    <>
      <section>
        <Facts
          items={[
            ['Queue', <a href={link('/queue', { queue })}>{queue}</a>],
            [
              'Partition',
              <a href={link('/partition', { queue, partition, offset })}>{partition}</a>,
            ],
            ['Pushed', <Time at={message.createdAt} precise />],
            ['Transaction id', <Name>{transactionId}</Name>],
            ['Message id', <Name>{message.messageId}</Name>],
            ['Only for', audience && [audience].flat().map(groupTitle).join(', ')],
            ...envelopeFacts(message.envelope),
            [
              'Traces',
              <a href={link('/messages', { tab: 'traces', queue, partition, transactionId })}>
                Show
              </a>,
            ],
          ]}
        />
      </section>
      {groups.length > 0 && (
        <section>
          <Facts
            items={groups.map(({ group, state }) => [
              groupTitle(group),
              <Status label={stateLooks[state][0]} tone={stateLooks[state][1]} />,
            ])}
          />
        </section>
      )}
      <Payload text={payload} />
      <section class="controls">
        <div class="buttons">
          <ActionButton request={resend} />
          <ActionButton request={{ ...resend, payload }} label="Edit and resend…" />

          {groups.length > 0 && (
            <Menu
              label="Seek to here"
              items={groups.map(({ group }) => actionItem({ ...seek, group }, groupTitle(group)))}
            />
          )}
        </div>
      </section>
    </>
  );
}

function Fetched({ at }: { at: Address }) {
  const live = useLive('message', at, slowMs);
  return <Loaded live={live}>{(message) => <Details message={message} />}</Loaded>;
}

export function MessagePanel(props: {
  at: Address;
  rows: RowSource<MessageRow>;
  clears: string[];
}) {
  const { at, rows, clears } = props;
  return (
    <Panel key={messageKey(at)} title={<OffsetTitle {...at} />} clears={clears}>
      <OnRequest row={rows.state.items.find((row) => messageKey(row) === messageKey(at))}>
        <Fetched at={at} />
      </OnRequest>
    </Panel>
  );
}
