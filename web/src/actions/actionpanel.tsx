// The one way the console writes: a form, the broker's preview, a confirmation and a receipt.

import { useEffect, useRef, useState } from 'preact/hooks';
import { type ApiError, apiUrl, post } from '../api/client';
import { commandHeaders } from '../api/gateway';
import { me, noteWrite } from '../api/session';
import type { Operation, Preview, PreviewRequest } from '../api/types';
import { Button, classes, Notice } from '../controls/basics';
import { Input, Readings, useSettled } from '../controls/filters';
import { Command } from '../controls/payload';
import { Loading } from '../controls/states';
import { curl } from '../model/curl';
import { draftOf, type Field, firstEntries, forms, shownFields } from '../model/form';
import { groupTitle } from '../model/format';
import { useStore } from '../model/store';
import { zoneName } from '../model/time';
import { copy } from '../shell/clipboard';
import { Sheet } from '../shell/panel';
import { zone } from '../shell/preferences';
import { FormField } from './field';
import { ActionButton, closeAction, FixButton, moveOn, type Opening, useWhyNot } from './open';
import { OptionsField } from './options';
import { Effects, Receipt } from './receipt';

const prompts: Record<string, string> = { options: 'Change an option', file: 'Choose a file' };

interface Previewed {
  /** Which request, and which try of it, this answers. */
  identity?: string;
  preview?: Preview;
  error?: ApiError;
}

/** Previews the request once typing has stopped. The last answer stays until the next comes. */
function usePreview(request: PreviewRequest | undefined) {
  const [tries, setTries] = useState(0);
  const [state, setState] = useState<Previewed>({});
  const wanted = request && JSON.stringify([request, tries]);
  const identity = useSettled(wanted);
  useEffect(() => {
    if (!identity) return;
    const flight = new AbortController();
    post<Preview>('previews', JSON.parse(identity)[0], flight.signal).then(
      (preview) => setState({ identity, preview }),
      (error) => flight.signal.aborted || setState({ identity, error }),
    );
    return () => flight.abort();
  }, [identity]);
  const isCurrent = !!wanted && state.identity === wanted;
  return {
    preview: wanted ? state.preview : undefined,
    error: isCurrent ? state.error : undefined,
    isCurrent,
    again: () => setTries(tries + 1),
  };
}

function commands(request: PreviewRequest, confirm?: string | null, reason?: string): string {
  const hasToken = !!me.value?.authentication;
  const applying = { previewId: 'ID', confirm: confirm ?? undefined, reason: reason || undefined };
  return [
    curl(apiUrl('ops/previews'), request, hasToken, commandHeaders()),
    '# Then, with the id of that preview:',
    curl(apiUrl('ops/operations'), applying, hasToken, commandHeaders()),
  ].join('\n');
}

function Outlook({ preview, isCurrent }: { preview: Preview; isCurrent: boolean }) {
  return (
    <div class={classes('stack', !isCurrent && 'outdated')} aria-busy={!isCurrent}>
      <p>{preview.summary}</p>
      {preview.warnings.map((warning) => (
        <Notice key={warning.text} tone="warning">
          <p>{warning.text}</p>
          <FixButton fix={warning.fix} />
        </Notice>
      ))}
      <Effects effects={preview.effects} />
      {preview.note && <p class="muted">{preview.note}</p>}
    </div>
  );
}

export function ActionPanel({ opening }: { opening: Opening }) {
  const form = forms[opening.request.action];
  const [entries, setEntries] = useState(() => firstEntries(opening.request));
  const [reason, setReason] = useState('');
  const [typedName, setTypedName] = useState('');
  const [isApplying, setApplying] = useState(false);
  const [refused, setRefused] = useState<ApiError>();
  const [operation, setOperation] = useState<Operation>();
  const [showsCurl, setShowsCurl] = useState(false);
  const whyNot = useWhyNot();
  // The controls can cover the counts and warnings, which must be seen before a name is typed.
  const formBox = useRef<HTMLFormElement>(null);
  const showOutlook = ({ target }: Event) => {
    if (target instanceof HTMLInputElement)
      formBox.current?.closest('aside')?.scrollTo(0, formBox.current.scrollHeight);
  };

  const fields = shownFields(opening.request, entries);
  const draft = draftOf(opening.request, entries);
  const typedZone = zoneName(useStore(zone));
  const hasTime = fields.some((field) => field.kind === 'time');
  const request = draft.request && { ...draft.request, ...(hasTime && { zone: typedZone }) };
  const { preview, error, isCurrent, again } = usePreview(operation ? undefined : request);
  const isConfirmed = !preview?.confirm || typedName === preview.confirm;
  const mayApply = preview && isCurrent && isConfirmed && !isApplying && !whyNot;

  async function apply(event: Event): Promise<void> {
    event.preventDefault();
    if (!mayApply) return;
    setApplying(true);
    setRefused(undefined);
    try {
      const confirm = preview.confirm ? typedName : undefined;
      const body = { previewId: preview.id, confirm, reason: reason.trim() || undefined };
      setOperation(await post<Operation>('operations', body));
      moveOn(opening);
      // The views that the move takes away are gone by then, and so ask for nothing.
      setTimeout(noteWrite);
    } catch (thrown) {
      setRefused(thrown as ApiError);
      if ((thrown as ApiError).status === 409) again();
    }
    setApplying(false);
  }

  if (operation) {
    const { sample, ...rest }: PreviewRequest = request ?? opening.request;
    return (
      <Sheet key="receipt" title={operation.title} onClose={closeAction} isAction>
        <Receipt id={operation.id} first={operation}>
          {!!sample && <ActionButton look="primary" request={rest} label="Redrive the rest…" />}
        </Receipt>
      </Sheet>
    );
  }

  const faulty = fields.find((field) => field.name === error?.problem.field?.split('.')[0]);
  const draw = (field: Field) => {
    const Drawn = field.kind === 'options' ? OptionsField : FormField;
    const onText = (text: string) => setEntries((last) => ({ ...last, [field.name]: text }));
    const refusal = field === faulty && (
      <>
        {error?.message}
        <Readings error={error} onPick={onText} />
      </>
    );
    return (
      <Drawn
        key={field.name}
        field={field}
        text={entries[field.name] ?? ''}
        onText={onText}
        queue={opening.request.queue}
        problem={draft.problems[field.name] ?? refusal}
      />
    );
  };
  const advanced = fields.filter((field) => field.advanced);
  const needed = draft.missing.map((field) => prompts[field.kind] ?? `Fill in “${field.label}”`);
  const script = request && commands(request, preview?.confirm, reason.trim());
  const { queue, group, partition } = opening.request;

  return (
    <Sheet
      key="form"
      title={
        preview?.title ?? [form.title, partition ?? (group ? groupTitle(group) : queue)].join(' ')
      }
      onClose={closeAction}
      isAction
    >
      <form ref={formBox} onSubmit={apply}>
        <section>
          <p class="muted">{form.help}</p>
          {fields.filter((field) => !field.advanced).map(draw)}
          {advanced.length > 0 && (
            <details>
              <summary>More options</summary>
              {advanced.map(draw)}
            </details>
          )}
        </section>
        <section aria-live="polite">
          <h3>What will happen</h3>
          {error && !faulty ? (
            <Notice tone="critical">
              <p>{error.message}</p>
              {error.isPassing && <Button onClick={again}>Try again</Button>}
            </Notice>
          ) : preview ? (
            <Outlook preview={preview} isCurrent={isCurrent} />
          ) : request && !faulty ? (
            <Loading />
          ) : (
            <p class="muted">{needed[0] ?? 'Correct the marked field'} to see it.</p>
          )}
        </section>
        <section class="controls" onFocusIn={showOutlook}>
          {whyNot ? (
            <Notice tone="info">{whyNot}</Notice>
          ) : (
            <Input
              aria-label="Reason"
              placeholder="Reason (kept in Activity)"
              value={reason}
              onInput={(event) => setReason(event.currentTarget.value)}
            />
          )}
          {preview?.confirm && !whyNot && (
            <div class="field">
              <label for="confirm">
                Type <code>{preview.confirm}</code> to confirm
              </label>
              <Input
                id="confirm"
                class="mono"
                value={typedName}
                onInput={(event) => setTypedName(event.currentTarget.value)}
              />
            </div>
          )}
          {refused && (
            <Notice tone="critical">
              <p>{refused.message}</p>
              {refused.status === 409 && <p>Nothing was done. Read the new preview above.</p>}
              {refused.isPassing && <p>It is safe to try again: a repeat acts once.</p>}
            </Notice>
          )}
          <div class="buttons">
            <Button
              type="submit"
              look={preview?.destructive ? 'danger' : 'primary'}
              disabled={!mayApply}
            >
              {isApplying ? 'Working…' : (preview?.verb ?? form.title)}
            </Button>
            <Button onClick={closeAction}>Cancel</Button>
            <Button
              look="quiet"
              disabled={!script}
              onClick={() => {
                setShowsCurl(true);
                if (script) void copy(script, 'Command');
              }}
            >
              Copy as curl
            </Button>
          </div>
        </section>
        {showsCurl && script && (
          <section>
            <Command text={script} />
          </section>
        )}
      </form>
    </Sheet>
  );
}
