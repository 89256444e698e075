// The small parts that every screen is made of.

import type { ComponentChildren, JSX } from 'preact';
import { now } from '../api/clock';
import type { Tone, Verdict } from '../api/types';
import { unknown } from '../model/format';
import { useStore } from '../model/store';
import { fullTime, relativeTime, shortTime } from '../model/time';
import { zone } from '../shell/preferences';

export interface Parent {
  children?: ComponentChildren;
}

export function classes(...names: (string | false | null | undefined)[]): string {
  return names.filter(Boolean).join(' ');
}

/** `name` is a file of resources/icons. */
export function Icon({ name }: { name: string }) {
  return (
    <svg class="icon" aria-hidden="true">
      <use href={`#icon-${name}`} />
    </svg>
  );
}

export type Look = 'primary' | 'danger' | 'quiet';
type ButtonProps = JSX.ButtonHTMLAttributes<HTMLButtonElement> & { look?: Look; icon?: string };

export function Button({ look, icon, children, ...rest }: ButtonProps) {
  return (
    <button type="button" class={classes('button', look, !children && 'square')} {...rest}>
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

export function IconButton({ label, ...rest }: ButtonProps & { label: string }) {
  return <Button look="quiet" aria-label={label} title={label} {...rest} />;
}

/** A state: a dot and a word in its colour, then the detail, which if brief is only a tooltip. */
export function Status({ label, detail, tone, isBrief }: Partial<Verdict> & { isBrief?: boolean }) {
  return (
    <span class="status" title={[label, detail].filter(Boolean).join(': ')}>
      <span class={`dot ${tone}`}>{label}</span>{' '}
      <span class="muted">{!isBrief && detail && `· ${detail}`}</span>
    </span>
  );
}

/** The sentence under a page's title. */
export function Headline({ label, detail, tone }: Verdict) {
  return (
    <>
      <span class={tone}>{label}.</span> {detail}
    </>
  );
}

/** A user's name for something, in full in its tooltip where it is cut short. */
export function Name({ children }: { children: string | null | undefined }) {
  return (
    <span class="mono" title={children ?? undefined}>
      {children ?? unknown}
    </span>
  );
}

export function Time({ at, precise }: { at: string | null | undefined; precise?: boolean }) {
  const shownZone = useStore(zone);
  if (!at) return <>{unknown}</>;
  return (
    <time dateTime={at} title={fullTime(at, shownZone)}>
      {shortTime(at, shownZone, now.value, precise)}
    </time>
  );
}

/** "14 min ago" or "in 38 s", kept current. */
export function Ago({ at }: { at: string | null | undefined }) {
  const shownZone = useStore(zone);
  const text = relativeTime(at, useStore(now));
  return <span title={at ? fullTime(at, shownZone) : undefined}>{text}</span>;
}

interface CardProps extends Parent {
  title?: ComponentChildren;
  tools?: ComponentChildren;
}

export function Card({ title, tools, children }: CardProps) {
  return (
    <section class="card">
      {title && <CardHead title={title} tools={tools} />}
      <div class="card-body">{children}</div>
    </section>
  );
}

export function CardHead({ title, tools }: CardProps) {
  return (
    <header class="card-head">
      {typeof title === 'string' ? <h2>{title}</h2> : title}
      {tools && <div class="tools">{tools}</div>}
    </header>
  );
}

interface TileProps {
  label: string;
  value: string;
  note?: ComponentChildren;
  /** The colour of the note. */
  tone?: Tone | false;
  href?: string;
}

export function Tile({ label, value, note, tone, href }: TileProps) {
  const Tag = href ? 'a' : 'div';
  return (
    <Tag class="card tile" href={href}>
      <span class="muted">{label}</span>
      <strong>{value}</strong>
      <span class={tone || 'muted'}>{note}</span>
    </Tag>
  );
}

export type Fact = [label: string, value: ComponentChildren];

/** Labels and values. A fact without a value is left out. */
export function Facts({ items }: { items: Fact[] }) {
  return (
    <dl class="facts">
      {items
        .filter(([, value]) => value != null && value !== false && value !== '')
        .map(([label, value], index) => (
          <div key={index}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

interface ChoicesProps<T> {
  label: string;
  value: T;
  choices: [value: T, label: string][];
  onChange: (value: T) => void;
  look?: 'tabs' | 'plain';
}

/** A few buttons of which one is pressed. */
export function Choices<T>({ label, value, choices, onChange, look }: ChoicesProps<T>) {
  return (
    <fieldset class={`choices ${look ?? 'boxes'}`} aria-label={label}>
      {choices.map(([choice, text]) => (
        <button
          key={text}
          type="button"
          aria-pressed={choice === value}
          onClick={() => onChange(choice)}
        >
          {text}
        </button>
      ))}
    </fieldset>
  );
}

/** A bar. Without a total it only shows that work goes on. */
export function Progress(props: { label: string; done?: number | null; total?: number | null }) {
  const { label, done, total } = props;
  return total ? (
    <progress key="known" aria-label={label} value={done ?? 0} max={total} />
  ) : (
    <progress key="unknown" aria-label={label} />
  );
}

export function Notice({ tone, children }: Parent & { tone: Exclude<Tone, 'muted'> }) {
  return (
    <div class={`notice notice-${tone}`} role={tone === 'critical' ? 'alert' : undefined}>
      <span class={tone}>
        <Icon name={tone} />
      </span>
      <div>{children}</div>
    </div>
  );
}
