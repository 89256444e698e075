import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { Button, classes } from './basics';

export interface MenuItem {
  label: string;
  run: () => void;
  isDangerous?: boolean;
}

interface MenuProps {
  label: string;
  icon?: string;
  /** Shows only the icon. */
  isBare?: boolean;
  items: (MenuItem | false)[];
}

export function Menu({ label, icon, isBare, items }: MenuProps) {
  const [isOpen, setOpen] = useState(false);
  const box = useRef<HTMLDivElement>(null);
  const list = useRef<HTMLDivElement>(null);
  const entries = () => [...(list.current?.querySelectorAll('button') ?? [])];

  useLayoutEffect(() => {
    if (!isOpen || !list.current) return;
    const { left, bottom } = list.current.getBoundingClientRect();
    const edge = list.current.closest('aside, main')?.getBoundingClientRect().left ?? 0;
    list.current.classList.toggle('rightward', left < edge);
    list.current.classList.toggle('upward', bottom > innerHeight);
    entries()[0]?.focus();
    const closeIfOutside = (event: Event) =>
      box.current?.contains(event.target as Node) || setOpen(false);
    const kinds = ['pointerdown', 'focusin'];
    for (const kind of kinds) document.addEventListener(kind, closeIfOutside);
    return () => {
      for (const kind of kinds) document.removeEventListener(kind, closeIfOutside);
    };
  }, [isOpen]);

  function close(): void {
    box.current?.querySelector('button')?.focus();
    setOpen(false);
  }

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step && event.key !== 'Escape') return;
    event.preventDefault();
    const all = entries();
    if (step) all.at((all.indexOf(event.target as HTMLButtonElement) + step) % all.length)?.focus();
    else close();
  }

  return (
    <div class="menu" ref={box}>
      <Button
        icon={icon}
        aria-label={label}
        title={isBare ? label : undefined}
        aria-haspopup="menu"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        {!isBare && label}
      </Button>
      {isOpen && (
        <div ref={list} role="menu" aria-label={label} onKeyDown={onKeyDown}>
          {items.map(
            (item) =>
              item && (
                <button
                  key={item.label}
                  type="button"
                  role="menuitem"
                  class={classes(item.isDangerous && 'critical')}
                  onClick={() => {
                    close();
                    item.run();
                  }}
                >
                  {item.label}
                </button>
              ),
          )}
        </div>
      )}
    </div>
  );
}
