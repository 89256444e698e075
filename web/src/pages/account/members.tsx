import { useState } from 'preact/hooks';
import { request } from '../../api/client';
import { consolePath, type Member, type Role, user } from '../../api/gateway';
import { usePath } from '../../api/live';
import { slowMs } from '../../api/poll';
import { Button, Choices, Notice } from '../../controls/basics';
import { Input } from '../../controls/filters';
import { Table } from '../../controls/table';
import { words } from '../../model/format';
import { amend, amended, useParameters } from '../../model/place';
import { Panel } from '../../shell/panel';
import { toast } from '../../shell/toast';
import { AccountFrame, liveRows, useChange } from './frame';

const meanings: Record<Role, string> = {
  viewer: 'May look at everything, and change nothing.',
  producer: 'May also push.',
  consumer: 'May also pop and ack.',
  admin: 'May do everything, and manage keys and members.',
};

/** Adds a member, or changes the one given. */
function MemberForm({ member }: { member?: Member }) {
  const [email, setEmail] = useState(member?.email ?? '');
  const [role, setRole] = useState(member?.role ?? 'viewer');
  const [isAsking, setAsking] = useState(false);
  const { run, isBusy, notice } = useChange();

  const change = (method: string, body: object, done: string) =>
    run(async () => {
      await request(method, consolePath('members'), body);
      amend({ member: undefined });
      toast(done);
    });

  function save(event: Event): void {
    event.preventDefault();
    void change('POST', { email, role }, `${email} now has the role ${role}`);
  }

  return (
    <form onSubmit={save}>
      <section>
        {!member && (
          <div class="field">
            <label for="member-email">E-mail</label>
            <Input
              id="member-email"
              inputMode="email"
              required
              value={email}
              onInput={(event) => setEmail(event.currentTarget.value)}
            />
            <p class="help">
              A user of this tenant. The gateway's operator adds new ones with lanectl admin
              add-user.
            </p>
          </div>
        )}
        <div class="field">
          <Choices
            label="Role"
            value={role}
            choices={(Object.keys(meanings) as Role[]).map((each) => [each, words(each)])}
            onChange={setRole}
          />
          <p class="help">{meanings[role]}</p>
        </div>
        {isAsking && (
          <Notice tone="warning">
            {email} loses this cluster at once. Keys that they made keep working.
          </Notice>
        )}
        {notice}
        <div class="buttons">
          {isAsking ? (
            <Button
              key="remove"
              look="danger"
              disabled={isBusy}
              onClick={() => change('DELETE', { email }, `${email} was removed`)}
            >
              Remove the member
            </Button>
          ) : (
            <Button type="submit" look="primary" disabled={isBusy || role === member?.role}>
              {member ? 'Change the role' : 'Add the member'}
            </Button>
          )}
          {member && (
            <Button onClick={() => setAsking(!isAsking)}>
              {isAsking ? 'Keep them' : 'Remove…'}
            </Button>
          )}
        </div>
      </section>
    </form>
  );
}

export function MembersTab() {
  const live = usePath<Member[]>(consolePath('members'), slowMs);
  const { member: chosen } = useParameters();
  const selected = live.data?.find((each) => each.user_id === chosen);
  return (
    <AccountFrame
      actions={
        <Button look="primary" icon="plus" onClick={() => amend({ member: 'new' })}>
          Add a member…
        </Button>
      }
      panel={
        (chosen === 'new' || selected) && (
          <Panel key={chosen} title={selected?.email ?? 'Add a member'} clears={['member']}>
            <MemberForm member={selected} />
          </Panel>
        )
      }
    >
      <Table
        label="Members"
        rows={liveRows(live, (row) => row.user_id)}
        href={(row) => amended({ member: row.user_id })}
        isSelected={(row) => row === selected}
        columns={[
          {
            title: 'Member',
            cell: ({ email, user_id }) => (
              <>
                <b title={email}>{email}</b>{' '}
                {user_id === user.value?.user_id && <span class="muted">you</span>}
              </>
            ),
            width: 180,
            grow: 1,
          },
          { title: 'Role', cell: (row) => words(row.role), width: 100 },
          { title: 'Since', time: (row) => row.granted_at, drop: 1 },
        ]}
        empty={null}
      />
    </AccountFrame>
  );
}
