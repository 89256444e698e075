import type { ComponentChildren } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { sizes } from '../../../resources/theme.json';
import type { RowSource } from '../api/list';
import { count, number } from '../model/format';
import { amend, go, type Parameters } from '../model/place';
import { Button, CardHead, classes, Icon, Progress } from './basics';
import { useWidth } from './size';
import { Pending } from './states';

/** Rows drawn beyond those in sight, on each side. */
const spareRows = 12;
/** A table that fills the page shrinks no further than this. */
const leastRows = 8;

export interface Column<T> {
  title: string;
  /** A column has either cells, or figures, which are aligned to the right. */
  cell?: (item: T) => ComponentChildren;
  figure?: (item: T) => ComponentChildren;
  /** The least width, in pixels. The default suits a figure under this title. */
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

const ascending = ['name', 'startedAt', 'expiresAt'];
const firstOrder = (sort: string) => (ascending.includes(sort) ? 'asc' : 'desc');

/** The sorting that a place asks for. */
export function sortingOf(parameters: Parameters, usual: string): Sorting {
  const sort = parameters.sort ?? usual;
  return { sort, order: parameters.order ?? firstOrder(sort) };
}

interface TableProps<T> {
  label: string;
  rows: RowSource<T>;
  columns: (Column<T> | false)[];
  empty: ComponentChildren;
  /** Where a row leads. */
  href?: (item: T) => string;
  isSelected?: (item: T) => boolean;
  sorting?: Sorting;
  title?: ComponentChildren;
  tools?: ComponentChildren;
  /** Scrolls beyond this many rows. Without it the table takes the rest of the page. */
  mostRows?: number;
  /** For the count under a long list, in the singular. */
  noun?: string;
  onHold?: (isHeld: boolean) => void;
}

function fit<T>(all: Column<T>[], width: number): Column<T>[] {
  let columns = all.map((column) => ({
    width: Math.max(column.title.length * 7 + 38, 84),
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

function Heading<T>({ column, sorting }: { column: Column<T>; sorting?: Sorting }) {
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

function Foot<T>({ rows, noun, onCatchUp }: TableProps<T> & { onCatchUp: () => void }) {
  const { state, feed } = rows;
  const { scan, total } = state.latest ?? {};
  if (!feed || !state.latest) return null;
  if (scan && state.hasMore) {
    const of = scan.of == null ? '' : ` of ${number(scan.of)}`;
    return (
      <footer class="card-foot">
        <span>
          {number(state.items.length)} found, {number(state.scanned)}
          {of} looked at
        </span>
        {state.isLoadingMore && <Progress label="Search" done={state.scanned} total={scan.of} />}
        <Button look="quiet" onClick={() => (state.isLoadingMore ? feed.stop() : feed.loadMore())}>
          {state.isLoadingMore ? 'Stop' : 'Look further'}
        </Button>
      </footer>
    );
  }
  if (!noun || state.items.length === 0) return null;
  const more = total == null && state.hasMore ? 'More than ' : '';
  return (
    <footer class="card-foot">
      <span>{more + count(total ?? state.items.length, noun)}</span>
      {state.isBehind && (
        <Button look="quiet" onClick={onCatchUp} title="Rows keep their places while you use them">
          The list has changed. Show it
        </Button>
      )}
    </footer>
  );
}

/** A virtual list. Its rows stay in place under the pointer, the focus or a selection. */
export function Table<T>(props: TableProps<T>) {
  const { label, rows, href, isSelected, mostRows } = props;
  const { state, feed, keyOf } = rows;
  const { items } = state;
  const scroller = useRef<HTMLDivElement>(null);
  const [top, setTop] = useState(0);
  const [isPointed, setPointed] = useState(false);
  const [focused, setFocused] = useState<number>();
  const wantsFocus = useRef(false);
  const columns = fit(props.columns.filter(Boolean) as Column<T>[], useWidth(scroller));

  const selected = isSelected ? items.findIndex(isSelected) : -1;
  const isHeld = isPointed || top > 0 || selected >= 0 || focused !== undefined;
  const first = Math.max(top - spareRows, 0);
  const end = Math.min(top + (mostRows ?? innerHeight / sizes.row) + spareRows, items.length) | 0;
  const wanted = focused ?? selected;
  const tabStop = wanted >= first && wanted < end ? wanted : top;
  if (feed) Object.assign(feed, { isHeld, firstVisible: top });

  useEffect(() => props.onHold?.(isHeld), [isHeld]);
  useEffect(() => {
    if (top > 0 && end === items.length) void feed?.loadMore();
  }, [top, end]);
  useLayoutEffect(() => {
    if (!wantsFocus.current) return;
    const row = scroller.current?.querySelector<HTMLElement>(`[data-row="${focused}"]`);
    wantsFocus.current = !row;
    if (row) row.focus();
    else scroller.current?.scrollTo(0, (focused ?? 0) * sizes.row);
  });

  function onKeyDown(event: KeyboardEvent, index: number): void {
    if (event.target !== event.currentTarget) return;
    const item = items[index];
    if (item && href && (event.key === 'Enter' || event.key === ' ')) {
      event.preventDefault();
      go(href(item));
    }
    const steps: Record<string, number> = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -leastRows,
      PageDown: leastRows,
      Home: -items.length,
      End: items.length,
    };
    const step = steps[event.key];
    if (!step) return;
    event.preventDefault();
    const target = Math.min(Math.max(index + step, 0), items.length - 1);
    const next = items[target];
    wantsFocus.current = target !== index;
    setFocused(target);
    if (next && href && selected >= 0) go(href(next), true);
  }

  function onClick(event: MouseEvent, item: T): void {
    const isControl = (event.target as Element).closest('a, button, input');
    if (href && !isControl && getSelection()?.isCollapsed !== false) go(href(item));
  }

  function catchUp(): void {
    scroller.current?.scrollTo(0, 0);
    void feed?.reload();
  }

  const spacer = (rowCount: number) =>
    rowCount > 0 && <tr class="spacer" style={{ height: `${rowCount * sizes.row}px` }} />;
  const height = (rowCount: number) => `${(rowCount + 1) * sizes.row}px`;
  const isSearching = state.latest?.scan && state.hasMore;
  const fills = !mostRows && items.length > leastRows;

  return (
    <section class={classes('card table', fills && 'fills')}>
      {props.title && <CardHead title={props.title} tools={props.tools} />}
      <div
        ref={scroller}
        class="scroller"
        style={{ maxHeight: height(mostRows ? mostRows + 0.5 : Math.max(items.length, leastRows)) }}
        onScroll={(event) => setTop(Math.ceil(event.currentTarget.scrollTop / sizes.row))}
        onPointerEnter={() => setPointed(true)}
        onPointerLeave={() => setPointed(false)}
      >
        {items.length > 0 ? (
          // biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: its rows take focus and selection
          <table role="grid" aria-label={label} aria-rowcount={items.length + 1}>
            <thead>
              <tr aria-rowindex={1}>
                {columns.map((column) => (
                  <Heading key={column.title} column={column} sorting={props.sorting} />
                ))}
              </tr>
            </thead>
            <tbody>
              {spacer(first)}
              {items.slice(first, end).map((item, at) => (
                <tr
                  key={keyOf(item)}
                  class={classes(href && 'leads', state.gone.has(keyOf(item)) && 'gone')}
                  data-row={first + at}
                  tabIndex={first + at === tabStop ? 0 : -1}
                  aria-rowindex={first + at + 2}
                  aria-selected={isSelected && first + at === selected}
                  onClick={(event) => onClick(event, item)}
                  onKeyDown={(event) => onKeyDown(event, first + at)}
                  onFocus={() => setFocused(first + at)}
                  onBlur={() => wantsFocus.current || setFocused(undefined)}
                >
                  {columns.map((column, position) => (
                    <td key={column.title} class={classes(column.figure && 'number')}>
                      {position === 0 && href ? (
                        <a href={href(item)} tabIndex={-1} draggable={false}>
                          {column.cell?.(item)}
                        </a>
                      ) : (
                        (column.cell ?? column.figure)?.(item)
                      )}
                    </td>
                  ))}
                </tr>
              ))}
              {spacer(items.length - end)}
            </tbody>
          </table>
        ) : state.latest && !isSearching ? (
          props.empty
        ) : (
          <Pending error={state.error} />
        )}
      </div>
      <Foot {...props} onCatchUp={catchUp} />
    </section>
  );
}
