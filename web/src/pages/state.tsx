import { useParameters } from '../model/place';
import { EntriesView } from './entries';
import { StreamsView } from './streams';
import { TimersView } from './timers';

export function StatePage() {
  const { tab } = useParameters();
  if (tab === 'kv') return <EntriesView />;
  return tab === 'streams' ? <StreamsView /> : <TimersView />;
}
