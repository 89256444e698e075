import { ActionButton } from '../actions/open';
import { apiUrl } from '../api/client';
import { commandHeaders } from '../api/gateway';
import { me } from '../api/session';
import { Icon } from '../controls/basics';
import { Command } from '../controls/payload';
import { curl } from '../model/curl';
import { useStore } from '../model/store';
import { DemoButton } from '../shell/demobutton';

/** What an empty cell shows. */
export function Welcome() {
  const item = { queue: 'shop.orders', partition: 'customer-1', payload: { orderId: 4471 } };
  const hasToken = !!useStore(me)?.authentication;
  return (
    <section class="card welcome">
      <Icon name="logo" />
      <h2>No queues yet</h2>
      <p class="muted">Push a message, and its queue and partition are made for you.</p>
      <Command text={curl(apiUrl('push'), { items: [item] }, hasToken, commandHeaders())} />
      <div class="buttons">
        <DemoButton starts />
        <ActionButton request={{ action: 'push' }} />
        <a class="button" href="#/api">
          Read the API
        </a>
      </div>
    </section>
  );
}
