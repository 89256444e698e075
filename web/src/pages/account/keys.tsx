import { useState } from 'preact/hooks';
import { request } from '../../api/client';
import { type ApiKey, consolePath, type Scope } from '../../api/gateway';
import { usePath } from '../../api/live';
import { slowMs } from '../../api/poll';
import { Ago, Button, Facts, Notice, Status, Time } from '../../controls/basics';
import { Input } from '../../controls/filters';
import { Empty } from '../../controls/states';
import { Table } from '../../controls/table';
import { amend, amended, useParameters } from '../../model/place';
import { copy } from '../../shell/clipboard';
import { Panel } from '../../shell/panel';
import { AccountFrame, liveRows, useChange } from './frame';

const meanings: Record<Scope, string> = {
  produce: 'push, and write state',
  consume: 'pop and ack, and write state',
  read: 'look at queues, messages and groups',
  admin: 'look, configure, seek and delete',
};
const allScopes = Object.keys(meanings) as Scope[];

function NewKey() {
  const [name, setName] = useState('');
  const [scopes, setScopes] = useState<Scope[]>(['produce', 'consume']);
  const [key, setKey] = useState('');
  const { run, isBusy, notice } = useChange();

  function make(event: Event): void {
    event.preventDefault();
    const body = { name: name.trim(), scopes };
    void run(async () =>
      setKey((await request<{ key: string }>('POST', consolePath('keys'), body)).key),
    );
  }

  if (key) {
    return (
      <section>
        <Notice tone="warning">
          Copy the key now. It is not stored, and is never shown again.
        </Notice>
        <code class="secret">{key}</code>
        <div class="buttons">
          <Button look="primary" icon="copy" onClick={() => copy(key, 'Key')}>
            Copy the key
          </Button>
        </div>
      </section>
    );
  }
  return (
    <form onSubmit={make}>
      <section>
        <div class="field">
          <label for="key-name">Name</label>
          <Input
            id="key-name"
            required
            maxLength={100}
            value={name}
            onInput={(event) => setName(event.currentTarget.value)}
          />
          <p class="help">Its messages and changes are signed with this name.</p>
        </div>
        {allScopes.map((scope) => (
          <label key={scope} class="check">
            <input
              type="checkbox"
              checked={scopes.includes(scope)}
              onChange={() =>
                setScopes(allScopes.filter((each) => scopes.includes(each) !== (each === scope)))
              }
            />
            {scope} <span class="muted">{meanings[scope]}</span>
          </label>
        ))}
        {notice}
        <div class="buttons">
          <Button type="submit" look="primary" disabled={isBusy || scopes.length === 0}>
            Make the key
          </Button>
        </div>
      </section>
    </form>
  );
}

function LastUse({ at }: { at: string | null }) {
  return at ? <Ago at={at} /> : <span class="muted">never</span>;
}

function KeyDetails({
  id,
  name,
  scopes,
  created_at,
  created_by,
  last_used_at,
  revoked_at,
}: ApiKey) {
  const [isAsking, setAsking] = useState(false);
  const { run, isBusy, notice } = useChange();
  const revoke = () => run(() => request('DELETE', consolePath(`keys/${id}`)));
  return (
    <section>
      <Facts
        items={[
          ['Scopes', scopes.join(', ')],
          ['Made', <Time at={created_at} />],
          ['By', created_by],
          ['Last used', <LastUse at={last_used_at} />],
          ['Revoked', revoked_at && <Time at={revoked_at} />],
        ]}
      />
      {!revoked_at && isAsking && (
        <Notice tone="warning">
          Every program that uses {name} is refused from now on. This cannot be undone.
        </Notice>
      )}
      {notice}
      {!revoked_at && (
        <div class="buttons">
          {isAsking && (
            <Button look="danger" disabled={isBusy} onClick={revoke}>
              Revoke the key
            </Button>
          )}
          <Button onClick={() => setAsking(!isAsking)}>{isAsking ? 'Keep it' : 'Revoke…'}</Button>
        </div>
      )}
    </section>
  );
}

export function KeysTab() {
  const live = usePath<ApiKey[]>(consolePath('keys'), slowMs);
  const { key: chosen } = useParameters();
  const selected = live.data?.find((each) => each.id === chosen);
  return (
    <AccountFrame
      actions={
        <Button look="primary" icon="plus" onClick={() => amend({ key: 'new' })}>
          New key…
        </Button>
      }
      panel={
        (chosen === 'new' || selected) && (
          <Panel key={chosen} title={selected?.name ?? 'New key'} clears={['key']}>
            {selected ? <KeyDetails {...selected} /> : <NewKey />}
          </Panel>
        )
      }
    >
      <Table
        label="Keys"
        rows={liveRows(live, (row) => row.id)}
        href={(row) => amended({ key: row.id })}
        isSelected={(row) => row === selected}
        columns={[
          { title: 'Name', cell: (row) => <b title={row.name}>{row.name}</b>, width: 130, grow: 2 },
          {
            title: 'State',
            cell: ({ revoked_at: at }) => (
              <Status label={at ? 'Revoked' : 'Active'} tone={at ? 'muted' : 'ok'} />
            ),
            width: 90,
          },
          { title: 'Scopes', cell: (row) => row.scopes.join(', '), width: 200, grow: 1, drop: 1 },
          { title: 'Made', time: (row) => row.created_at, drop: 3 },
          { title: 'Last used', figure: (row) => <LastUse at={row.last_used_at} />, drop: 2 },
        ]}
        empty={
          <Empty icon="lock" title="No keys yet">
            A program needs one to use this cluster.
          </Empty>
        }
      />
    </AccountFrame>
  );
}
