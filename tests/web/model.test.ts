// The console's pure rules, without a browser.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { it } from 'node:test';
import type { PreviewRequest } from '../../web/src/api/types';
import { curl } from '../../web/src/model/curl';
import { draftOf, type Entries, firstEntries } from '../../web/src/model/form';
import * as format from '../../web/src/model/format';
import { type JsonNode, readJson } from '../../web/src/model/json';
import { mean, peak, smoothed, thinned } from '../../web/src/model/series';
import { updateInPlace } from '../../web/src/model/steady';
import { relativeTime, shortTime } from '../../web/src/model/time';

let seed = Number(process.env.LANEWAY_TEST_SEED ?? 1);

function below(limit: number): number {
  seed = (seed * 48271) % 0x7fffffff;
  return seed % limit;
}

const oneOf = (choices: string[]) => choices[below(choices.length)] ?? '';
const strings = ['""', '"a b"', '"\\""', '"\\\\"', '"}],:{"', '"\\ud83d"', '"\\u0000"', '"é😀"'];
const scalars = [...strings, '9007199254740993', '1.10', '-0', '1e400', '2E-3', 'true', 'null'];

function randomTokens(depth: number): string[] {
  if (depth === 0 || below(3) === 0) return [oneOf(scalars)];
  const isObject = below(2) === 0;
  const members = Array.from({ length: below(4) }, (_, index) => [
    ...(index > 0 ? [','] : []),
    ...(isObject ? [oneOf(strings), ':'] : []),
    ...randomTokens(depth - 1),
  ]);
  return [isObject ? '{' : '[', ...members.flat(), isObject ? '}' : ']'];
}

function written(node: JsonNode): string {
  const key = node.key ? `${node.key}:` : '';
  const closing = { object: '}', array: ']' }[node.kind as string] ?? '';
  return key + node.text + node.children.map(written).join() + closing;
}

it("a payload's tree keeps every token, repeated keys and their order", () => {
  for (let round = 0; round < 2000; round++) {
    const tokens = randomTokens(4);
    const text = tokens.map((token) => oneOf(['', ' ', '\r\n\t']) + token).join('');
    const tree = readJson(text);
    assert.equal(tree && written(tree), tokens.join(''), text);
  }
});

it('text that is not JSON has no tree, and depth is no obstacle', () => {
  for (const text of ['', '{"a":tru}', '[1,,2]', '"open', '{"a":1}}'])
    assert.equal(readJson(text), undefined);
  assert.equal(readJson('['.repeat(50_000) + ']'.repeat(50_000))?.kind, 'array');
});

it('a shell reads a curl command back as it was meant', () => {
  const body = { queue: `it's $(echo x) \`echo y\` "q" \\ ; *\n!` };
  const url = 'http://host/a?b=1&c=2';
  const script = `curl() { printf '%s\\0' "$@"; }; LANEWAY_TOKEN=t; ${curl(url, body, true)}`;
  assert.deepEqual(execFileSync('sh', ['-c', script]).toString().split('\0').slice(0, -1), [
    url,
    '-H',
    'Authorization: Bearer t',
    '-d',
    JSON.stringify(body),
  ]);
});

it('an unknown figure is never 0', () => {
  for (const write of [format.number, format.rate, format.bytes, format.duration, format.growth]) {
    assert.equal(write(null), '—');
    assert.match(write(0), /0/);
  }
});

it('figures are rounded for reading', () => {
  assert.deepEqual(
    [format.measure(1, 'retries'), format.measure(1, 'ms'), format.measure(1e9, 'bytes a day')],
    ['1 retry', '1 ms', '1.0 GB a day'],
  );
  assert.deepEqual([0.004, 0.25, 9.44, 1840.4].map(format.rate), [
    '0/s',
    '0.25/s',
    '9.4/s',
    '1,840/s',
  ]);
  assert.deepEqual([999, 3_400_000, 12e9].map(format.bytes), ['999 B', '3.4 MB', '12 GB']);
  assert.deepEqual([89, 1620, 18_000, 259_200].map(format.duration), [
    '89 s',
    '27 min',
    '5 h',
    '3 days',
  ]);
});

it("a time has its date unless it is today's", () => {
  const now = Date.parse('2027-01-05T03:00:00Z');
  assert.equal(shortTime('2027-01-05T02:10:00.123456Z', 'utc', now, true), '02:10:00.123');
  assert.equal(shortTime('2027-01-04T23:59:59Z', 'utc', now), '2027-01-04 23:59:59');
  assert.equal(relativeTime('2027-01-05T02:46:00Z', now), '14 min ago');
  assert.equal(relativeTime('2027-01-05T03:00:38Z', now), 'in 38 s');
});

const draft = (opening: PreviewRequest, typed: Entries) =>
  draftOf(opening, { ...firstEntries(opening), ...typed });

it('a form sends only the fields that it shows', () => {
  const opening = { action: 'seek', queue: 'q', group: 'g', to: 'offset', offset: 7 } as const;
  assert.deepEqual(draft(opening, { offset: '1,207' }).request, { ...opening, offset: 1207 });
  assert.deepEqual(draft(opening, { to: 'group', fromGroup: 'queue mode' }).request, {
    action: 'seek',
    queue: 'q',
    group: 'g',
    to: 'group',
    fromGroup: '__QUEUE_MODE__',
  });
  assert.equal(
    draft({ action: 'limitWorkers', maxLeases: 3 }, { maxLeases: '' }).request?.maxLeases,
    null,
  );
});

it('a form with a wrong or missing entry makes no request', () => {
  const opening = { action: 'push', queue: 'q' } as const;
  assert.deepEqual(
    draft(opening, {}).missing.map((field) => field.name),
    ['payload'],
  );
  for (const delayMs of ['1.5', '1,5', '0x10', '9007199254740993', ' ']) {
    const { request, problems } = draft(opening, { payload: '{oops', delayMs });
    assert.equal(request, undefined);
    assert.deepEqual(Object.keys(problems), ['payload', 'delayMs']);
  }
  assert.equal(draft(opening, { payload: '[1.10, 1e400]' }).request?.payload, '[1.10, 1e400]');
});

it('held rows change in place, and those that left are marked', () => {
  const shown = { items: ['a1', 'b1', 'c1'], gone: new Set(['c']) };
  assert.deepEqual(
    updateInPlace(shown, ['d2', 'c2', 'a2'], (item) => item.charAt(0)),
    {
      items: ['a2', 'b1', 'c2'],
      gone: new Set(['b']),
    },
  );
});

it('a chart merges steps, keeps peaks and gaps, and starts where the data does', () => {
  const times = Array.from({ length: 900 }, (_, index) => 1000 + index);
  const spiky = times.map((time) => (time === 1502 ? 50 : time >= 1600 && time < 1605 ? null : 0));
  const [merged, peaks] = thinned(times, 1, [spiky], peak);
  assert.deepEqual([merged[100], peaks?.[100], peaks?.[120], merged.length], [1500, 50, null, 180]);
  assert.equal(thinned(times, 1, [spiky], mean)[1]?.[100], 10);
  assert.equal(
    thinned(times, 1, [times.map((time) => (time < 1800 ? null : 1))], peak)[0][0],
    1800,
  );
});

it('a rate is smoothed over ten seconds, and its gaps stay', () => {
  assert.deepEqual(smoothed([20, 0, null, 6, 2], 5), [20, 10, null, 6, 4]);
  assert.deepEqual(smoothed([20, 0], 60), [20, 0]);
});
