// Turns an action's form, as resources/actions.json describes it, into a request.

import catalogue from '../../../resources/actions.json';
import type { Action, PreviewRequest } from '../api/types';
import { groupNamed, groupTitle } from './format';
import { jsonProblem } from './json';

export interface Field {
  name: string;
  label: string;
  kind: string;
  help?: string;
  unit?: string | null;
  placeholder?: string;
  default?: unknown;
  required?: boolean;
  advanced?: boolean;
  emptyIsNull?: boolean;
  choices?: { value: string; label: string }[];
  presets?: { value: number | null; label: string }[];
  /** Shown only while other fields have one of these values. */
  when?: Record<string, string[] | undefined>;
  /** Shown only if the opening request has (true) or lacks (false) these members. */
  given?: Record<string, boolean | undefined>;
}

export const forms: Record<Action, { title: string; help: string; fields: Field[] }> = catalogue;

/** What each field holds, as text. */
export type Entries = Record<string, string>;

export function entryText(field: Field, value: unknown): string {
  if (value == null) return '';
  if (typeof value === 'string') return field.kind === 'group' ? groupTitle(value) : value;
  return JSON.stringify(value);
}

export function firstEntries(opening: PreviewRequest): Entries {
  const start = (field: Field) => (field.name in opening ? opening[field.name] : field.default);
  return Object.fromEntries(
    forms[opening.action].fields.map((field) => [field.name, entryText(field, start(field))]),
  );
}

function isGiven(field: Field, opening: PreviewRequest): boolean {
  const member = (path: string) =>
    path.split('.').reduce<unknown>((at, name) => (at as Record<string, unknown>)?.[name], opening);
  return Object.entries(field.given ?? {}).every(([path, has]) => (member(path) != null) === has);
}

function isChosen(field: Field, entries: Entries): boolean {
  return Object.entries(field.when ?? {}).every(([name, all]) =>
    all?.includes(entries[name] ?? ''),
  );
}

export function shownFields(opening: PreviewRequest, entries: Entries): Field[] {
  return forms[opening.action].fields.filter(
    (field) => isGiven(field, opening) && isChosen(field, entries),
  );
}

/** The value that a field's text stands for, or why it stands for none. */
export function readEntry(field: Field, text: string): { value?: unknown; problem?: string } {
  switch (field.kind) {
    case 'integer':
    case 'number': {
      // A figure may be pasted as it is shown, with commas between its thousands.
      const plain = text.trim().replace(/,(?=\d{3}(\D|$))/g, '');
      const value = /^-?\d*\.?\d+$/.test(plain) ? Number(plain) : Number.NaN;
      if (field.kind === 'number')
        return Number.isFinite(value) ? { value } : { problem: 'This must be a number.' };
      return Number.isSafeInteger(value) ? { value } : { problem: 'This must be a whole number.' };
    }
    case 'payload':
    case 'object':
    case 'options':
    case 'boolean': {
      const problem = jsonProblem(text);
      if (problem) return { problem: `This is not JSON. ${problem}` };
      return { value: field.kind === 'payload' ? text : JSON.parse(text) };
    }
    default:
      return { value: field.kind === 'group' ? groupNamed(text) : text };
  }
}

export interface Draft {
  /** Missing while a field is wrong, or a required one is empty. */
  request?: PreviewRequest;
  problems: Record<string, string>;
  missing: Field[];
}

export function draftOf(opening: PreviewRequest, entries: Entries): Draft {
  const request = { ...opening };
  const draft: Draft = { problems: {}, missing: [] };
  for (const field of forms[opening.action].fields) {
    if (!isGiven(field, opening)) continue;
    delete request[field.name];
    if (!isChosen(field, entries)) continue;
    const text = entries[field.name] ?? '';
    if (text === '') {
      if (field.required) draft.missing.push(field);
      else if (field.emptyIsNull) request[field.name] = null;
      continue;
    }
    const { value, problem } = readEntry(field, text);
    if (problem) draft.problems[field.name] = problem;
    request[field.name] = value;
  }
  const isWhole = draft.missing.length === 0 && Object.keys(draft.problems).length === 0;
  return isWhole ? { ...draft, request } : draft;
}
