import { useWhyNot } from '../actions/open';
import { type ApiError, post } from '../api/client';
import { me, noteWrite } from '../api/session';
import { Button } from '../controls/basics';
import { useStore } from '../model/store';
import { toast } from './toast';

/** Starts, or stops, the demo shop. It shows only while the broker offers that. */
export function DemoButton({ starts }: { starts: boolean }) {
  const state = useStore(me)?.demo;
  const whyNot = useWhyNot();
  if (state !== (starts ? 'off' : 'running') || whyNot) return null;

  async function flip(): Promise<void> {
    try {
      await post('demo', { on: starts });
    } catch (error) {
      toast((error as ApiError).message);
    }
    noteWrite();
  }

  return (
    <Button look={starts ? 'primary' : 'quiet'} icon={starts ? 'play' : 'pause'} onClick={flip}>
      {starts ? 'Start demo traffic' : 'Stop demo traffic'}
    </Button>
  );
}
