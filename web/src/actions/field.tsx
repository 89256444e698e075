import type { ComponentChildren } from 'preact';
import { useId, useState } from 'preact/hooks';
import { type ApiError, post } from '../api/client';
import { useLive } from '../api/live';
import type { Import } from '../api/types';
import { Ago, Choices } from '../controls/basics';
import { Input, NameInput, useSettled } from '../controls/filters';
import type { Field } from '../model/form';
import { count, number } from '../model/format';
import { queryText } from '../model/place';
import { useStore } from '../model/store';
import { fullTime, zoneName } from '../model/time';
import { zone } from '../shell/preferences';

export interface FieldProps {
  field: Field;
  text: string;
  onText: (text: string) => void;
  /** The queue that the action is about. */
  queue?: string;
  problem?: ComponentChildren;
}

/** How the broker reads a typed time, on the other clock too. */
function TimeReading({ text }: { text: string }) {
  const shownZone = useStore(zone);
  const query = { text: useSettled(text), zone: zoneName(shownZone) };
  const time = useLive('time', !!query.text && query, 0).data?.time;
  if (!time) return null;
  const other = shownZone === 'utc' ? `${fullTime(time, 'local')} local` : fullTime(time, 'utc');
  return (
    <p class="help">
      {other}, <Ago at={time} />
    </p>
  );
}

/** Uploads the file, which the broker checks and keeps until the import is applied. */
function FileControl({ id, queue, onText }: FieldProps & { id: string }) {
  const [state, setState] = useState<{ read?: Import; error?: string; isBusy?: boolean }>({});

  async function upload(file: File | undefined): Promise<void> {
    onText('');
    setState({ isBusy: !!file });
    if (!file) return;
    try {
      const read = await post<Import>(`imports${queryText({ queue, name: file.name })}`, file);
      setState({ read });
      onText(read.importId);
    } catch (error) {
      setState({ error: (error as ApiError).message });
    }
  }

  const { read, error, isBusy } = state;
  const unlisted = read ? read.errorCount - Math.min(read.errors.length, 5) : 0;
  return (
    <>
      <input
        id={id}
        type="file"
        disabled={isBusy}
        onChange={(event) => upload(event.currentTarget.files?.[0])}
      />
      {isBusy && <p class="help">Reading the file…</p>}
      {error && <p class="help critical">{error}</p>}
      {read && (
        <p class="help">
          {count(read.messages, 'message')}. {read.reading}
        </p>
      )}
      {read?.errors.slice(0, 5).map((bad) => (
        <p key={bad.line} class="help critical">
          Line {number(bad.line)}: {bad.error}
        </p>
      ))}
      {unlisted > 0 && <p class="help critical">And {count(unlisted, 'more line')}.</p>}
    </>
  );
}

function Control(props: FieldProps & { id: string }) {
  const { id, field, text, onText, queue, problem } = props;
  const common = {
    id,
    value: text,
    placeholder: field.placeholder,
    'aria-required': field.required,
    'aria-invalid': !!problem,
    'aria-describedby': `${id}-notes`,
    onInput: (event: Event) => onText((event.currentTarget as HTMLInputElement).value),
  };
  switch (field.kind) {
    case 'choice': {
      const choices = field.choices?.map((each): [string, string] => [each.value, each.label]);
      return <Choices label={field.label} value={text} choices={choices ?? []} onChange={onText} />;
    }
    case 'payload':
    case 'object':
      return <textarea {...common} spellcheck={false} rows={field.kind === 'payload' ? 8 : 3} />;
    case 'queue':
    case 'group':
      return <NameInput {...common} source={field.kind} queue={queue} />;
    case 'file':
      return <FileControl {...props} />;
    case 'integer':
    case 'number':
      return (
        <div class="with-unit">
          <Input {...common} inputMode="decimal" />
          {field.unit && <span class="muted">{field.unit}</span>}
        </div>
      );
    default:
      return <Input {...common} class="mono" />;
  }
}

export function FormField(props: FieldProps) {
  const { field, text, onText, problem } = props;
  const id = useId();
  const presets = field.presets?.map((each): [string, string] => [
    String(each.value ?? ''),
    each.label,
  ]);
  return (
    <div class="field">
      {field.kind === 'boolean' ? (
        <label class="check">
          <input
            type="checkbox"
            checked={text === 'true'}
            onChange={(event) => onText(String(event.currentTarget.checked))}
          />
          {field.label}
        </label>
      ) : (
        <>
          <label for={id}>{field.label}</label>
          <Control {...props} id={id} />
        </>
      )}
      {presets && (
        <Choices label="Usual amounts" value={text} choices={presets} onChange={onText} />
      )}
      <div id={`${id}-notes`}>
        {problem && (
          <div class="help critical" role="alert">
            {problem}
          </div>
        )}
        {field.kind === 'time' && !problem && <TimeReading text={text} />}
        {field.help && <p class="help">{field.help}</p>}
      </div>
    </div>
  );
}
