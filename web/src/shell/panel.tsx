// The column on the right, which holds a selection's details or an action.

import type { ComponentChildren } from 'preact';
import { useEffect, useId, useLayoutEffect, useRef } from 'preact/hooks';
import { closeAction, opening } from '../actions/open';
import { IconButton, type Parent } from '../controls/basics';
import { amend, cleared } from '../model/place';
import { useStore } from '../model/store';

interface SheetProps extends Parent {
  title: ComponentChildren;
  onClose: () => void;
  /** An action takes the focus, and hides the details that it was opened from. */
  isAction?: boolean;
}

export function Sheet({ title, onClose, isAction, children }: SheetProps) {
  const id = useId();
  const box = useRef<HTMLElement>(null);
  const isCovered = !!useStore(opening) && !isAction;

  useEffect(() => {
    if (isCovered) return;
    const onKeyDown = (event: KeyboardEvent) => {
      const isTaken = event.defaultPrevented || document.querySelector('dialog[open]');
      if (event.key === 'Escape' && !isTaken) onClose();
    };
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, [isCovered, onClose]);

  useLayoutEffect(() => {
    const isOnTop = box.current && getComputedStyle(box.current).position === 'fixed';
    if (!isAction && !isOnTop) return;
    const opener = document.activeElement as HTMLElement | null;
    const fields = box.current?.querySelectorAll<HTMLInputElement>('[aria-required="true"]') ?? [];
    ([...fields].find((field) => !field.value) ?? box.current)?.focus();
    return () => {
      requestAnimationFrame(() => document.activeElement === document.body && opener?.focus());
    };
  }, []);

  return (
    <aside ref={box} class="panel" aria-labelledby={id} tabIndex={-1} hidden={isCovered}>
      <header>
        <h2 id={id}>{title}</h2>
        <IconButton icon="close" label="Close" onClick={onClose} />
      </header>
      {children}
    </aside>
  );
}

interface PanelProps extends Parent {
  title: ComponentChildren;
  /** The parameters of the place that select it. */
  clears: string[];
}

/** The details of what the place selects. Give it a key for each selection. */
export function Panel({ title, clears, children }: PanelProps) {
  useLayoutEffect(closeAction, []);
  return (
    <Sheet title={title} onClose={() => amend(cleared(clears))}>
      {children}
    </Sheet>
  );
}
