import { useMemo } from 'preact/hooks';
import { now } from '../../api/clock';
import { consolePath, type Standing, standing, type Usage, user } from '../../api/gateway';
import { type Live, usePath } from '../../api/live';
import { Card, CardHead, Choices, Facts, Progress, Tile } from '../../controls/basics';
import { Chart, type Subject } from '../../controls/chart';
import { Empty, Loading } from '../../controls/states';
import { Table } from '../../controls/table';
import { amount, bytes, duration, number, tick } from '../../model/format';
import { amend, useParameters } from '../../model/place';
import { mean } from '../../model/series';
import { useStore } from '../../model/store';
import { AccountFrame, liveRows } from './frame';

const usageMs = 30_000;

const classes: Record<Usage['op'], string> = {
  push: 'Pushes',
  txn: 'Transactions',
  delivery: 'Deliveries',
  configure: 'Changes',
  read: 'Reads and acks',
};

const perMinute = (title: string, series: 'msgs' | 'reqs'): Subject => ({
  title,
  lines: [{ series, label: title, colour: 'accent' }],
  value: amount,
  axis: tick,
  merge: mean,
});
const subjects = [perMinute('Messages a minute', 'msgs'), perMinute('Requests a minute', 'reqs')];

/** Every minute of the span. The gateway leaves out those without requests. */
function byMinute(usage: Usage[], hours: number) {
  const first = Math.floor(now.value / 60_000) - hours * 60 + 1;
  const times = Array.from({ length: hours * 60 }, (_, index) => (first + index) * 60);
  const series = { msgs: times.map(() => 0), reqs: times.map(() => 0) };
  for (const row of usage) {
    const index = Date.parse(row.minute) / 60_000 - first;
    if (index < 0 || index >= times.length) continue;
    for (const name of ['msgs', 'reqs'] as const)
      series[name][index] = (series[name][index] ?? 0) + row[name];
  }
  return { times, series, stepSeconds: 60 };
}

function byClass(usage: Usage[]): Usage[] {
  const totals = new Map<string, Usage>();
  for (const row of usage) {
    const total = totals.get(row.op);
    if (!total) totals.set(row.op, { ...row });
    else
      for (const name of ['reqs', 'msgs', 'bytes_in', 'bytes_out'] as const)
        total[name] += row[name];
  }
  return Object.keys(classes).flatMap((name) => totals.get(name) ?? []);
}

function Quota(props: {
  label: string;
  used: number | null;
  most: number | null;
  write: typeof number;
}) {
  const { label, used, most, write } = props;
  const share = most === null || used === null ? 0 : used / most;
  return (
    <Tile
      label={label}
      value={write(used)}
      tone={share >= 1 ? 'critical' : share >= 0.8 && 'warning'}
      note={
        most === null ? (
          'no limit'
        ) : (
          <span class="quota">
            of {write(most)} <Progress label={label} done={used} total={most || 1} />
          </span>
        )
      }
    />
  );
}

function History() {
  const asked = Number(useParameters().hours);
  const hours = [1, 168].includes(asked) ? asked : 24;
  const live: Live<Usage[]> = usePath(consolePath(`usage?hours=${hours}`), usageMs);
  const { data, error } = live;
  const minutes = useMemo(() => data && byMinute(data, hours), [data]);
  const picker = (
    <Choices
      label="Time range"
      look="plain"
      value={hours}
      choices={[
        [1, '1 h'],
        [24, '24 h'],
        [168, '7 d'],
      ]}
      onChange={(chosen) => amend({ hours: chosen }, true)}
    />
  );
  return (
    <>
      <section class="card history">
        <CardHead title="History" tools={picker} />
        <div class="charts">
          {subjects.map((subject) => (
            <Chart key={subject.title} subject={subject} history={{ data: minutes, error }} />
          ))}
        </div>
      </section>
      <Table
        label="Usage"
        title="In that time"
        mostRows={5}
        rows={liveRows({ data: data && byClass(data), error }, (row) => row.op)}
        columns={[
          { title: 'Kind', cell: (row) => classes[row.op], width: 120, grow: 1 },
          { title: 'Requests', figure: (row) => number(row.reqs) },
          { title: 'Messages', figure: (row) => number(row.msgs) },
          { title: 'Received', figure: (row) => bytes(row.bytes_in), drop: 1 },
          { title: 'Sent', figure: (row) => bytes(row.bytes_out), drop: 2 },
        ]}
        empty={<Empty icon="activity" title="No requests" />}
      />
    </>
  );
}

function Limits({ limits, features }: Standing) {
  const limit = (name: string, write = number) =>
    limits[name] == null ? 'No limit' : write(limits[name]);
  const bursting = (name: string, burst: string) =>
    limit(name, (value) => `${number(value)}, or ${number(limits[burst])} at once`);
  const included = Object.keys(features).filter((name) => features[name]);
  return (
    <div class="masonry">
      <Card title="Limits">
        <Facts
          items={[
            ['Requests a second', bursting('max_req_per_sec', 'req_burst')],
            ['Messages a second', bursting('max_msgs_per_sec', 'msgs_burst')],
            ['Queues', limit('max_queues')],
            ['Partitions in a queue', limit('max_partitions_per_queue')],
            ['Waiting pops', limit('max_parked_pops')],
          ]}
        />
      </Card>
      <Card title="Sizes and features">
        <Facts
          items={[
            ['Payload', limit('max_payload_bytes', bytes)],
            ['Items in a request', limit('max_batch_items')],
            ['Retention', limit('max_retention_seconds', duration)],
            ['Features', included.join(', ') || 'None'],
          ]}
        />
      </Card>
    </div>
  );
}

export function UsageTab() {
  const state = useStore(standing);
  const password = useStore(user)?.has_password && (
    <a class="button" href="auth/password">
      Change your password
    </a>
  );
  return (
    <AccountFrame actions={password}>
      {state ? (
        <>
          <div class="tiles">
            <Tile
              label="Plan"
              value={state.plan.code}
              note={
                state.enforced ? `your role is ${state.role}` : 'rates and caps are only logged'
              }
            />
            <Quota
              label="Messages this month"
              used={state.usage.msgs}
              most={state.plan.monthly_msgs_quota}
              write={number}
            />
            <Quota
              label="Stored"
              used={state.storage.retained_bytes}
              most={state.storage.max_retained_bytes}
              write={bytes}
            />
          </div>
          <History />
          <Limits {...state} />
        </>
      ) : (
        <Loading />
      )}
    </AccountFrame>
  );
}
