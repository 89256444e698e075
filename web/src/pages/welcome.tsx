import { ActionButton, useWhyNot } from '../actions/open';
import { type ApiError, apiUrl, post } from '../api/client';
import { me, noteWrite } from '../api/session';
import { Button, Icon } from '../controls/basics';
import { Command } from '../controls/payload';
import { curl } from '../model/curl';
import { useStore } from '../model/store';
import { toast } from '../shell/toast';

/** Starts or stops the demo shop, where the broker offers it. */
export function DemoButton() {
  const state = useStore(me)?.demo;
  const whyNot = useWhyNot();
  if (!state || state === 'unavailable' || whyNot) return null;
  const isOff = state === 'off';

  async function flip(): Promise<void> {
    try {
      await post('demo', { on: isOff });
    } catch (error) {
      toast((error as ApiError).message);
    }
    noteWrite();
  }

  return (
    <Button look={isOff ? 'primary' : undefined} icon={isOff ? 'play' : 'pause'} onClick={flip}>
      {isOff ? 'Start demo traffic' : 'Stop demo traffic'}
    </Button>
  );
}

/** What an empty cell shows. */
export function Welcome() {
  const item = { queue: 'shop.orders', partition: 'customer-1', payload: { orderId: 4471 } };
  const hasToken = !!useStore(me)?.authentication;
  return (
    <section class="card welcome">
      <Icon name="logo" />
      <h2>No queues yet</h2>
      <p class="muted">Push a message, and its queue and partition are made for you.</p>
      <Command text={curl(apiUrl('push'), { items: [item] }, hasToken)} />
      <div class="buttons">
        <DemoButton />
        <ActionButton request={{ action: 'push' }} />
        <a class="button" href="#/api">
          Read the API
        </a>
      </div>
    </section>
  );
}
