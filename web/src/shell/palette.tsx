// Ctrl+K: finds a screen, a name or an id, and jumps to it.

import { useEffect, useLayoutEffect, useRef, useState } from 'preact/hooks';
import { keyFrom, useList } from '../api/list';
import type { SearchHit } from '../api/types';
import { Icon } from '../controls/basics';
import { Input, useSettled } from '../controls/filters';
import { go, link } from '../model/place';
import { Store } from '../model/store';
import { screens } from './screens';

const mostHits = 12;

export const isPaletteOpen = new Store(false);
const close = () => isPaletteOpen.set(false);

addEventListener('keydown', (event) => {
  if (event.key !== 'k' || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  isPaletteOpen.set(!isPaletteOpen.value);
});

export const hitIcons: Record<SearchHit['kind'], string> = {
  queue: 'queues',
  group: 'groups',
  partition: 'partition',
  message: 'messages',
  deadLetter: 'dead-letters',
};

export function useSearch(q: string | undefined) {
  return useList('search', !!q && { q }, (hit) => keyFrom(hit.kind, hit.place), 0);
}

interface Entry {
  icon: string;
  title: string;
  detail?: string | null;
  href: string;
}

export function Palette() {
  const dialog = useRef<HTMLDialogElement>(null);
  const [typed, setTyped] = useState('');
  const [chosen, setChosen] = useState(0);
  const text = typed.trim();
  const asked = useSettled(text);
  const { state } = useSearch(asked === text ? text : undefined);

  const entries: Entry[] = [
    ...screens
      .filter((screen) => screen.label.toLowerCase().includes(text.toLowerCase()))
      .map(({ icon, label, page }) => ({ icon, title: label, detail: 'Screen', href: link(page) })),
    ...state.items.slice(0, mostHits).map((hit) => ({
      icon: hitIcons[hit.kind],
      title: hit.title,
      detail: hit.detail,
      href: `#${hit.place}`,
    })),
  ];
  if (text)
    entries.push({ icon: 'search', title: 'All results', href: link('/search', { q: text }) });

  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    return () => element?.close();
  }, []);
  useEffect(() => {
    document.getElementById(`entry-${chosen}`)?.scrollIntoView({ block: 'nearest' });
  }, [chosen]);

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const entry = entries[chosen];
    if (step) {
      setChosen((chosen + step + entries.length) % entries.length);
    } else if (event.key === 'Enter' && entry) {
      close();
      go(entry.href);
    } else {
      return;
    }
    event.preventDefault();
  }

  const isSearching = !state.latest || state.hasMore;
  const outcome = state.items.length === 0 ? 'Nothing has that name or id.' : '';
  return (
    <dialog
      ref={dialog}
      class="palette"
      aria-label="Find"
      onCancel={close}
      onPointerDown={(event) => event.target === dialog.current && close()}
    >
      <header>
        <Icon name="search" />
        <Input
          role="combobox"
          aria-label="Find"
          aria-expanded
          aria-controls="entries"
          aria-activedescendant={`entry-${chosen}`}
          placeholder="A partition, queue, group, transaction id or message id"
          value={typed}
          onInput={(event) => {
            setTyped(event.currentTarget.value);
            setChosen(0);
          }}
          onKeyDown={onKeyDown}
        />
      </header>
      <div id="entries" role="listbox" aria-label="Results">
        {entries.map((entry, index) => (
          <a
            key={entry.href}
            id={`entry-${index}`}
            role="option"
            tabIndex={-1}
            aria-selected={index === chosen}
            href={entry.href}
            onClick={close}
            onPointerMove={() => setChosen(index)}
          >
            <Icon name={entry.icon} />
            <span>
              {entry.title} <span class="muted">{entry.detail}</span>
            </span>
          </a>
        ))}
      </div>
      <p class="muted" role="status">
        {(text && (state.error?.message ?? (isSearching ? 'Searching…' : outcome))) ||
          '↑ ↓ to choose, Enter to open, Esc to close'}
      </p>
    </dialog>
  );
}
