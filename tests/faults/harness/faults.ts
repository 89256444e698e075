// The program behind `./dev faults`.

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { Cell } from './cell';
import { check } from './checker';
import { type Event, ofType } from './history';
import { type Kind, kinds } from './kinds';
import { Postgres } from './postgres';
import { Random } from './random';

const allKinds = Object.keys(kinds) as Kind[];
const injuries = allKinds.filter((kind) => kind !== 'none');

const usage = `Usage: ./dev faults [--seed N] [--faults N] [--only KIND,...] [--encrypt]
       ./dev faults --check FILE

Runs producers, consumers and transactions against two brokers, injects faults, and checks the
history of all calls. A run that fails keeps its history and logs in build/faults/.

  --seed N         Chooses the faults and the calls. By default a new one, which is printed
  --faults N       How many. They come in shuffled rounds of every kind; by default one round
  --only KIND,...  Of: ${allKinds.join(', ')}
  --encrypt        Flags two of the three queues for encryption, and adds the kind rotate
  --check FILE     Checks a history that was kept, and runs nothing`;

function wholeNumber(name: string, text: string | undefined, fallback: number): number {
  if (text !== undefined && !/^\d{1,9}$/.test(text))
    throw new Error(`--${name} must be a whole number, not "${text}"`);
  return text === undefined ? fallback : Number(text);
}

function readOptions() {
  const text = { type: 'string' } as const;
  const flag = { type: 'boolean' } as const;
  const { values } = parseArgs({
    options: { seed: text, faults: text, only: text, check: text, encrypt: flag, help: flag },
  });
  const isPossible = (kind: Kind) => values.encrypt || kind !== 'rotate';
  const chosen = (values.only?.split(',') ?? injuries.filter(isPossible)) as Kind[];
  const unknown = chosen.find((kind) => !allKinds.includes(kind));
  if (unknown !== undefined) throw new Error(`There is no kind of fault "${unknown}"`);
  if (!chosen.every(isPossible)) throw new Error('The kind rotate needs --encrypt');
  return {
    ...values,
    chosen,
    seed: wholeNumber('seed', values.seed, Math.floor(Math.random() * 1e6)),
    faults: wholeNumber('faults', values.faults, chosen.length),
  };
}

function printCounts(history: Event[]): void {
  const row = (name: string, cells: unknown[]) =>
    console.log(name.padEnd(12) + cells.map((cell) => String(cell).padStart(10)).join(''));
  const outcomes = ['ok', 'failed', 'unknown'];
  row('', [...outcomes, 'buffered']);
  for (const type of ['push', 'pop', 'ack', 'transaction', 'seek'] as const) {
    const calls = ofType(history, type);
    const counts = outcomes.map((each) => calls.filter(({ outcome }) => outcome === each).length);
    const buffered = ofType(calls, 'push').filter((push) => push.isBuffered).length;
    row(type, type === 'push' ? [...counts, buffered] : counts);
  }
}

/** Prints the counts and the verdict, and says whether all is well. */
function judge(history: Event[]): boolean {
  printCounts(history);
  const anomalies = check(history);
  for (const kind of new Set(anomalies.map((anomaly) => anomaly.kind))) {
    const found = anomalies.filter((anomaly) => anomaly.kind === kind);
    console.log(`${kind}: ${found.length}`);
    for (const { text } of found.slice(0, 5)) console.log(`  ${text}`);
  }
  const faults = ofType(history, 'fault').filter(({ kind }) => kind !== 'none');
  console.log(`Faults injected: ${faults.length}. Anomalies: ${anomalies.length}.`);
  return anomalies.length === 0;
}

async function inject(cell: Cell, { seed, faults, chosen }: Options): Promise<void> {
  const order = new Random(seed, 'order');
  let round: Kind[] = [];
  await cell.makesProgress();
  for (let number = 1; number <= faults; ++number) {
    if (round.length === 0) round = order.shuffled(chosen);
    const kind = round.pop() as Kind;
    const random = new Random(seed, `fault ${number}`);
    const start = performance.now();
    process.stdout.write(`${String(number).padStart(4)}  ${kind.padEnd(12)}`);
    try {
      await kinds[kind]({ cell, victim: random.pick(cell.members), random });
      cell.workload.history.push({ type: 'fault', kind, start, end: performance.now() });
      await cell.makesProgress();
    } finally {
      console.log(`${((performance.now() - start) / 1000).toFixed(1)} s`.padStart(7));
    }
  }
}

function keep(cell: Cell, seed: number): void {
  const folder = join(repository, 'build/faults', `seed-${seed}`);
  const lines = cell.workload.history.map((event) => `${JSON.stringify(event)}\n`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, 'history.jsonl'), lines.join(''));
  writeFileSync(join(folder, 'postgres.log'), cell.postgres.log);
  for (const { name, log } of cell.brokers) writeFileSync(join(folder, `${name}.log`), log);
  const began = new Date(performance.timeOrigin).toISOString();
  console.log(`The history, whose times count from ${began}, and the logs are in ${folder}`);
}

async function runCell(options: Options): Promise<boolean> {
  console.log(`Seed ${options.seed}`);
  const cell = new Cell(await Postgres.create(), options.seed, options.encrypt ?? false);
  const { history, surprises } = cell.workload;
  let isWell = false;
  try {
    await cell.start();
    await inject(cell, options);
    await cell.drain();
    isWell = judge(history);
  } catch (error) {
    printCounts(history);
    console.log('The run was cut short.', error);
  }
  await cell.stop();
  await cell.postgres.stop();

  const failed = cell.brokers.filter((broker) => broker.hasFailed);
  const troubles = [...failed.map(({ name }) => `The broker ${name} ended badly`), ...surprises];
  for (const trouble of troubles.slice(0, 10)) console.log(trouble);
  if (isWell && troubles.length === 0) return true;
  keep(cell, options.seed);
  return false;
}

function readHistory(file: string): Event[] {
  const lines = readFileSync(file, 'utf8').split('\n');
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}

type Options = ReturnType<typeof readOptions>;
let options: Options;
let kept: Event[] | undefined;
try {
  options = readOptions();
  kept = options.check === undefined ? undefined : readHistory(options.check);
} catch (error) {
  console.error(`${(error as Error).message}\n\n${usage}`);
  process.exit(2);
}
if (options.help) console.log(usage);
else process.exit((kept ? judge(kept) : await runCell(options)) ? 0 : 1);
