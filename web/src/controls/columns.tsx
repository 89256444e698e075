// A table's columns: what they hold, which of them fit, and how they sort.

import type { ComponentChildren } from 'preact';
import { now } from '../api/clock';
import { amend, type Parameters } from '../model/place';
import { wallTime } from '../model/time';
import { zone } from '../shell/preferences';
import { classes, Icon, Time } from './basics';

export interface Column<T> {
  title: string;
  /** A column has one of these four. Figures are aligned to the right. */
  cell?: (item: T) => ComponentChildren;
  figure?: (item: T) => ComponentChildren;
  time?: (item: T) => string;
  /** A name that is written only where it differs from that of the row above. */
  group?: (item: T) => string | null;
  /** The least width, in pixels. The default suits figures and times. */
  width?: number;
  /** Its share of the width that is left over. */
  grow?: number;
  /** Where the columns do not fit, the highest is left out first. 0 always stays. */
  drop?: number;
  /** The API's name for sorting by it. */
  sort?: string;
}

export interface Sorting {
  sort: string;
  order: string;
}

const ascending = ['name', 'namespace', 'startedAt', 'expiresAt'];
const firstOrder = (sort: string) => (ascending.includes(sort) ? 'asc' : 'desc');

/** The sorting that a place asks for. */
export function sortingOf(parameters: Parameters, usual: string): Sorting {
  const sort = parameters.sort ?? usual;
  return { sort, order: parameters.order ?? firstOrder(sort) };
}

/** Times need more room once one of them shows its date. */
function usualWidth<T>({ title, time }: Column<T>, items: T[]): number {
  const today = wallTime(now.value, zone.value).slice(0, 10);
  const isDated = time && items.some((item) => !wallTime(time(item), zone.value).startsWith(today));
  return isDated ? 168 : Math.max(title.length * 7 + 38, time ? 96 : 84);
}

export function Cell<T>({ column, item, above }: { column: Column<T>; item: T; above?: T }) {
  const { cell, figure, time, group } = column;
  if (group) {
    const isRepeated = above && group(above) === group(item);
    return (
      <b class={classes(isRepeated && 'unseen')} title={group(item) ?? undefined}>
        {group(item) ?? 'None'}
      </b>
    );
  }
  return time ? <Time at={time(item)} /> : (cell ?? figure)?.(item);
}

export function fit<T>(all: Column<T>[], items: T[], width: number): Column<T>[] {
  let columns = all.map((column) => ({
    width: usualWidth(column, items),
    ...column,
  }));
  const spare = () => width - columns.reduce((sum, column) => sum + column.width, 0);
  while (spare() < 0 && columns.some((column) => column.drop)) {
    const most = Math.max(...columns.map((column) => column.drop ?? 0));
    columns = columns.filter((column) => column.drop !== most);
  }
  const shares = columns.reduce((sum, column) => sum + (column.grow ?? 0), 0) || 1;
  return columns.map((column) => ({
    ...column,
    width: Math.max(Math.floor(column.width + (spare() * (column.grow ?? 0)) / shares), 40),
  }));
}

export function Heading<T>({ column, sorting }: { column: Column<T>; sorting?: Sorting }) {
  const { sort, title } = column;
  const order = sort && sort === sorting?.sort ? sorting.order : undefined;
  const reversed = order === 'asc' ? 'desc' : 'asc';
  return (
    <th
      scope="col"
      class={classes(column.figure && 'number')}
      style={{ width: `${column.width}px` }}
      aria-sort={order ? (order === 'asc' ? 'ascending' : 'descending') : undefined}
    >
      {sort && sorting ? (
        <button
          type="button"
          onClick={() => amend({ sort, order: order ? reversed : firstOrder(sort) })}
        >
          {title}
          {order && <Icon name={order === 'asc' ? 'arrow-up' : 'arrow-down'} />}
        </button>
      ) : (
        title
      )}
    </th>
  );
}
