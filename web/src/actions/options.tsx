import { useState } from 'preact/hooks';
import { useLive } from '../api/live';
import type { QueueOption } from '../api/types';
import { Pending } from '../controls/states';
import { type Entries, entryText, type Field, readEntry } from '../model/form';
import { setting, words } from '../model/format';
import { type FieldProps, FormField } from './field';

export function bySection(options: QueueOption[]): [string, QueueOption[]][] {
  const sections = [...new Set(options.map((option) => option.section))];
  return sections.map((name) => [name, options.filter((option) => option.section === name)]);
}

function fieldOf(option: QueueOption): Field {
  const choices = option.choices?.map((value) => ({ value, label: words(value) }));
  // Some whole-looking options, such as a multiplier, take fractions. The broker decides.
  const kind = option.kind === 'integer' ? 'number' : option.kind;
  return { ...option, kind, choices, placeholder: setting(option.default) };
}

/** Every option of a queue. Its text is a JSON object of those that were changed. */
export function OptionsField({ text, onText, queue, problem, field }: FieldProps) {
  const catalogue = useLive('queue-options', undefined, 0);
  const stored = useLive('queue', !!queue && { queue }, 0);
  const [proposed] = useState<Record<string, unknown>>(() => JSON.parse(text || '{}'));
  const [typed, setTyped] = useState<Entries>({});
  if (!catalogue.data || (queue && !stored.data))
    return <Pending error={catalogue.error ?? stored.error} />;

  const fields = catalogue.data.items.map(fieldOf);
  const present: Record<string, unknown> = { ...stored.data, ...stored.data?.options };
  const before = (one: Field) => entryText(one, present[one.name] ?? one.default);
  const entry = (one: Field, entries: Entries) =>
    entries[one.name] ?? (one.name in proposed ? entryText(one, proposed[one.name]) : before(one));
  const read = (one: Field, entered: string) =>
    entered ? readEntry(one, entered) : { value: null };

  function change(entries: Entries): void {
    setTyped(entries);
    const changes = fields
      .filter((one) => entry(one, entries) !== before(one))
      .map((one) => ({ name: one.name, ...read(one, entry(one, entries)) }));
    const changed = Object.fromEntries(changes.map(({ name, value }) => [name, value]));
    // Text that is not JSON keeps the form from being sent.
    if (changes.some((each) => each.problem)) onText('?');
    else onText(changes.length > 0 ? JSON.stringify(changed) : '');
  }

  const isFirstOpen = field.required && Object.keys(proposed).length === 0;
  return (
    <div>
      {bySection(catalogue.data.items).map(([section, options], index) => (
        <details
          key={section}
          open={(isFirstOpen && index === 0) || options.some(({ name }) => name in proposed)}
        >
          <summary>{section}</summary>
          {options.map(fieldOf).map((one) => (
            <FormField
              key={one.name}
              field={one}
              text={entry(one, typed)}
              problem={read(one, entry(one, typed)).problem}
              onText={(entered) => change({ ...typed, [one.name]: entered })}
            />
          ))}
        </details>
      ))}
      {text !== '?' && problem && (
        <div class="help critical" role="alert">
          {problem}
        </div>
      )}
    </div>
  );
}
