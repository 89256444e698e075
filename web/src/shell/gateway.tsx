// The parts of the shell that only a gateway has.

import { useEffect, useLayoutEffect } from 'preact/hooks';
import { type ApiError, request } from '../api/client';
import {
  authPath,
  cluster,
  clusterLink,
  consolePath,
  type Standing,
  signInAtGateway,
  standing,
  type User,
  user,
} from '../api/gateway';
import { usePath } from '../api/live';
import { slowMs } from '../api/poll';
import { Button, Icon, Notice, type Parent } from '../controls/basics';
import { Menu } from '../controls/menu';
import { Pending } from '../controls/states';
import { bytes, count, number } from '../model/format';
import { useStore } from '../model/store';
import { Toast, toast } from './toast';

export function SignOutOfGateway() {
  async function signOut(): Promise<void> {
    try {
      await request('POST', authPath('logout'));
      signInAtGateway();
    } catch (error) {
      toast(`You are still signed in. ${(error as ApiError).message}`);
    }
  }
  return (
    <Button look="quiet" icon="lock" onClick={signOut}>
      Sign out
    </Button>
  );
}

function NoCluster({ email, clusters, asked }: User & { asked: string | null }) {
  return (
    <main class="sign-in">
      <section class="card">
        <Icon name="logo" />
        <h1>{clusters.length > 0 ? 'Choose a cluster' : 'No cluster yet'}</h1>
        <p class="muted">
          {email} has no role on {asked ? `the cluster ${asked}` : 'any cluster'}. One of its admins
          can give one, under Account.
        </p>
        {clusters.map(({ slug }) => (
          <a key={slug} class="button" href={clusterLink(slug)}>
            {slug}
          </a>
        ))}
        <SignOutOfGateway />
      </section>
      <Toast />
    </main>
  );
}

function KeepStanding() {
  const { data } = usePath<Standing>(consolePath('overview'), slowMs);
  useEffect(() => data && standing.set(data), [data]);
  return null;
}

/** Draws its children once the user and the cluster are known. */
export function AtGateway({ children }: Parent) {
  const { data, error } = usePath<User>(authPath('me'), 0);
  const chosen = useStore(cluster);
  const asked = new URLSearchParams(location.search).get('cluster');
  const wanted = asked ?? data?.cluster ?? data?.clusters[0]?.slug;
  const found = data?.clusters.find(({ slug }) => slug === wanted)?.slug;
  useLayoutEffect(() => {
    if (!found || chosen) return;
    user.set(data);
    history.replaceState(null, '', clusterLink(found) + location.hash);
    cluster.set(found);
  }, [data]);

  if (data && !found) return <NoCluster {...data} asked={asked} />;
  if (!chosen) {
    return (
      <main class="sign-in">
        <Pending error={error?.status === 401 ? undefined : error} />
      </main>
    );
  }
  return (
    <>
      <KeepStanding />
      {children}
    </>
  );
}

export function ClusterCard() {
  const { email, clusters = [] } = useStore(user) ?? {};
  const current = clusters.find(({ slug }) => slug === cluster.value);
  return (
    <div class="cluster-row">
      <a
        class="cell-card"
        href="#/account"
        title={`${email}, ${current?.role} of ${current?.slug}`}
      >
        <Icon name="logo" />
        <b>{current?.slug}</b>
        <span class="muted">{email}</span>
      </a>
      {clusters.length > 1 && (
        <Menu
          label="Switch cluster"
          icon="chevron-down"
          isBare
          items={clusters.map(
            ({ slug, role }) =>
              slug !== current?.slug && {
                label: `${slug} · ${role}`,
                run: () => location.assign(clusterLink(slug)),
              },
          )}
        />
      )}
    </div>
  );
}

function whyBlocked({ status, push_block, storage, usage, plan }: Standing): string | false {
  if (status === 'push_blocked') return 'An operator of the gateway has blocked them.';
  if (push_block === 'storage') {
    const cap = storage.max_retained_bytes;
    return `The cluster stores ${bytes(storage.retained_bytes)}, and its plan allows ${bytes(cap)}. They resume at ${bytes(cap && cap * 0.9)}, so purge a queue or shorten its retention.`;
  }
  return (
    push_block === 'monthly_quota' &&
    `The cluster has used ${count(usage.msgs, 'message')} this month, and its plan allows ${number(plan.monthly_msgs_quota)}. They resume next month, or with a larger plan.`
  );
}

/** Says on every screen what the gateway refuses for this cluster, and why. */
export function BlockNotice() {
  const state = useStore(standing);
  if (state?.status === 'suspended') {
    return (
      <Notice tone="critical">
        <b>This cluster is suspended.</b> Its messages are kept, but only an operator of the gateway
        can open it again.
      </Notice>
    );
  }
  const why = state && whyBlocked(state);
  if (!why) return null;
  return (
    <Notice tone="warning">
      <b>Pushes are blocked.</b> {why} Consuming goes on. <a href="#/account">See the usage</a>
    </Notice>
  );
}
