import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { ApiError } from '../../api/client';
import { standing } from '../../api/gateway';
import { type RowSource, rowsOf } from '../../api/list';
import type { Live } from '../../api/live';
import { noteWrite } from '../../api/session';
import { Choices, Notice, type Parent } from '../../controls/basics';
import { go, link, useParameters } from '../../model/place';
import { useStore } from '../../model/store';
import { Page } from '../../shell/page';

interface FrameProps extends Parent {
  actions?: ComponentChildren;
  panel?: ComponentChildren;
}

/** The title and tabs of the Account screen. All but the usage are for admins. */
export function AccountFrame({ actions, panel, children }: FrameProps) {
  const state = useStore(standing);
  const { tab = 'usage' } = useParameters();
  return (
    <Page crumbs={[['Account']]} aside={state?.slug} actions={actions} panel={panel}>
      {state?.role === 'admin' && (
        <div class="tab-bar">
          <Choices
            label="Sections"
            look="tabs"
            value={tab}
            choices={[
              ['usage', 'Usage'],
              ['keys', 'Keys'],
              ['members', 'Members'],
              ['changes', 'Changes'],
            ]}
            onChange={(chosen) => go(link('/account', { tab: chosen }))}
          />
        </div>
      )}
      {children}
    </Page>
  );
}

/** The gateway's lists come whole. */
export function liveRows<T>({ data, error }: Live<T[]>, keyOf: (item: T) => string): RowSource<T> {
  return data ? rowsOf(data, keyOf) : { state: { items: [], gone: new Set(), error }, keyOf };
}

/** Makes one change at a time, and keeps the notice of why the last one failed. */
export function useChange() {
  const [isBusy, setBusy] = useState(false);
  const [problem, setProblem] = useState('');
  async function run(change: () => Promise<unknown>): Promise<void> {
    if (isBusy) return;
    setBusy(true);
    setProblem('');
    await change().catch((error: ApiError) => setProblem(error.message));
    setBusy(false);
    noteWrite();
  }
  return { run, isBusy, notice: problem && <Notice tone="critical">{problem}</Notice> };
}
