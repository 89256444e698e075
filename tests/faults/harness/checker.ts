// Finds the anomalies in a history. It is pure, and reports only what no legal run can explain.

import { type Cursor, type Event, ofType, type Place, type Pop, type Seen } from './history';

/** A lease ends by the database's clock, which may be slewed against the history's. */
const clockSlackMs = 50;

const nameOf = (place: Place) => `${place.queue}/${place.partition}`;
const cursorOf = (cursor: Cursor) => `${cursor.group} in ${nameOf(cursor)}`;
const at = (time: number) => `${time.toFixed(1)} ms`;

function groupBy<T>(items: T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return groups;
}

/** A pop that gave messages. */
interface Batch extends Pop, Cursor {
  first: number;
}

/** The history, indexed as the rules need it. */
function index(history: Event[]) {
  const batches = ofType(history, 'pop').flatMap((pop): Batch[] => {
    const [head] = pop.messages;
    return head ? [{ ...pop, ...head, first: head.offset }] : [];
  });
  const audits = ofType(history, 'audit');
  const seen = [...batches, ...audits].flatMap((each) => each.messages);
  const sightings = groupBy(seen, (message) => message.id);
  const endings = ofType(history, 'ack', 'transaction');
  const seeks = ofType(history, 'seek').filter((seek) => seek.outcome !== 'failed');
  const [endingsOf, seeksOf] = [groupBy(endings, cursorOf), groupBy(seeks, cursorOf)];
  const writes = ofType(history, 'push', 'transaction').flatMap((call) =>
    (call.type === 'push' ? call.ids : call.outputs).map((id) => ({ id, call })),
  );
  return {
    history,
    audits,
    seen,
    sightings,
    /** Each id's attempts, in the order in which they ended. */
    writes: groupBy(writes, (write) => write.id),
    cursors: [...groupBy(batches, cursorOf)].map(([name, batches]) => ({
      name,
      batches,
      endings: endingsOf.get(name) ?? [],
      seeks: (seeksOf.get(name) ?? []).map(({ start, end, outcome }) => ({
        start,
        end: outcome === 'ok' ? end : Infinity,
      })),
    })),
  };
}

type Facts = ReturnType<typeof index>;

function* lost({ writes, sightings, audits, cursors }: Facts) {
  const delivered = new Set(
    cursors.flatMap(({ batches }) =>
      batches.flatMap((batch) => batch.messages.map(({ id }) => `${batch.group} ${id}`)),
    ),
  );
  const kept = new Set(audits.flatMap((audit) => audit.messages.map(({ id }) => id)));
  const keptIn = groupBy(
    audits.flatMap((audit) => audit.messages),
    nameOf,
  );
  for (const [id, attempts] of writes) {
    const isAccepted = attempts.some(({ call }) => call.outcome === 'ok');
    const message = sightings.get(id)?.[0];
    if (!message) {
      if (isAccepted) yield `${id} was accepted, and never seen`;
      continue;
    }
    const audit = audits.find((each) => each.queue === message.queue);
    const oldest = keptIn.get(nameOf(message))?.[0]?.offset ?? Infinity;
    if (!kept.has(id) && !(audit?.isTrimmed && message.offset < oldest))
      yield `${id} was delivered, and is no longer in ${nameOf(message)}`;
    for (const group of isAccepted ? (audit?.groups ?? []) : []) {
      if (!delivered.has(`${group} ${id}`)) yield `${id} was accepted, and ${group} never got it`;
    }
  }
}

const positionOf = (message: Seen) => `${nameOf(message)}@${message.offset}`;

function* duplicate({ sightings }: Facts) {
  for (const [id, messages] of sightings) {
    const positions = new Set(messages.map(positionOf));
    if (positions.size > 1) yield `${id} is stored at ${[...positions].join(' and ')}`;
  }
}

function* refusedDelivered({ sightings, writes }: Facts) {
  for (const id of sightings.keys()) {
    if ((writes.get(id) ?? []).every(({ call }) => call.outcome === 'failed'))
      yield `${id} was delivered, though it was refused or never sent`;
  }
}

function* groupsDisagree({ seen }: Facts) {
  for (const [position, messages] of groupBy(seen, positionOf)) {
    const ids = new Set(messages.map(({ id }) => id));
    if (ids.size > 1) yield `${position} was given as ${[...ids].join(' and as ')}`;
  }
}

function* skipped({ cursors }: Facts) {
  for (const { name, batches, endings } of cursors) {
    for (const { first, end, messages } of batches) {
      const isReached = endings.some(
        (ack) => ack.outcome !== 'failed' && ack.start < end && ack.next >= first,
      );
      if (first > 0 && !isReached)
        yield `${name} got offset ${first} at ${at(end)}, and had not acked the one before`;
      if (messages.some((message, i) => message.offset !== first + i))
        yield `${name} got the offsets ${messages.map(({ offset }) => offset)} at ${at(end)}`;
    }
  }
}

function* behindAck({ cursors }: Facts) {
  for (const { name, batches, endings, seeks } of cursors) {
    for (const { first, start, end } of batches) {
      const sought = Math.max(...seeks.filter((seek) => seek.start < end).map((seek) => seek.end));
      const ack = endings.find(
        (ack) => ack.next > first && ack.outcome === 'ok' && ack.end < start && ack.start > sought,
      );
      if (ack) yield `${name} got offset ${first} at ${at(end)}, after its ack at ${at(ack.end)}`;
    }
  }
}

/**
 * A push follows all that were `queued` before it was first sent, and all that were `buffered` by
 * the one broker that it went to. A request's items keep their order.
 */
function* producerOrder({ history, sightings, writes }: Facts) {
  for (const [name, all] of groupBy(ofType(history, 'push'), nameOf)) {
    const pushes = all.flatMap((call) => {
      const offsets = call.ids.flatMap((id) => sightings.get(id)?.[0]?.offset ?? []);
      return offsets.length > 0 ? [{ call, offsets, last: Math.max(...offsets) }] : [];
    });
    for (const { call, offsets } of pushes) {
      const [id = ''] = call.ids;
      const attempts = (writes.get(id) ?? []).map((write) => write.call);
      if (attempts[0] !== call) continue;
      if (offsets.some((offset, i) => offset < (offsets[i - 1] ?? 0)))
        yield `the items of ${id} have the offsets ${offsets} in ${name}`;
      const first = Math.min(...offsets);
      const overtaken = pushes.find(
        ({ call: earlier, last }) =>
          last > first &&
          earlier.outcome === 'ok' &&
          earlier.end < call.start &&
          (!earlier.isBuffered || attempts.every(({ broker }) => broker === earlier.broker)),
      );
      if (overtaken) yield `${id} overtook ${overtaken.call.ids[0]} in ${name}`;
    }
  }
}

/** A group that uses transactions acks in no other way, so each input is in exactly one. */
function* tornTransaction({ history, sightings }: Facts) {
  const isDrained = ofType(history, 'backlog').every(({ messages }) => messages === 0);
  for (const [name, transactions] of groupBy(ofType(history, 'transaction'), cursorOf)) {
    const commits = new Map<number, number>();
    for (const { outputs, first, next } of transactions) {
      const stored = outputs.filter((id) => sightings.has(id));
      if (stored.length > 0 && stored.length < outputs.length)
        yield `of the outputs ${outputs}, only ${stored} were stored`;
      for (let offset = first; offset < next; ++offset)
        commits.set(offset, (commits.get(offset) ?? 0) + Math.min(stored.length, 1));
    }
    for (const [offset, count] of commits) {
      if (count > 1) yield `${name} stored outputs for offset ${offset} ${count} times`;
      if (count === 0 && isDrained) yield `${name} passed offset ${offset} without its outputs`;
    }
  }
}

function* twoLeases({ cursors }: Facts) {
  for (const { name, batches, endings, seeks } of cursors) {
    const endingsOf = groupBy(endings, (ack) => ack.lease);
    // Each was granted by `granted`, and cannot have ended before `until`.
    const leases = batches.map(({ lease, leaseMs, start, end }) => ({
      lease,
      granted: end,
      until: Math.min(
        start + leaseMs - clockSlackMs,
        ...(endingsOf.get(lease) ?? []).map((ack) => ack.start),
        ...seeks.filter((seek) => seek.end > start).map((seek) => seek.start),
      ),
    }));
    leases.sort((a, b) => a.granted - b.granted);
    let live: typeof leases = [];
    for (const next of leases) {
      live = live.filter(({ until }) => until > next.granted);
      const other = live.find(({ granted }) => granted < next.until);
      if (other) yield `${name} had the leases ${other.lease} and ${next.lease} at once`;
      live.push(next);
    }
  }
}

function* neverDrains({ history }: Facts) {
  for (const { of, messages } of ofType(history, 'backlog')) {
    if (messages > 0) yield `${messages} messages still wait for ${of}`;
  }
}

const rules = {
  lost,
  duplicate,
  refusedDelivered,
  groupsDisagree,
  skipped,
  behindAck,
  producerOrder,
  tornTransaction,
  twoLeases,
  neverDrains,
};

export interface Anomaly {
  kind: keyof typeof rules;
  text: string;
}

export function check(history: Event[]): Anomaly[] {
  const facts = index(history);
  return Object.entries(rules).flatMap(([kind, rule]) =>
    [...rule(facts)].map((text) => ({ kind: kind as Anomaly['kind'], text })),
  );
}
