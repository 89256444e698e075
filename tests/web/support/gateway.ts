import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { brokerProgram } from './broker';
import { Program, scratchFolder } from './system';

/** The gateway of `./dev run --gateway`: the clusters shop and staging, each in a cell of its own. */
export class Gateway {
  /** Ends in a slash. */
  url = '';
  readonly email = 'admin@example.com';
  password = '';
  /** For shop, with every scope. */
  key = '';
  #database = '';
  #program?: Program;

  async start(): Promise<void> {
    const { PATH, ASAN_OPTIONS } = process.env;
    const script = join(repository, 'scripts/run-gateway');
    const options = ['--port', '0', '--data-dir', scratchFolder()];
    const program = new Program(script, [dirname(brokerProgram), ...options], {
      env: { PATH, ASAN_OPTIONS, HOME: scratchFolder() },
    });
    this.#program = program;
    this.url = `${await program.printed(/(?<=gateway is listening on )http:[^,]+/)}/`;
    this.password = await program.printed(/(?<=the password )\S+/);
    this.key = await program.printed(/qk_live_[\w-]+/);
    this.#database = await program.printed(/(?<=DATABASE_URL=")[^"]+/);
  }

  async stop(): Promise<void> {
    await this.#program?.stop();
  }

  /** Runs `lanectl admin` with these words, and `input` as its standard input. */
  admin(words: string, input = ''): void {
    const parameters = ['admin', ...words.split(' '), '--database-url', this.#database];
    execFileSync(join(dirname(brokerProgram), 'lanectl'), parameters, { input, stdio: 'pipe' });
  }

  /** Pushes one message to shop, and resolves to the reply's status. */
  async push(queue: string, key = this.key): Promise<number> {
    const response = await fetch(`${this.url}api/v1/push`, {
      method: 'POST',
      headers: { Authorization: `Bearer ${key}` },
      body: JSON.stringify({ items: [{ queue, payload: {} }] }),
    });
    await response.text();
    return response.status;
  }
}
