import type { ComponentChildren } from 'preact';
import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { sizes } from '../../../resources/theme.json';
import type { RowSource } from '../api/list';
import { count, number } from '../model/format';
import { go } from '../model/place';
import { useStore } from '../model/store';
import { zone } from '../shell/preferences';
import { Button, CardHead, classes, Progress } from './basics';
import { Cell, type Column, fit, Heading, type Sorting } from './columns';
import { useWidth } from './size';
import { Pending } from './states';

/** Rows drawn beyond those in sight, on each side. */
const spareRows = 12;
/** A table that fills the page shrinks no further than this. */
const leastRows = 8;

const goneNote = 'This row has moved or left. It is shown as it last was.';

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
  /** Keeps the rows in place for the sake of something below them. */
  isHeld?: boolean;
  onHold?: (isHeld: boolean) => void;
}

function Foot<T>({ rows, noun, onCatchUp }: TableProps<T> & { onCatchUp: () => void }) {
  const { state, feed } = rows;
  const { scan, total } = state.latest ?? {};
  if (!feed || !state.latest) return null;
  if (scan && state.hasMore) {
    const isFiltered = state.scanned !== state.items.length;
    const of = scan.of == null ? '' : ` of ${number(scan.of)}`;
    return (
      <footer class="card-foot">
        <span>
          {isFiltered
            ? `${number(state.items.length)} found, ${number(state.scanned)}${of} looked at`
            : `${number(state.items.length)}${of} shown`}
        </span>
        {state.isLoadingMore && <Progress label="Search" done={state.scanned} total={scan.of} />}
        <Button look="quiet" onClick={() => (state.isLoadingMore ? feed.stop() : feed.loadMore())}>
          {state.isLoadingMore ? 'Stop' : isFiltered ? 'Look further' : 'Show more'}
        </Button>
      </footer>
    );
  }
  const catchUp = state.isBehind && (
    <Button
      class="button quiet catch-up"
      onClick={onCatchUp}
      title="Rows keep their places while you use them"
    >
      The list has changed. Show it
    </Button>
  );
  if (!noun || state.items.length === 0) return catchUp;
  const more = total == null && state.hasMore ? 'More than ' : '';
  return (
    <footer class="card-foot">
      <span>{more + count(total ?? state.items.length, noun)}</span>
      {catchUp}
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
  const width = useWidth(scroller);
  useStore(zone);

  const selected = isSelected ? items.findIndex(isSelected) : -1;
  const isHeld = props.isHeld || isPointed || top > 0 || selected >= 0 || focused !== undefined;
  const first = Math.max(top - spareRows, 0);
  const end = Math.min(top + (mostRows ?? innerHeight / sizes.row) + spareRows, items.length) | 0;
  const drawn = items.slice(first, end);
  const columns = fit(props.columns.filter(Boolean) as Column<T>[], drawn, width);
  const linked = columns.find(({ sort }) => sort === 'name') ?? columns.find(({ group }) => !group);
  const wanted = focused ?? selected;
  const tabStop = wanted >= first && wanted < end ? wanted : top;
  if (feed) Object.assign(feed, { isHeld, firstVisible: top });

  useEffect(() => props.onHold?.(isHeld), [isHeld]);
  useEffect(() => {
    if (top > 0 && end === items.length) void feed?.loadMore();
  }, [top, end]);
  // Another order or filter is read from its top.
  useLayoutEffect(() => {
    wantsFocus.current = false;
    scroller.current?.scrollTo(0, 0);
    setTop(0);
    setFocused(undefined);
  }, [feed]);
  useLayoutEffect(() => {
    if (!wantsFocus.current) return;
    const row = scroller.current?.querySelector<HTMLElement>(`[data-row="${focused}"]`);
    wantsFocus.current = !row;
    if (row) row.focus();
    else scroller.current?.scrollTo(0, (focused ?? 0) * sizes.row);
  });

  function onKeyDown(event: KeyboardEvent, index: number): void {
    if ((event.target as Element).closest('button, input')) return;
    const item = items[index];
    const isOnRow = event.target === event.currentTarget;
    if (item && href && isOnRow && (event.key === 'Enter' || event.key === ' ')) {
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
  // A scan that has found nothing so far does not know that there is nothing.
  const isKnown = state.latest && !(state.latest.scan && state.hasMore);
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
        {(items.length > 0 || (!isKnown && !state.error)) && (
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
              {drawn.map((item, at) => (
                <tr
                  key={keyOf(item)}
                  class={classes(href && 'leads', state.gone.has(keyOf(item)) && 'gone')}
                  title={state.gone.has(keyOf(item)) ? goneNote : undefined}
                  data-row={first + at}
                  tabIndex={first + at === tabStop ? 0 : -1}
                  aria-rowindex={first + at + 2}
                  aria-selected={isSelected && first + at === selected}
                  onClick={(event) => onClick(event, item)}
                  onKeyDown={(event) => onKeyDown(event, first + at)}
                  onFocus={() => setFocused(first + at)}
                  onBlur={() => wantsFocus.current || setFocused(undefined)}
                >
                  {columns.map((column) => (
                    <td key={column.title} class={classes(column.figure && 'number')}>
                      {column === linked && href ? (
                        <a class="row-link" href={href(item)} tabIndex={-1} draggable={false}>
                          <Cell column={column} item={item} above={items[first + at - 1]} />
                        </a>
                      ) : (
                        <Cell column={column} item={item} above={items[first + at - 1]} />
                      )}
                    </td>
                  ))}
                </tr>
              ))}
              {spacer(items.length - end)}
            </tbody>
          </table>
        )}
        {items.length === 0 && (isKnown ? props.empty : <Pending error={state.error} />)}
      </div>
      <Foot {...props} onCatchUp={catchUp} />
    </section>
  );
}
