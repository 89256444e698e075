import type { ComponentChildren } from 'preact';
import { Choices } from '../controls/basics';
import { go, link, useParameters } from '../model/place';
import { Page } from '../shell/page';

interface FrameProps {
  actions?: ComponentChildren;
  panel?: ComponentChildren;
  children: ComponentChildren;
}

/** The title and tabs that browsing, the live tail and traces share. */
export function MessagesFrame({ actions, panel, children }: FrameProps) {
  const { queue, partition, tab = 'browse' } = useParameters();
  return (
    <Page
      crumbs={[['Messages']]}
      aside={queue && <a href={link('/queue', { queue })}>in {queue}</a>}
      actions={actions}
      panel={panel}
    >
      <div class="tab-bar">
        <Choices
          label="Sections"
          look="tabs"
          value={tab}
          choices={[
            ['browse', 'Browse'],
            ['tail', 'Live tail'],
            ['traces', 'Traces'],
          ]}
          onChange={(chosen) => go(link('/messages', { queue, partition, tab: chosen }))}
        />
      </div>
      {children}
    </Page>
  );
}
