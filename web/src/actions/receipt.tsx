// An operation: its progress while it runs, and its receipt afterwards.

import { useEffect, useState } from 'preact/hooks';
import { type ApiError, apiUrl, post } from '../api/client';
import { useList } from '../api/list';
import { usePath } from '../api/live';
import { me, noteWrite } from '../api/session';
import type { Effect, Operation, Tone } from '../api/types';
import { Button, Facts, type Parent, Progress, Status, Time } from '../controls/basics';
import { Pending } from '../controls/states';
import { curl } from '../model/curl';
import { number, words } from '../model/format';
import { link } from '../model/place';
import { copy } from '../shell/clipboard';
import { toast } from '../shell/toast';
import { ActionButton, closeAction, useWhyNot } from './open';

const progressMs = 1000;
const tones: Record<Operation['state'], Tone> = {
  running: 'info',
  done: 'ok',
  cancelled: 'muted',
  stopped: 'warning',
  failed: 'critical',
};

export function Effects({ effects }: { effects: Effect[] }) {
  return (
    <Facts items={effects.map((each) => [each.label, <b>{each.text ?? number(each.value)}</b>])} />
  );
}

export function OperationStatus({ operation }: { operation: Operation }) {
  const { state, undoneBy } = operation;
  return undoneBy ? (
    <Status label="Undone" tone="muted" />
  ) : (
    <Status label={words(state)} tone={tones[state]} />
  );
}

export function progressText({ done, total }: Operation): string {
  return total == null ? number(done) : `${number(done)} of ${number(total)}`;
}

function CancelButton({ operation, children }: Parent & { operation: Operation }) {
  const whyNot = useWhyNot();
  if (!operation.cancellable) return null;

  async function cancel(): Promise<void> {
    try {
      await post(`operations/${operation.id}/cancel`);
    } catch (error) {
      toast((error as ApiError).message);
    }
    noteWrite();
  }

  return (
    <Button icon={whyNot && 'lock'} title={whyNot} onClick={whyNot ? () => toast(whyNot) : cancel}>
      {children}{' '}
    </Button>
  );
}

/** `first` is what is shown until the broker is asked. */
export function Receipt({ id, first, children }: Parent & { id: string; first?: Operation }) {
  const [isRunning, setRunning] = useState(first?.state === 'running');
  const path = `ops/operations/${encodeURIComponent(id)}`;
  const live = usePath<Operation>(path, isRunning ? progressMs : 0);
  const operation = live.data ?? first;
  useEffect(() => {
    if (isRunning && operation?.state !== 'running') noteWrite();
    setRunning(operation?.state === 'running');
  }, [operation?.state]);
  if (!operation) return <Pending error={live.error} />;

  const cancelling = curl(apiUrl(`${path}/cancel`), {}, !!me.value?.authentication);
  return (
    <>
      <section aria-live="polite">
        <OperationStatus operation={operation} />
        <p>{operation.summary}</p>
        {operation.detail && <p class={tones[operation.state]}>{operation.detail}</p>}
      </section>
      {(operation.state !== 'done' || operation.effects.length > 0) && (
        <section>
          {operation.state !== 'done' && (
            <>
              <Progress label="Progress" done={operation.done} total={operation.total} />
              <p class="muted">
                {progressText(operation)}
                {isRunning && '. It goes on if you close the console.'}
              </p>
            </>
          )}
          <Effects effects={operation.effects} />
        </section>
      )}
      <section>
        <Facts
          items={[
            ['By', operation.actor],
            ['Reason', operation.reason],
            ['Started', <Time at={operation.createdAt} />],
            ['Finished', operation.finishedAt && <Time at={operation.finishedAt} />],
          ]}
        />
        <div class="buttons">
          <CancelButton operation={operation}>Cancel the rest</CancelButton>
          {operation.undoable && !operation.undoneBy && (
            <ActionButton icon="undo" request={{ action: 'undo', operationId: id }} />
          )}
          {!isRunning && children}
          {operation.place && (
            <a class="button" href={`#${operation.place}`} onClick={closeAction}>
              Show
            </a>
          )}
          {operation.undoneBy && (
            <a
              class="button quiet"
              href={link('/activity', { operation: operation.undoneBy })}
              onClick={closeAction}
            >
              See the undo
            </a>
          )}
          {operation.cancellable && (
            <Button look="quiet" onClick={() => copy(cancelling, 'Command')}>
              Copy as curl
            </Button>
          )}
        </div>
      </section>
    </>
  );
}

/** A bar for each operation that runs, of these actions or of all. */
export function RunningOperations({ actions }: { actions?: string[] }) {
  const running = useList('operations', { state: 'running' }, (each) => each.id).state.items;
  return (
    <>
      {running
        .filter((operation) => !actions || actions.includes(operation.action))
        .map((operation) => (
          <section key={operation.id} class="card running" aria-label={operation.title}>
            <p>
              <a href={link('/activity', { operation: operation.id })}>{operation.title}</a>{' '}
              <span class="muted">· {operation.summary}</span>
            </p>
            <span>{progressText(operation)}</span>
            <CancelButton operation={operation}>Cancel</CancelButton>
            <Progress label="Progress" done={operation.done} total={operation.total} />
          </section>
        ))}
    </>
  );
}
