import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import uPlot from 'uplot';
import { type Live, useLive } from '../api/live';
import { slowMs } from '../api/poll';
import type { History } from '../api/types';
import { amount, bytes, duration, number, rate, tick } from '../model/format';
import { amend, useParameters } from '../model/place';
import { mean, peak, type Series, smoothed, thinned } from '../model/series';
import { useStore } from '../model/store';
import { wallTime, type Zone } from '../model/time';
import { isDark, zone } from '../shell/preferences';
import { CardHead, Choices, Time } from './basics';
import { useWidth } from './size';

const height = 132;
const ranges: [string, string][] = [
  ['15m', '15 min'],
  ['1h', '1 h'],
  ['6h', '6 h'],
  ['24h', '24 h'],
  ['7d', '7 d'],
  ['30d', '30 d'],
];
const usualRange = '15m';

interface Line {
  series: string;
  label: string;
  /** A colour of the theme. */
  colour: string;
  isDashed?: boolean;
}

export interface Subject {
  title: string;
  lines: Line[];
  value: (value: number | null | undefined) => string;
  axis: (value: number) => string;
  merge: (values: number[]) => number;
}

function single(
  title: string,
  series: keyof History['series'],
  rest: Partial<Subject> = {},
): Subject {
  const colour = series === 'deadLetters' ? 'critical' : 'accent';
  return {
    title,
    lines: [{ series, label: title, colour }],
    value: number,
    axis: tick,
    merge: peak,
    ...rest,
  };
}

const subjects = {
  rates: {
    title: 'Messages a second',
    lines: [
      { series: 'pushed', label: 'In', colour: 'accent' },
      { series: 'consumed', label: 'Out', colour: 'muted', isDashed: true },
    ],
    value: rate,
    merge: mean,
    axis: (value) => (value < 10 ? amount(value) : tick(value)),
  },
  lag: single('Lag', 'lag'),
  age: single('Oldest unread', 'lagSeconds', { value: duration, axis: duration }),
  deadLetters: single('Dead letters', 'deadLetters'),
  bytes: single('Stored', 'bytes', { value: bytes, axis: bytes }),
} satisfies Record<string, Subject>;

function options(subject: Subject, shownZone: Zone, width: number): uPlot.Options {
  const style = getComputedStyle(document.documentElement);
  const token = (name: string) => style.getPropertyValue(`--${name}`).trim();
  const axis = { stroke: token('muted'), font: `11px ${token('sans')}`, ticks: { show: false } };
  const timeLabel = (seconds: number, step: number) =>
    wallTime(seconds * 1000, shownZone).slice(
      ...(step < 86400 ? [11, step < 60 ? 19 : 16] : [5, 10]),
    );
  return {
    width,
    height,
    padding: [8, 22, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false }, sync: { key: 'history' } },
    tzDate: (seconds) => {
      const date = new Date(seconds * 1000);
      return shownZone === 'utc' ? uPlot.tzDate(date, 'Etc/UTC') : date;
    },
    scales: { y: { range: (_, __, most) => [0, Math.max((most ?? 0) * 1.08, 2)] } },
    axes: [
      {
        ...axis,
        size: 24,
        space: 76,
        grid: { show: false },
        values: (_, times, __, ___, step) => times.map((time) => timeLabel(time, step)),
      },
      {
        ...axis,
        size: 50,
        space: 26,
        grid: { stroke: token('border'), width: 1 },
        values: (_, values) => values.map(subject.axis),
      },
    ],
    series: [
      {},
      ...subject.lines.map((line) => ({
        stroke: token(line.colour),
        fill: line.isDashed ? undefined : `${token(line.colour)}14`,
        width: 1.5,
        dash: line.isDashed ? [4, 3] : undefined,
        points: { show: false },
      })),
    ],
  };
}

interface Steps {
  times: number[];
  stepSeconds: number;
  series: Record<string, Series | undefined>;
}

export function Chart({ subject, history }: { subject: Subject; history: Live<Steps> }) {
  const box = useRef<HTMLDivElement>(null);
  const [plot, setPlot] = useState<uPlot>();
  const [pointed, setPointed] = useState<number | null>();
  const width = useWidth(box);
  const shownZone = useStore(zone);
  const dark = useStore(isDark);
  const { data, error } = history;
  const [times, ...series] = useMemo(() => {
    const step = data?.stepSeconds ?? 1;
    const all = subject.lines
      .map((line) => data?.series[line.series] ?? [])
      .map((each) => (subject === subjects.rates ? smoothed(each, step) : each));
    return thinned(data?.times ?? [], step, all, subject.merge);
  }, [data, subject]);
  const hasPoints = series.flat().some((value) => value !== null);

  useEffect(() => {
    if (!box.current || !hasPoints || width === 0) return;
    const hooks = { setCursor: [(self: uPlot) => setPointed(self.cursor.idx)] };
    const made = new uPlot({ ...options(subject, shownZone, width), hooks }, [], box.current);
    setPlot(made);
    return () => made.destroy();
  }, [subject, shownZone, dark, hasPoints, width]);
  useEffect(() => {
    if (hasPoints) plot?.setData([times, ...series]);
  }, [plot, data]);

  const pointedTime = pointed == null ? undefined : times[pointed];
  const legend = subject.lines.map((line, index) => (
    <span key={line.series} class={`key-line key-${line.colour}`}>
      {subject.lines.length > 1 && `${line.label} `}
      {pointed != null && <b>{subject.value(series[index]?.[pointed])}</b>}
    </span>
  ));
  return (
    <div class="chart">
      <header>
        <h3 class={pointedTime ? 'unseen' : undefined}>{subject.title}</h3>
        {hasPoints && (pointedTime || legend.length > 1) && <span class="legend">{legend}</span>}
        {pointedTime && <Time at={new Date(pointedTime * 1000).toISOString()} />}
      </header>
      <div class="plot" style={{ height: `${height}px` }}>
        <div ref={box} role="img" aria-label={`${subject.title} over time`} />
        {!hasPoints && <p>{data ? 'Nothing measured yet' : (error?.message ?? 'Loading…')}</p>}
      </div>
    </div>
  );
}

interface ChartsProps {
  show: (keyof typeof subjects)[];
  queue?: string;
  group?: string;
}

/** The history of the cell, a queue or a group, over the range that the place names. */
export function Charts({ show, queue, group }: ChartsProps) {
  const range = useParameters().range ?? usualRange;
  const history = useLive('history', { range, queue, group }, slowMs);
  const picker = (
    <Choices
      label="Time range"
      look="plain"
      value={range}
      choices={ranges}
      onChange={(chosen) => amend({ range: chosen === usualRange ? undefined : chosen }, true)}
    />
  );
  return (
    <section class="card history">
      <CardHead title="History" tools={picker} />
      <div class="charts">
        {show.map((name) => (
          <Chart key={name} subject={subjects[name]} history={history} />
        ))}
      </div>
    </section>
  );
}
