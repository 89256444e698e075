// Filters. Each keeps its value in one parameter of the place.

import type { JSX } from 'preact';
import { useEffect, useId, useState } from 'preact/hooks';
import { type ApiError, get } from '../api/client';
import { useLive } from '../api/live';
import { groupNamed, groupTitle } from '../model/format';
import { amend, cleared, useParameters } from '../model/place';
import { useStore } from '../model/store';
import { fullTime, zoneName } from '../model/time';
import { zone } from '../shell/preferences';
import { Button, classes, Icon, type Parent } from './basics';

const typingMs = 250;

/** The value, once it has stopped changing. */
export function useSettled<T>(value: T): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), typingMs);
    return () => clearTimeout(timer);
  }, [value]);
  return settled;
}

type Source = 'queue' | 'group';
type InputProps = JSX.InputHTMLAttributes<HTMLInputElement>;

/** A text field that is left exactly as typed. */
export function Input(props: InputProps) {
  return <input autocomplete="off" autocapitalize="off" spellcheck={false} {...props} />;
}

/** A field that suggests the broker's queues, or the groups of a queue. */
export function NameInput(props: InputProps & { source: Source; queue?: string; value: string }) {
  const { source, queue, ...rest } = props;
  const id = useId();
  const [isWanted, setWanted] = useState(false);
  const query = { q: useSettled(rest.value), sort: 'name' };
  const queues = useLive('queues', isWanted && source === 'queue' && query, 0);
  const groups = useLive('groups', isWanted && source === 'group' && { ...query, queue }, 0);
  const names = new Set([
    ...(queues.data?.items.map((item) => item.queue) ?? []),
    ...(groups.data?.items.map((item) => groupTitle(item.group)) ?? []),
  ]);
  const want = () => setWanted(true);
  return (
    <>
      <Input list={id} onFocus={want} onPointerEnter={want} {...rest} />
      <datalist id={id}>
        {[...names].map((name) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </>
  );
}

export function Filters({ children }: Parent) {
  return <div class="filters">{children}</div>;
}

/** What is typed into a field. It follows `value` whenever that changes. */
function useDraft(value: string): [string, (text: string) => void] {
  const [draft, setDraft] = useState(value);
  useEffect(() => setDraft(value), [value]);
  return [draft, setDraft];
}

interface FilterProps {
  name: string;
  label: string;
  /** Parameters that lose their meaning when this one changes. */
  resets?: string[];
}

function change({ name, resets = [] }: FilterProps, value: string | undefined, replace = false) {
  amend({ ...cleared(resets), [name]: value }, replace);
}

/** Free text, applied as it is typed. */
export function SearchFilter(props: FilterProps) {
  const value = useParameters()[props.name] ?? '';
  const [draft, setDraft] = useDraft(value);
  const settled = useSettled(draft);
  useEffect(() => {
    if (settled !== value) change(props, settled, true);
  }, [settled]);
  return (
    <label class="filter search">
      <Icon name="search" />
      <Input
        type="search"
        aria-label={props.label}
        placeholder={props.label}
        value={draft}
        onInput={(event) => setDraft(event.currentTarget.value)}
      />
    </label>
  );
}

interface ChipProps extends Parent {
  label: string;
  onClear?: (() => void) | false;
  isWide?: boolean;
}

function Chip({ label, onClear, isWide, children }: ChipProps) {
  return (
    <div class={classes('filter', onClear && 'is-set', isWide && 'wide')}>
      <span>{label}:</span>
      {children}
      {onClear && (
        <button type="button" aria-label={`Clear ${label.toLowerCase()}`} onClick={onClear}>
          <Icon name="close" />
        </button>
      )}
    </div>
  );
}

/** An exact name, applied on Enter, on leaving the field, or when a suggestion is taken. */
export function NameFilter(props: FilterProps & { source?: Source; placeholder?: string }) {
  const { label, source } = props;
  const parameters = useParameters();
  const value = parameters[props.name] ?? '';
  const [draft, setDraft] = useDraft(source === 'group' ? groupTitle(value) : value);
  const apply = (text: string) => change(props, source === 'group' ? groupNamed(text) : text);
  const field: InputProps & { value: string } = {
    'aria-label': label,
    placeholder: props.placeholder ?? 'any',
    value: draft,
    onInput: (event) => setDraft(event.currentTarget.value),
    onChange: (event) => apply(event.currentTarget.value),
  };
  return (
    <Chip label={label} onClear={!!value && (() => apply(''))}>
      {source ? (
        <NameInput source={source} queue={parameters.queue} {...field} />
      ) : (
        <Input {...field} />
      )}
    </Chip>
  );
}

/** The choices that the broker offers for an ambiguous time. */
export function Readings({ error, onPick }: { error?: ApiError; onPick: (time: string) => void }) {
  const readings = error?.problem.readings;
  if (!readings) return null;
  return (
    <div class="buttons">
      {readings.map((reading) => (
        <Button key={reading.time} onClick={() => onPick(reading.time)}>
          {reading.label}
        </Button>
      ))}
    </div>
  );
}

/** A time in any words. The place gets the instant, so a link means the same to everyone. */
export function TimeFilter(props: FilterProps) {
  const value = useParameters()[props.name] ?? '';
  const shownZone = useStore(zone);
  const isInstant = /^\d{4}-\d\d-\d\dT.*Z$/.test(value) && !Number.isNaN(Date.parse(value));
  const [draft, setDraft] = useDraft(isInstant ? fullTime(value, shownZone) : value);
  const [error, setError] = useState<ApiError>();

  async function apply(text: string): Promise<void> {
    setError(undefined);
    try {
      change(props, text.trim() && (await get('time', { text, zone: zoneName(shownZone) })).time);
    } catch (thrown) {
      setError(thrown as ApiError);
    }
  }

  return (
    <Chip label={props.label} isWide={!!value} onClear={!!value && (() => apply(''))}>
      <Input
        aria-label={props.label}
        aria-invalid={!!error}
        placeholder="any time"
        title="Such as 02:10, 2027-01-05 02:10 UTC, or 20 min ago"
        value={draft}
        onInput={(event) => setDraft(event.currentTarget.value)}
        onChange={(event) => apply(event.currentTarget.value)}
      />
      {error && (
        <div class="filter-problem" role="alert">
          <p class="critical">{error.message}</p>
          <Readings error={error} onPick={apply} />
        </div>
      )}
    </Chip>
  );
}
