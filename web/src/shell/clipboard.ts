import { toast } from './toast';

/** Over plain HTTP a page has no navigator.clipboard, but may still fill a copy event. */
function copyByEvent(text: string): boolean {
  const fill = (event: ClipboardEvent) => {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
  };
  // Safari fires the event only while something is selected.
  const bait = document.body.appendChild(document.createElement('span'));
  bait.className = 'unseen';
  bait.textContent = '.';
  getSelection()?.selectAllChildren(bait);
  document.addEventListener('copy', fill, { once: true });
  const isCopied = document.execCommand('copy');
  document.removeEventListener('copy', fill);
  bait.remove();
  return isCopied;
}

export async function copy(text: string, what: string): Promise<void> {
  let isCopied = true;
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    isCopied = copyByEvent(text);
  }
  toast(isCopied ? `${what} copied` : 'The browser does not allow copying here');
}
