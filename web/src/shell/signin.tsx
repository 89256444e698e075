import { useState } from 'preact/hooks';
import { type ApiError, get } from '../api/client';
import { me, refusal, token } from '../api/session';
import { Button, Icon, Notice } from '../controls/basics';
import { Input } from '../controls/filters';

export function SignIn({ why }: { why: string }) {
  const [typed, setTyped] = useState('');
  const [problem, setProblem] = useState(token.value && why);

  async function signIn(event: Event): Promise<void> {
    event.preventDefault();
    const offered = typed.trim().replace(/^Bearer\s+/i, '');
    if (!/^[!-~]+$/.test(offered)) {
      setProblem('A token is one word of letters, digits and punctuation.');
      return;
    }
    token.set(offered);
    try {
      me.set(await get('me'));
      refusal.set(undefined);
    } catch (error) {
      token.set('');
      setProblem((error as ApiError).message);
    }
  }

  return (
    <main class="sign-in">
      <form class="card" onSubmit={signIn}>
        <Icon name="logo" />
        <h1>Sign in to Laneway</h1>
        <p class="muted">
          {location.host} needs a token. It is kept in this tab, until you close it or sign out.
        </p>
        <div class="field">
          <label for="token">Token</label>
          <Input
            id="token"
            type="password"
            autocomplete="current-password"
            autofocus
            required
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
          />
        </div>
        {problem && <Notice tone="critical">{problem}</Notice>}
        <Button type="submit" look="primary">
          Sign in
        </Button>
      </form>
    </main>
  );
}
