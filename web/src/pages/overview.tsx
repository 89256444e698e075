import { useEffect, useState } from 'preact/hooks';
import { ActionButton, FixButton } from '../actions/open';
import { RunningOperations } from '../actions/receipt';
import { useList } from '../api/list';
import { summary } from '../api/session';
import type { Finding, Summary } from '../api/types';
import { Ago, Button, CardHead, Choices, classes, Icon, Tile, Time } from '../controls/basics';
import { Charts } from '../controls/chart';
import { DeadLetterTile } from '../controls/deadletters';
import { Empty, Pending } from '../controls/states';
import { bytes, count, duration, number, rate, words } from '../model/format';
import { amend, amended, useParameters } from '../model/place';
import { useStore } from '../model/store';
import { ThresholdsPanel } from '../panels/thresholds';
import { Page } from '../shell/page';
import { Welcome } from './welcome';

/** How many findings show until all are asked for. */
const firstFindings = 4;

function FindingRow({ finding, isGone }: { finding: Finding; isGone: boolean }) {
  const { id, severity, since, snoozedUntil } = finding;
  const snooze = { action: 'snooze', findingId: id } as const;
  return (
    <li class={classes('finding', isGone && 'gone')}>
      <span class={severity} role="img" aria-label={words(severity)}>
        <Icon name={severity} />
      </span>
      <div>
        <p>
          <a href={`#${finding.place}`}>{finding.title}</a>{' '}
          <span class="muted since">
            {snoozedUntil ? (
              <>
                snoozed until <Time at={snoozedUntil} />
              </>
            ) : (
              since && (
                <>
                  began <Ago at={since} />
                </>
              )
            )}
          </span>
        </p>
        <p>{finding.cause}</p>
        <p class="muted">{finding.suggestion}</p>
      </div>
      <div class="buttons">
        {finding.fix ? (
          <FixButton fix={finding.fix} />
        ) : (
          <a class="button" href={`#${finding.place}`}>
            Look into it
          </a>
        )}
        {snoozedUntil ? (
          <ActionButton look="quiet" label="Wake" request={{ ...snooze, until: null }} />
        ) : (
          <ActionButton look="quiet" label="Snooze" request={snooze} />
        )}
      </div>
    </li>
  );
}

function Findings() {
  const { snoozed, all } = useParameters();
  const { state, feed } = useList('findings', { snoozed }, (finding) => finding.id);
  const [isHeld, setHeld] = useState(false);
  useEffect(() => {
    feed.isHeld = isHeld || state.items.length > 100;
  });
  const shown = all ? state.items : state.items.slice(0, firstFindings);
  const more = (state.latest?.total ?? state.items.length) - shown.length;
  const tools = (
    <>
      <Choices
        label="Findings to show"
        look="plain"
        value={snoozed}
        choices={[
          [undefined, 'Open'],
          ['true', 'With snoozed'],
        ]}
        onChange={(value) => amend({ snoozed: value })}
      />
      <a class="button quiet" href={amended({ thresholds: true })}>
        Thresholds
      </a>
    </>
  );
  return (
    <section class="card">
      <CardHead title="Findings" tools={tools} />
      {shown.length > 0 ? (
        <ul
          aria-label="Findings"
          onPointerEnter={() => setHeld(true)}
          onPointerLeave={() => setHeld(false)}
          onFocusIn={() => setHeld(true)}
          onFocusOut={(event) => setHeld(event.currentTarget.matches(':hover'))}
        >
          {shown.map((finding) => (
            <FindingRow key={finding.id} finding={finding} isGone={state.gone.has(finding.id)} />
          ))}
        </ul>
      ) : state.latest ? (
        <Empty icon="ok" title="Nothing needs attention">
          Lag, stuck partitions, dead letters and the database are being watched.
        </Empty>
      ) : (
        <Pending error={state.error} />
      )}
      {more > 0 && (!all || state.hasMore) && (
        <footer class="card-foot">
          <Button look="quiet" onClick={() => (all ? feed.loadMore() : amend({ all: true }))}>
            Show {number(more)} more
          </Button>
        </footer>
      )}
    </section>
  );
}

function Figures({ state }: { state?: Summary }) {
  const { rates } = state ?? {};
  return (
    <div class="tiles">
      <Tile
        label="In"
        value={rate(rates?.pushed)}
        note={`${bytes(rates?.bytesIn)} a second`}
        href="#/queues?sort=pushed"
      />
      <Tile
        label="Out"
        value={rate(rates?.consumed)}
        note={count(state?.leases, 'lease')}
        href="#/leases"
      />
      <Tile
        label="Lag"
        value={number(state?.lag)}
        note={state?.lag === 0 ? 'all caught up' : `oldest ${duration(state?.lagSeconds)}`}
        href="#/groups"
      />
      <DeadLetterTile of={state} />
    </div>
  );
}

export function OverviewPage() {
  const state = useStore(summary);
  const isEmpty = state?.queues === 0 && state.database.up;
  const hasFindings = Object.values(state?.findings ?? {}).some(Boolean);
  const holdings = state && [
    count(state.queues, 'queue'),
    count(state.partitions, 'partition'),
    count(state.messages, 'message'),
    bytes(state.bytes),
  ];
  return (
    <Page
      crumbs={[['Overview']]}
      lead={!isEmpty && <span class="muted">{holdings?.join(' · ') ?? 'Loading…'}</span>}
      panel={useParameters().thresholds && <ThresholdsPanel />}
    >
      {(!isEmpty || hasFindings) && <Findings />}
      {isEmpty ? (
        <Welcome />
      ) : (
        <>
          <RunningOperations />
          <Figures state={state} />
          <Charts show={['rates', 'lag', 'deadLetters']} />
        </>
      )}
    </Page>
  );
}
