import { ActionButton } from '../actions/open';
import { useLive } from '../api/live';
import type { DeadLetter, DeadLetterRow } from '../api/types';
import { Facts, Name, Time } from '../controls/basics';
import { OnRequest, Payload } from '../controls/payload';
import { Loaded } from '../controls/states';
import { Strip } from '../controls/strip';
import { count, groupTitle, number } from '../model/format';
import { amended, link } from '../model/place';
import { Panel } from '../shell/panel';
import { envelopeFacts, OffsetTitle } from './message';

function Actions({ letter }: { letter: DeadLetter }) {
  const { payload } = letter;
  const filter = { ids: [letter.id] };
  const afterwards = amended({ id: undefined });
  return (
    <div class="buttons">
      {letter.discardedAt ? (
        <ActionButton look="primary" request={{ action: 'restore', filter }} {...{ afterwards }} />
      ) : (
        <>
          <ActionButton
            look="primary"
            request={{ action: 'redrive', filter }}
            {...{ afterwards }}
          />
          <ActionButton
            label="Edit and redrive…"
            request={{ action: 'redrive', filter, payload }}
            afterwards={afterwards}
          />
          <ActionButton request={{ action: 'discard', filter }} afterwards={afterwards} />
        </>
      )}
    </div>
  );
}

function Details({ letter }: { letter: DeadLetter }) {
  const { queue, group, partition, offset, laterProcessed } = letter;
  return (
    <>
      <section>
        <p class="critical error-text">{letter.error ?? 'The consumer gave no error.'}</p>
        {letter.unreadable && <p class="critical">It cannot be shown: {letter.unreadable}.</p>}
        {letter.strip && <Strip strip={letter.strip} mark={offset} />}
        {laterProcessed > 0 && (
          <p class="warning">
            {count(laterProcessed, 'later message')} in this partition{' '}
            {laterProcessed === 1 ? 'was' : 'were'} already processed.
          </p>
        )}
      </section>
      <section>
        <Facts
          items={[
            ['Queue', <a href={link('/queue', { queue })}>{queue}</a>],
            ['Partition', <a href={link('/partition', { queue, partition })}>{partition}</a>],
            ['Group', <a href={link('/group', { queue, group })}>{groupTitle(group)}</a>],
            ['Pushed', <Time at={letter.createdAt} precise />],
            ['Failed', <Time at={letter.failedAt} precise />],
            ['Discarded', letter.discardedAt && <Time at={letter.discardedAt} />],
            ['Tries', number(letter.deliveries)],
            ['Redriven', letter.redrives > 0 && count(letter.redrives, 'time')],
            ['Last worker', letter.worker],
            ['Transaction id', <Name>{letter.transactionId}</Name>],
            ...envelopeFacts(letter.envelope),
          ]}
        />
      </section>
      <Payload text={letter.payload} />
      <section class="controls">
        <Actions letter={letter} />
      </section>
    </>
  );
}

/** `row` is the list's row of it, if that is loaded. */
export function DeadLetterPanel({ id, row }: { id: string; row?: DeadLetterRow }) {
  return (
    <Panel key={id} title={row ? <OffsetTitle {...row} /> : 'Dead letter'} clears={['id']}>
      <OnRequest row={row}>
        <Fetched id={id} />
      </OnRequest>
    </Panel>
  );
}

function Fetched({ id }: { id: string }) {
  const live = useLive('dead-letter', { id }, 0);
  return <Loaded live={live}>{(letter) => <Details letter={letter} />}</Loaded>;
}
