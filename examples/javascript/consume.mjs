// Prints a queue's messages until it is interrupted. It needs Node 18 and no packages.
// Usage: [LANEWAY_TOKEN=…] node consume.mjs URL QUEUE GROUP

import { setTimeout as sleep } from 'node:timers/promises';

const [url, queue, group] = process.argv.slice(2);
if (!group) {
  console.error('usage: node consume.mjs URL QUEUE GROUP');
  process.exit(2);
}
const token = process.env.LANEWAY_TOKEN;

async function call(path, body) {
  const reply = await fetch(`${url}/api/v1/${path}`, {
    method: body ? 'POST' : 'GET',
    headers: token ? { Authorization: `Bearer ${token}` } : {},
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(30_000),
  });
  if (!reply.ok) throw new Error(`${reply.status} ${await reply.text()}`);
  // This rounds integers beyond 2^53, so send those as strings.
  return reply.status === 204 ? {} : reply.json();
}

async function handle(message) {
  if (message.data?.order === undefined) throw new Error('not an order');
  console.log(`${message.partition}: order ${message.data.order}`);
}

async function consumeBatch() {
  const terms = new URLSearchParams({
    consumerGroup: group,
    subscriptionMode: 'all',
    batch: 20,
    wait: true,
    timeout: 1000,
  });
  const { messages } = await call(`pop/queue/${encodeURIComponent(queue)}?${terms}`);
  if (!messages) return;

  const acknowledgments = [];
  for (const message of messages) {
    const { transactionId, partitionId, leaseId } = message;
    const address = { transactionId, partitionId, leaseId };
    try {
      await handle(message);
      acknowledgments.push({ ...address, status: 'completed' });
    } catch (error) {
      acknowledgments.push({ ...address, status: 'failed', error: error.message });
      break; // The rest come again, after this one.
    }
  }
  // A refused ack is still a 200.
  const results = await call('ack/batch', { consumerGroup: group, acknowledgments });
  const refused = results.find((result) => !result.success);
  if (refused) throw new Error(refused.error);
}

let running = true;
for (const signal of ['SIGINT', 'SIGTERM']) {
  process.once(signal, () => {
    running = false;
  });
}
while (running) {
  try {
    await consumeBatch();
  } catch (error) {
    console.error(error.cause?.message ?? error.message);
    await sleep(1000);
  }
}
