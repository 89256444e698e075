import { ActionButton, actionItem, openAction } from '../actions/open';
import { type RowSource, rowsOf, useList } from '../api/list';
import { useLive } from '../api/live';
import type { MessageRow, PartitionDetail } from '../api/types';
import { Choices, Status } from '../controls/basics';
import { ExportMenu } from '../controls/export';
import { NameFilter } from '../controls/filters';
import { Menu } from '../controls/menu';
import { Empty, Loaded } from '../controls/states';
import { SeekStrip, Strip, StripLegend } from '../controls/strip';
import { Table } from '../controls/table';
import { bytes, count, groupTitle, number } from '../model/format';
import { amend, amended, cleared, link, useParameters } from '../model/place';
import { CursorPanel, stripOf } from '../panels/cursor';
import { MessagePanel, messageColumns, messageKey } from '../panels/message';
import { Page } from '../shell/page';
import { DeadLetterTable } from './deadletters';
import { LeaseTable } from './leases';
import { TimerTable } from './timers';

const selection = ['group', 'offset'];

function Cursors({ detail, mark }: { detail: PartitionDetail; mark?: number }) {
  const { queue, partition } = detail;
  const selected = useParameters().group;
  return (
    <Table
      label="Cursors"
      title="Cursors"
      tools={<StripLegend />}
      mostRows={6}
      rows={rowsOf(detail.cursors, (cursor) => cursor.group)}
      href={({ group }) => amended({ ...cleared(selection), group })}
      isSelected={({ group }) => group === selected}
      columns={[
        {
          title: 'Group',
          cell: ({ group }) => <b title={groupTitle(group)}>{groupTitle(group)}</b>,
          width: 100,
          grow: 1,
        },
        {
          title: 'Drag to seek',
          cell: (cursor) => (
            <SeekStrip
              strip={stripOf(detail, cursor)}
              mark={mark}
              label={`Cursor of ${groupTitle(cursor.group)}`}
              onSeek={(offset) =>
                openAction({
                  action: 'seek',
                  queue,
                  group: cursor.group,
                  partition,
                  to: 'offset',
                  offset,
                })
              }
            />
          ),
          width: 130,
          grow: 5,
        },
        { title: 'Next offset', figure: (cursor) => number(cursor.offset), drop: 2, width: 96 },
        { title: 'Lag', figure: (cursor) => number(cursor.lag), drop: 1, width: 72 },
        { title: 'Why', cell: (cursor) => <Status {...cursor.why} />, width: 120, grow: 3 },
      ]}
      empty={
        <div class="card-body stack">
          <Strip strip={detail.strip} mark={mark} />
          <p class="muted">No group reads this queue yet.</p>
        </div>
      }
    />
  );
}

function Contents({
  detail,
  messages,
}: {
  detail: PartitionDetail;
  messages: RowSource<MessageRow>;
}) {
  const { queue, partition, cursors } = detail;
  const { tab = 'messages', offset } = useParameters();
  const leases = cursors.filter((cursor) => cursor.lease).length;
  return (
    <>
      <div class="tab-bar">
        <Choices
          label="Sections"
          look="tabs"
          value={tab}
          choices={[
            ['messages', `Messages ${number(detail.messages)}`],
            ['leases', `Leases ${number(leases)}`],
            ['deadLetters', `Dead letters ${number(detail.deadLetters)}`],
            ['timers', `Timers ${number(detail.timers)}`],
          ]}
          onChange={(chosen) => amend({ tab: chosen })}
        />
        {tab === 'messages' && <NameFilter name="start" label="From offset" placeholder="newest" />}
      </div>
      {tab === 'messages' && (
        <Table
          label="Messages"
          rows={messages}
          columns={messageColumns(false)}
          href={(row) => amended({ ...cleared(selection), offset: row.offset })}
          isSelected={(row) => String(row.offset) === offset}
          empty={<Empty icon="messages" title="No messages are retained here" />}
        />
      )}
      {tab === 'leases' && <LeaseTable filter={{ queue, partition }} />}
      {tab === 'deadLetters' && <DeadLetterTable filter={{ queue, partition }} />}
      {tab === 'timers' && <TimerTable filter={{ queue, partition }} />}
    </>
  );
}

function Lead({ partition, messages, strip, elsewhere, ...detail }: PartitionDetail) {
  return (
    <span class="muted">
      {detail.paused && <span class="warning">Paused. </span>}
      {count(messages, 'message')}
      {messages > 0 && `, offsets ${number(strip.tail)} to ${number(strip.head - 1)}`}
      {!!detail.bytes && `, ${bytes(detail.bytes)}`}.{elsewhere.length > 0 && ' Also in '}
      {elsewhere.map(({ queue, messages: held }, index) => (
        <span key={queue}>
          {index > 0 && ', '}
          <a href={link('/partition', { queue, partition })}>{queue}</a> ({number(held)})
        </span>
      ))}
    </span>
  );
}

function Actions({ queue, partition, paused }: PartitionDetail) {
  const target = { queue, partition };
  return (
    <>
      <ExportMenu what="messages" filter={target} />
      <ActionButton request={{ action: paused ? 'resume' : 'pause', ...target }} />
      <ActionButton request={{ action: 'push', ...target }} label="Push…" />
      <Menu
        label="More actions"
        icon="more"
        isBare
        items={[actionItem({ action: 'purge', ...target }, 'Purge…')]}
      />
    </>
  );
}

export function PartitionPage() {
  const { queue = '', partition = '', group, offset, start, tab = 'messages' } = useParameters();
  const live = useLive('partition', { queue, partition });
  const isListed = tab === 'messages' && !!live.data;
  const messages = useList('messages', isListed && { queue, partition, offset: start }, messageKey);
  const mark = offset === undefined ? undefined : Number(offset);
  const queueLink = link('/queue', { queue, tab: 'partitions' });
  const panel = group ? (
    <CursorPanel {...{ queue, group, partition }} clears={selection} />
  ) : (
    mark !== undefined && (
      <MessagePanel at={{ queue, partition, offset: mark }} rows={messages} clears={selection} />
    )
  );
  return (
    <Page
      crumbs={[['Queues', link('/queues')], [queue, queueLink], [partition]]}
      aside={<a href={queueLink}>in {queue}</a>}
      lead={live.data && <Lead {...live.data} />}
      actions={live.data && <Actions {...live.data} />}
      panel={panel}
    >
      <Loaded live={live}>
        {(detail) => (
          <>
            <Cursors detail={detail} mark={mark} />
            <Contents detail={detail} messages={messages} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
