// Key/value entries.

import { ActionButton } from '../actions/open';
import { now } from '../api/clock';
import { keyFrom, useList } from '../api/list';
import { useLive } from '../api/live';
import { Ago, Facts, Name, Time } from '../controls/basics';
import { Filters, NameFilter, SearchFilter } from '../controls/filters';
import { OnRequest, Payload } from '../controls/payload';
import { Empty, Loaded } from '../controls/states';
import { Table } from '../controls/table';
import { number } from '../model/format';
import { amended, cleared, useParameters } from '../model/place';
import { previewColumn } from '../panels/message';
import { Panel } from '../shell/panel';
import { StateFrame } from './stateframe';

const selection = ['in', 'key'];

/** An edit keeps the entry's expiry, unless it is changed in the form. */
function secondsUntil(time: string | null): number | null {
  return time ? Math.max(Math.round((Date.parse(time) - now.value) / 1000), 1) : null;
}

function Details({ entry }: { entry: { namespace?: string; key: string } }) {
  return (
    <Loaded live={useLive('kv-entry', entry, 0)}>
      {({ namespace, version, updatedAt, expiresAt, value }) => (
        <>
          <section>
            <Facts
              items={[
                ['Namespace', namespace],
                ['Version', number(version)],
                ['Updated', <Time at={updatedAt} />],
                ['Expires', expiresAt ? <Time at={expiresAt} /> : 'Never'],
              ]}
            />
          </section>
          <Payload label="Value" text={value} />
          <section class="controls">
            <div class="buttons">
              <ActionButton
                label="Edit…"
                request={{ action: 'putKv', ...entry, value, ttlSeconds: secondsUntil(expiresAt) }}
              />
              <ActionButton
                label="Delete…"
                request={{ action: 'deleteKv', ...entry }}
                afterwards={amended(cleared(selection))}
              />
            </div>
          </section>
        </>
      )}
    </Loaded>
  );
}

export function EntriesView() {
  const { namespace, prefix, q, key, in: owner = namespace } = useParameters();
  const rows = useList('kv', { namespace, prefix, q }, (row) => keyFrom(row.namespace, row.key));
  const isSelected = (row: { namespace: string; key: string }) =>
    row.namespace === owner && row.key === key;
  const panel = key && (
    <Panel key={keyFrom(owner, key)} title={<Name>{key}</Name>} clears={selection}>
      <OnRequest row={rows.state.items.find(isSelected)}>
        <Details entry={{ namespace: owner, key }} />
      </OnRequest>
    </Panel>
  );
  return (
    <StateFrame
      panel={panel}
      actions={<ActionButton icon="plus" request={{ action: 'putKv', namespace }} />}
    >
      <Filters>
        <NameFilter name="namespace" label="Namespace" />
        <NameFilter name="prefix" label="Prefix" />
        <SearchFilter name="q" label="Search keys" />
      </Filters>
      <Table
        label="Entries"
        noun="key"
        rows={rows}
        href={(row) => amended({ in: row.namespace, key: row.key })}
        isSelected={isSelected}
        columns={[
          { title: 'Key', cell: (row) => <Name>{row.key}</Name>, width: 140, grow: 2 },
          { title: 'Namespace', cell: (row) => row.namespace, width: 130, grow: 1, drop: 1 },
          previewColumn('Value'),
          { title: 'Updated', figure: (row) => <Ago at={row.updatedAt} />, width: 104, drop: 2 },
          {
            title: 'Expires',
            figure: (row) => (row.expiresAt ? <Ago at={row.expiresAt} /> : 'Never'),
            width: 96,
            drop: 3,
          },
        ]}
        empty={
          <Empty icon="state" title={namespace || prefix || q ? 'No key matches' : 'No entries'}>
            Consumers can keep state here, in the same commit as their acks.
          </Empty>
        }
      />
    </StateFrame>
  );
}
