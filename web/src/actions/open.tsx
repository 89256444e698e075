// Opens an action's panel. Nothing is written until the panel's own button is pressed.

import { me } from '../api/session';
import type { Fix, PreviewRequest } from '../api/types';
import { Button, type Look } from '../controls/basics';
import type { MenuItem } from '../controls/menu';
import { forms } from '../model/form';
import { go, place } from '../model/place';
import { Store, useStore } from '../model/store';

export interface Opening {
  /** Tells one opening of the panel from the next. */
  serial: number;
  request: PreviewRequest;
  /** Where to go once it is applied, for an action that removes what is on the screen. */
  afterwards?: string;
}

export const opening = new Store<Opening | undefined>(undefined);
let serial = 0;

export function openAction(request: PreviewRequest, afterwards?: string): void {
  opening.set({ serial: ++serial, request, afterwards });
}

export function closeAction(): void {
  opening.set(undefined);
}

let lastPage = place.value.page;
place.subscribe(() => {
  if (place.value.page !== lastPage) closeAction();
  lastPage = place.value.page;
});

/** Leaves the page of something that was just removed, and keeps the receipt open. */
export function moveOn(applied: Opening): void {
  if (!applied.afterwards || opening.value !== applied) return;
  go(applied.afterwards, true);
  opening.set(applied);
}

interface ActionButtonProps {
  request: PreviewRequest;
  /** The action's title, unless given. */
  label?: string;
  look?: Look;
  icon?: string;
  afterwards?: string;
  disabled?: boolean;
}

/** For a role that may not write it shows a lock, and its panel only previews. */
export function ActionButton({ request, label, afterwards, ...rest }: ActionButtonProps) {
  const whyNot = useWhyNot();
  const locked = whyNot && { icon: 'lock', look: undefined, title: whyNot };
  return (
    <Button {...rest} {...locked} onClick={() => openAction(request, afterwards)}>
      {label ?? `${forms[request.action].title}…`}
    </Button>
  );
}

export function FixButton({ fix, look }: { fix: Fix | null; look?: Look }) {
  return fix && <ActionButton request={fix.request} label={`${fix.label}…`} look={look} />;
}

export function actionItem(request: PreviewRequest, label: string, afterwards?: string): MenuItem {
  const isDangerous = /^(purge|delete)/.test(request.action);
  return { label, isDangerous, run: () => openAction(request, afterwards) };
}

/** Why this caller may not write, if it may not. */
export function useWhyNot(): string | undefined {
  const caller = useStore(me);
  if (!caller || caller.canWrite) return undefined;
  return caller.whyNot ?? 'Your role may only read.';
}
