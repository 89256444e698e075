import './styles/index.css';
import { type FunctionComponent, render } from 'preact';
import { useEffect, useErrorBoundary } from 'preact/hooks';
import { ActionPanel } from './actions/actionpanel';
import { opening } from './actions/open';
import { isAtGateway } from './api/gateway';
import { useLive } from './api/live';
import { slowMs } from './api/poll';
import { me, refusal, summary } from './api/session';
import { Button } from './controls/basics';
import { Empty } from './controls/states';
import { place } from './model/place';
import { useStore } from './model/store';
import { AccountPage } from './pages/account';
import { ActivityPage } from './pages/activity';
import { CellPage } from './pages/cell';
import { DeadLettersPage } from './pages/deadletters';
import { GroupPage } from './pages/group';
import { GroupsPage } from './pages/groups';
import { LeasesPage } from './pages/leases';
import { MessagesPage } from './pages/messages';
import { OverviewPage } from './pages/overview';
import { PartitionPage } from './pages/partition';
import { QueuePage } from './pages/queue';
import { QueuesPage } from './pages/queues';
import { ReferencePage } from './pages/reference';
import { SearchPage } from './pages/search';
import { StatePage } from './pages/state';
import { AtGateway } from './shell/gateway';
import { Page } from './shell/page';
import { isPaletteOpen, Palette } from './shell/palette';
import { Sidebar } from './shell/sidebar';
import { SignIn } from './shell/signin';
import { Toast } from './shell/toast';

const pages = new Map<string, FunctionComponent>([
  ['/overview', OverviewPage],
  ['/queues', QueuesPage],
  ['/queue', QueuePage],
  ['/partition', PartitionPage],
  ['/groups', GroupsPage],
  ['/group', GroupPage],
  ['/leases', LeasesPage],
  ['/dead-letters', DeadLettersPage],
  ['/messages', MessagesPage],
  ['/state', StatePage],
  ['/activity', ActivityPage],
  ['/cell', CellPage],
  ['/search', SearchPage],
  ['/api', ReferencePage],
]);
if (isAtGateway) pages.set('/account', AccountPage);

function NoSuchPage() {
  return (
    <Page crumbs={[['Not found']]}>
      <Empty icon="search" title="The web console has no such screen">
        <a href="#/overview">Go to Overview</a>
      </Empty>
    </Page>
  );
}

/** One page. A fault in drawing it leaves the rest of the console working. */
function Screen({ page }: { page: string }) {
  const [fault, retry] = useErrorBoundary((error) => console.error(error));
  const Drawn = pages.get(page) ?? NoSuchPage;
  if (!fault) return <Drawn />;
  return (
    <Page crumbs={[['Error']]}>
      <Empty icon="warning" title="This screen could not be drawn">
        <p>{String(fault)}</p>
        <Button onClick={retry}>Try again</Button>
      </Empty>
    </Page>
  );
}

/** Keeps the caller and the cell's summary current for every screen. */
function Session() {
  const caller = useLive('me', undefined, slowMs);
  const state = useLive('summary').data;
  useEffect(() => caller.data && me.set(caller.data), [caller.data]);
  useEffect(() => state && summary.set(state), [state]);
  return null;
}

function Console() {
  const { page } = useStore(place);
  const action = useStore(opening);
  return (
    <>
      <Session />
      <button
        type="button"
        class="button skip"
        onClick={() => document.getElementById('content')?.focus()}
      >
        Skip to the content
      </button>
      <Sidebar />
      <Screen key={page} page={page} />
      {action && <ActionPanel key={action.serial} opening={action} />}
      {useStore(isPaletteOpen) && <Palette />}
      <Toast />
    </>
  );
}

function App() {
  const why = useStore(refusal);
  if (isAtGateway) {
    return (
      <AtGateway>
        <Console />
      </AtGateway>
    );
  }
  return why ? <SignIn why={why} /> : <Console />;
}

render(<App />, document.getElementById('console') as HTMLElement);
