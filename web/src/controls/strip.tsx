// The strip: a partition's retained offsets as a bar.

import { useState } from 'preact/hooks';
import type { Strip as StripData } from '../api/types';
import { count, number } from '../model/format';

const clamp = (value: number, least: number, most: number) =>
  Math.min(Math.max(value, least), most);

function describe({ tail, head, cursor, leaseEnd, deadLetters }: StripData): string {
  if (head <= tail) return 'No messages';
  const at = clamp(cursor ?? tail, tail, head);
  const leased = clamp(leaseEnd ?? at, at, head) - at;
  const parts = [`Offsets ${number(tail)} to ${number(head - 1)}`];
  if (cursor != null) {
    parts.push(`${number(at - tail)} consumed`, `${number(leased)} leased`);
    parts.push(`${number(head - at - leased)} waiting`);
  }
  if (deadLetters.length > 0) parts.push(count(deadLetters.length, 'dead letter'));
  return parts.join(', ');
}

function percent({ tail, head }: StripData, offset: number): number {
  return head > tail ? clamp((offset - tail) / (head - tail), 0, 1) * 100 : 100;
}

/** `mark` is the offset of a message to point at. */
export function Strip({ strip, mark }: { strip: StripData; mark?: number }) {
  const { cursor, leaseEnd, head, tail } = strip;
  const at = (offset: number) => ({ left: `${percent(strip, offset)}%` });
  const span = (from: number, to: number) => ({
    ...at(from),
    width: `${percent(strip, to) - percent(strip, from)}%`,
  });
  const isRetained = (offset: number) => offset >= tail && offset < head;
  const text = describe(strip);
  return (
    <span class="strip" role="img" aria-label={text} title={text}>
      <span class={head > tail ? 'strip-bar' : 'strip-bar strip-hollow'}>
        {(cursor ?? tail) < head && (
          <span class="strip-waiting" style={span(cursor ?? tail, head)} />
        )}
        {cursor != null && leaseEnd != null && leaseEnd > cursor && (
          <span class="strip-leased" style={span(cursor, leaseEnd)} />
        )}
      </span>
      {strip.deadLetters.filter(isRetained).map((offset, index) => (
        <span key={index} class="strip-dead" style={at(offset + 0.5)} />
      ))}
      {cursor != null && <span class="strip-cursor" style={at(cursor)} />}
      {mark !== undefined && isRetained(mark) && <span class="strip-mark" style={at(mark + 0.5)} />}
    </span>
  );
}

interface SeekProps {
  strip: StripData;
  label: string;
  mark?: number;
  /** Called with the offset at which the cursor is let go. It moves nothing by itself. */
  onSeek: (offset: number) => void;
}

/** A strip whose cursor can be dragged, or moved with the arrow keys and Enter. */
export function SeekStrip({ strip, label, mark, onSeek }: SeekProps) {
  const [target, setTarget] = useState<number>();
  const value = target ?? strip.cursor ?? strip.tail;

  function letGo(): void {
    if (target !== undefined && target !== strip.cursor) onSeek(target);
    setTarget(undefined);
  }

  return (
    <span class="seek-strip">
      <Strip strip={strip} mark={mark} />
      <input
        type="range"
        aria-label={label}
        title="Drag the cursor to seek"
        min={strip.tail}
        max={strip.head}
        value={value}
        onInput={(event) => setTarget(event.currentTarget.valueAsNumber)}
        onPointerUp={letGo}
        onKeyDown={(event) => event.key === 'Enter' && letGo()}
        onBlur={() => setTarget(undefined)}
        onPointerCancel={() => setTarget(undefined)}
      />
      {target !== undefined && (
        <span class="seek-target" style={{ left: `${percent(strip, target)}%` }}>
          {number(target)}
        </span>
      )}
    </span>
  );
}

export function StripLegend() {
  return (
    <span class="legend">
      <span class="key-consumed">Consumed</span>
      <span class="key-leased">Leased</span>
      <span class="key-waiting">Waiting</span>
      <span class="key-dead">Dead letter</span>
    </span>
  );
}

/** Counts by the hour, as small bars. */
export function Hours({ counts, isAlarming }: { counts: number[]; isAlarming: boolean }) {
  const most = Math.max(...counts, 1);
  const text = `${number(counts.reduce((sum, each) => sum + each, 0))} in the last 24 hours`;
  return (
    <span class={`hours ${isAlarming ? 'critical' : 'muted'}`} role="img" aria-label={text}>
      {counts.map((each, hour) => (
        <span key={hour} style={{ height: `${each ? 3 + (each / most) * 13 : 1}px` }} />
      ))}
    </span>
  );
}
