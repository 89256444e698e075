// The checker passes a good history and its legal oddities, and names each way to spoil it.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { type Anomaly, check } from './harness/checker';
import type { Ack, Audit, Call, Event, Pop, Push, Seek, Transaction } from './harness/history';

const place = { queue: 'q', partition: 'p' };

/** It succeeds, and takes a millisecond. */
function call(start: number): Call {
  return { broker: 'a', start, end: start + 1, outcome: 'ok' };
}

/** Each letter is an id, and each space an offset that is left out. */
function stored(ids: string, queue = 'q') {
  return [...ids].flatMap((id, offset) => (id === ' ' ? [] : [{ ...place, queue, id, offset }]));
}

function push(start: number, ids: string): Push {
  return { type: 'push', ...call(start), ...place, ids: [...ids], isBuffered: false };
}

function pop(start: number, group: string, ids: string): Pop {
  const lease = `at ${start}`;
  return { type: 'pop', ...call(start), group, lease, leaseMs: 1000, messages: stored(ids) };
}

function ack(start: number, { group, lease, messages }: Pop): Ack {
  const next = (messages.at(-1)?.offset ?? 0) + 1;
  return { type: 'ack', ...call(start), ...place, group, lease, next };
}

function transaction(start: number, popped: Pop, outputs: string): Transaction {
  const first = popped.messages[0]?.offset ?? 0;
  return { ...ack(start, popped), type: 'transaction', first, outputs: [...outputs] };
}

function seek(start: number): Seek {
  return { type: 'seek', ...call(start), ...place, group: 'g' };
}

function audit(queue: string, groups: string[], ids: string): Audit {
  return { type: 'audit', queue, groups, isTrimmed: false, messages: stored(ids, queue) };
}

/** The group g acks a, b and c in two batches, and the group t turns them into x and y. */
function good() {
  const [pop1, pop2, input] = [pop(30, 'g', 'ab'), pop(50, 'g', '  c'), pop(70, 't', 'abc')];
  return {
    push1: push(10, 'ab'),
    push2: push(20, 'c'),
    pop1,
    ack1: ack(40, pop1),
    pop2,
    ack2: ack(60, pop2),
    input,
    transaction: transaction(80, input, 'xy'),
    kept: audit('q', ['g', 't'], 'abc'),
    outputs: audit('out', [], 'xy'),
    backlog: { type: 'backlog' as const, of: 'g', messages: 0 },
    more: [] as Event[],
  };
}

type Story = ReturnType<typeof good>;

function finds(kinds: Anomaly['kind'][], name: string, change: (story: Story) => unknown): void {
  test(`${kinds.join(', ') || 'legal'}: ${name}`, () => {
    const story = good();
    change(story);
    const found = check(Object.values(story).flat());
    assert.deepEqual([...new Set(found.map(({ kind }) => kind))], kinds, JSON.stringify(found));
  });
}

const set = <T extends object>(event: T, fields: Partial<T>) => Object.assign(event, fields);

finds([], 'the good history', () => undefined);

finds(['lost'], 'an accepted push is never seen', ({ more }) => more.push(push(25, 'd')));
finds(['lost'], 'a buffered push is never seen', ({ more }) =>
  more.push(set(push(25, 'd'), { isBuffered: true })),
);
finds(['lost'], 'one group never gets a message', ({ pop2 }) => set(pop2, { messages: [] }));
finds(['lost'], 'a delivered message vanishes', ({ kept }) => kept.messages.pop());
finds(['lost'], 'retention takes a later message and leaves an earlier', ({ kept }) =>
  set(kept, { isTrimmed: true, messages: stored('ab') }),
);
finds([], 'retention takes the oldest', ({ kept }) =>
  set(kept, { isTrimmed: true, messages: stored('  c') }),
);
finds([], 'an unknown push is not stored', ({ more }) =>
  more.push(set(push(25, 'd'), { outcome: 'unknown' })),
);

finds(['duplicate'], 'an id is at two offsets', ({ kept }) =>
  set(kept, { messages: stored('abcc') }),
);

finds(['refusedDelivered'], 'a failed push is delivered', ({ push2 }) =>
  set(push2, { outcome: 'failed' }),
);
finds(['refusedDelivered'], 'a refused transaction has outputs', (story) =>
  set(story.transaction, { outcome: 'failed' }),
);
finds(['refusedDelivered'], 'nobody sent it', ({ kept }) =>
  set(kept, { messages: stored('abcd') }),
);
finds([], 'a failed push is sent again', ({ more, push2 }) => {
  set(push2, { outcome: 'failed' });
  more.push(push(25, 'c'));
});

finds(['duplicate', 'groupsDisagree'], 'two groups see two orders', ({ input }) =>
  set(input, { messages: stored('bac') }),
);

finds(['skipped'], 'a refused ack moves the cursor', ({ ack1 }) =>
  set(ack1, { outcome: 'failed' }),
);
finds(['skipped'], 'a pop passes over what was handed back', ({ ack1 }) => set(ack1, { next: 1 }));
finds(['lost', 'skipped'], 'a batch has a hole', ({ input }) =>
  set(input, { messages: stored('a c') }),
);
finds([], 'an unknown ack moves the cursor', ({ ack1 }) => set(ack1, { outcome: 'unknown' }));

finds(['behindAck'], 'an acked message comes again', ({ more }) => more.push(pop(90, 'g', '  c')));
finds(['behindAck'], 'a seek before the ack is no excuse', ({ more }) =>
  more.push(seek(45), pop(90, 'g', '  c')),
);
finds([], 'it comes again after a seek', ({ more }) => more.push(seek(85), pop(90, 'g', 'abc')));
finds([], 'it comes again after an unknown ack', ({ more, ack2 }) => {
  set(ack2, { outcome: 'unknown' });
  more.push(pop(90, 'g', '  c'));
});

/** Makes the push of c end before that of a and b begins. */
const early = ({ push2 }: Story, fields: Partial<Push> = {}) =>
  set(push2, { ...call(0), ...fields });

finds(['producerOrder'], 'a push overtakes a queued one', (story) => early(story, { broker: 'b' }));
finds(['producerOrder'], "a push overtakes its broker's spool", (story) =>
  early(story, { isBuffered: true }),
);
finds(['producerOrder'], "a push's items change places", ({ push1 }) => push1.ids.reverse());
finds([], "a push overtakes another broker's spool", (story) =>
  early(story, { isBuffered: true, broker: 'b' }),
);
finds([], 'a push overtakes an unknown one', (story) => early(story, { outcome: 'unknown' }));
finds([], 'a push overtakes one in flight', (story) => early(story, { end: 15 }));

finds(['tornTransaction'], 'one output of two is stored', (story) => {
  set(story.transaction, { outcome: 'unknown' });
  story.outputs.messages.pop();
});
finds(['tornTransaction'], 'its acks count, and its outputs do not', (story) => {
  set(story.transaction, { outcome: 'unknown' });
  set(story.outputs, { messages: [] });
});
finds(['tornTransaction'], 'its outputs count, and its acks do not', (story) => {
  const again = pop(2000, 't', 'abc');
  set(story.transaction, { outcome: 'unknown' });
  set(story.outputs, { messages: stored('xyvw', 'out') });
  story.more.push(again, transaction(2010, again, 'vw'));
});
finds([], 'an unknown transaction does nothing, and is made again', ({ more }) => {
  const before = pop(22, 't', 'abc');
  more.push(before, set(transaction(24, before, 'vw'), { outcome: 'unknown' }));
});

finds(['twoLeases'], 'a leased batch is given again', ({ more }) => more.push(pop(35, 'g', 'ab')));
finds([], 'it is given again once its lease may have expired', ({ more }) =>
  more.push(set(pop(25, 'g', 'ab'), { leaseMs: 5 })),
);
finds([], 'it is given again after a seek', ({ more }) => more.push(pop(25, 'g', 'ab'), seek(27)));

finds(['neverDrains'], 'a group keeps its lag', ({ backlog }) => set(backlog, { messages: 3 }));
