// One group's cursor in one partition: the message that it is at, and what can move it.

import { ActionButton } from '../actions/open';
import { keyFrom } from '../api/list';
import { useLive } from '../api/live';
import type { Cursor, PartitionDetail, Strip as StripData } from '../api/types';
import { Ago, Facts, Name, Status } from '../controls/basics';
import { OnRequest, Payload } from '../controls/payload';
import { Empty, Loaded, Loading } from '../controls/states';
import { Strip } from '../controls/strip';
import { duration, groupTitle, number } from '../model/format';
import { link } from '../model/place';
import { Panel } from '../shell/panel';
import type { Address } from './message';

export function stripOf({ strip }: PartitionDetail, cursor: Cursor): StripData {
  return { ...strip, cursor: cursor.offset, leaseEnd: cursor.lease && cursor.lease.toOffset + 1 };
}

function HeadPayload({ at }: { at: Address }) {
  return (
    <Loaded live={useLive('message', at, 0)}>
      {(message) => <Payload label={`Offset ${number(at.offset)}`} text={message.payload} />}
    </Loaded>
  );
}

/** The next message to deliver. Its row comes first, in case the payload is large. */
function Head({ at }: { at: Address }) {
  const { data } = useLive('messages', { ...at, limit: 1 }, 0);
  const row = data?.items[0];
  if (!row) return data ? null : <Loading />;
  return (
    <OnRequest row={row}>
      <HeadPayload at={{ ...at, offset: row.offset }} />
    </OnRequest>
  );
}

function Details({ detail, cursor }: { detail: PartitionDetail; cursor: Cursor }) {
  const { queue, partition } = detail;
  const { group, lease, why, offset } = cursor;
  const target = { queue, group, partition };
  const hasHead = cursor.lag > 0;
  const isStuck = cursor.held || why.state === 'crashLoop' || why.state === 'backingOff';
  return (
    <>
      <section>
        <p>
          <Status {...why} />
        </p>
        <Strip strip={stripOf(detail, cursor)} />
        {cursor.lastError && <p class="critical error-text">{cursor.lastError}</p>}
        <div class="buttons">
          <ActionButton
            look={isStuck ? 'primary' : undefined}
            disabled={!hasHead}
            request={{ action: 'deadLetterHead', ...target }}
          />
          {cursor.held ? (
            <ActionButton request={{ action: 'releaseHold', ...target }} />
          ) : (
            <ActionButton
              disabled={!lease}
              request={{ action: 'releaseLease', leaseId: lease?.leaseId }}
            />
          )}
        </div>
      </section>
      <section>
        <Facts
          items={[
            ['Next offset', number(offset)],
            ['Lag', number(cursor.lag)],
            ['Oldest unread', hasHead ? duration(cursor.lagSeconds) : 'None'],
            ['Deliveries', number(cursor.deliveries)],
            ['Failures', number(cursor.failures)],
            ['Next try', cursor.notBefore && <Ago at={cursor.notBefore} />],
            ['Lease holder', lease ? <Name>{lease.worker}</Name> : 'Nobody'],
            ['Lease ends', <Ago at={lease?.expiresAt} />],
          ]}
        />
      </section>
      <section>
        <div class="buttons">
          <ActionButton request={{ action: 'seek', ...target }} label="Seek…" />
          <ActionButton disabled={!hasHead} request={{ action: 'skipHead', ...target }} />
          {!cursor.held && <ActionButton request={{ action: 'hold', ...target }} />}
          <ActionButton request={{ action: cursor.paused ? 'resume' : 'pause', ...target }} />
          <a
            class="button"
            href={link('/partition', { queue, partition, offset: hasHead ? offset : null })}
          >
            Open the partition
          </a>
        </div>
      </section>
      {hasHead && <Head key={offset} at={{ queue, partition, offset }} />}
    </>
  );
}

interface CursorPanelProps {
  queue?: string;
  group: string;
  partition: string;
  clears: string[];
}

function Fetched({ queue, group, partition }: CursorPanelProps) {
  return (
    <Loaded live={useLive('partition', { queue, partition })}>
      {(detail) => {
        const cursor = detail.cursors.find((each) => each.group === group);
        if (cursor) return <Details detail={detail} cursor={cursor} />;
        return <Empty icon="groups" title="This group does not read this partition" />;
      }}
    </Loaded>
  );
}

export function CursorPanel(props: CursorPanelProps) {
  const { queue, group, partition, clears } = props;
  const title = (
    <>
      <Name>{partition}</Name> · {groupTitle(group)}
    </>
  );
  return (
    <Panel key={keyFrom(queue, group, partition)} title={title} clears={clears}>
      <Fetched {...props} />
    </Panel>
  );
}
