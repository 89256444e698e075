import type { ComponentChildren } from 'preact';
import { Choices, type Parent } from '../controls/basics';
import { go, link, useParameters } from '../model/place';
import { Page } from '../shell/page';

interface FrameProps extends Parent {
  actions?: ComponentChildren;
  panel?: ComponentChildren;
}

/** The title and tabs that timers, key/value entries and streams share. */
export function StateFrame({ actions, panel, children }: FrameProps) {
  return (
    <Page crumbs={[['Timers and state']]} actions={actions} panel={panel}>
      <div class="tab-bar">
        <Choices
          label="Sections"
          look="tabs"
          value={useParameters().tab ?? 'timers'}
          choices={[
            ['timers', 'Timers'],
            ['kv', 'Key/value'],
            ['streams', 'Streams'],
          ]}
          onChange={(tab) => go(link('/state', { tab }))}
        />
      </div>
      {children}
    </Page>
  );
}
