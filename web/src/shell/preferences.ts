import { Store } from '../model/store';
import type { Zone } from '../model/time';

/** A choice that this browser remembers. The first is the default. */
function remembered<T extends string>(name: string, choices: [T, ...T[]]): Store<T> {
  const key = `laneway.${name}`;
  const saved = localStorage.getItem(key);
  const store = new Store(choices.find((choice) => choice === saved) ?? choices[0]);
  store.subscribe(() => localStorage.setItem(key, store.value));
  return store;
}

export const zone = remembered<Zone>('zone', ['utc', 'local']);
export const theme = remembered('theme', ['system', 'light', 'dark']);

const systemIsDark = matchMedia('(prefers-color-scheme: dark)');
/** The scheme in use, for what is drawn on a canvas and so cannot follow the style sheet. */
export const isDark = new Store(false);

function applyTheme(): void {
  document.documentElement.dataset.theme = theme.value;
  isDark.set(theme.value === 'system' ? systemIsDark.matches : theme.value === 'dark');
}

theme.subscribe(applyTheme);
systemIsDark.addEventListener('change', applyTheme);
applyTheme();
