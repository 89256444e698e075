import { Store, useStore } from '../model/store';

const shownMs = 3000;
const message = new Store('');
let timer: ReturnType<typeof setTimeout> | undefined;

/** Says something in passing, to screen readers too. */
export function toast(text: string): void {
  message.set(text);
  clearTimeout(timer);
  timer = setTimeout(() => message.set(''), shownMs + text.length * 40);
}

export function Toast() {
  const text = useStore(message);
  return (
    <div class="toast" role="status">
      {text && <span>{text}</span>}
    </div>
  );
}
