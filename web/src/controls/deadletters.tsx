// How many dead letters a cell, queue or group has.

import type { Summary } from '../api/types';
import { number, rate } from '../model/format';
import { link, type Parameters } from '../model/place';
import { Tile } from './basics';

export function DeadLetterCount({ value }: { value: number | null }) {
  return <span class={value ? 'critical' : 'muted'}>{number(value)}</span>;
}

export function DeadLetterTile({
  of,
  filter,
}: {
  of?: Pick<Summary, 'deadLetters' | 'rates'>;
  filter?: Parameters;
}) {
  const arriving = of?.rates.deadLettered;
  return (
    <Tile
      label="Dead letters"
      value={number(of?.deadLetters)}
      note={arriving === 0 ? 'none arriving' : `${rate(arriving)} arriving`}
      tone={!!arriving && 'critical'}
      href={link('/dead-letters', filter)}
    />
  );
}
