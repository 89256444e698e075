import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { connect, createServer, type Server, type Socket } from 'node:net';
import { join } from 'node:path';
import { patienceMs, scratchFolder } from '../../web/support/system';
import { type Port, type Postgres, ports } from './postgres';

/** What happens to a commit, and to its connection. */
export type Cut =
  /** Nothing. */
  | 'pass'
  /** The connection closes, and the database never gets the commit. */
  | 'loseRequest'
  /** The database commits, and the connection closes in place of the reply. */
  | 'loseReply'
  /** The database commits. The connection stays open, and never carries another byte. */
  | 'silence';

interface Trap {
  cut: Cut;
  marker: string;
  spring: () => void;
}

/** Carries one broker's connections to PostgreSQL, and can interfere with a commit. */
export class Relay {
  readonly #folder = join(scratchFolder(), 'relay');
  readonly #listeners = new Map<Port, Server>();
  readonly #connections = new Set<Socket>();
  readonly #silent = new Set<Socket>();
  #trap?: Trap;

  constructor(private readonly postgres: Postgres) {
    mkdirSync(this.#folder, { mode: 0o700 });
  }

  /** It lists both servers. */
  address(database = 'postgres'): string {
    const hosts = ports.map(() => this.#folder);
    return `host=${hosts} port=${ports} user=laneway dbname=${database}`;
  }

  /** How many of the connections that were silenced the broker has yet to give up. */
  get silentConnections(): number {
    return this.#silent.size;
  }

  async listen(port = this.postgres.primary): Promise<void> {
    if (this.#listeners.has(port)) return;
    const name = `.s.PGSQL.${port}`;
    const listener = createServer((broker) =>
      this.#carry(broker, connect(join(this.postgres.folder, name))),
    );
    this.#listeners.set(port, listener);
    await once(listener.listen(join(this.#folder, name)), 'listening');
  }

  /** Takes no new connections to that server, as when it is down. */
  refuse(port = this.postgres.primary): void {
    this.#listeners.get(port)?.close();
    this.#listeners.delete(port);
  }

  /** Closes every connection too. */
  close(): void {
    for (const port of ports) this.refuse(port);
    for (const broker of this.#connections) broker.destroy();
  }

  /** Cuts the next commit that contains `marker`, and resolves as it does so. */
  cut(cut: Cut, marker = ''): Promise<void> {
    return new Promise((spring, reject) => {
      this.#trap = { cut, marker, spring };
      setTimeout(() => reject(new Error('No commit came through the relay')), patienceMs).unref();
    });
  }

  #carry(broker: Socket, database: Socket): void {
    /** How a Bind message names each prepared form of the commit. */
    const commits: string[] = [];
    let trap: Trap | undefined;
    this.#connections.add(broker);

    broker.on('data', (bytes) => {
      if (trap) return;
      const text = bytes.toString('latin1');
      const prepared = /^P.{4}([^\0]+\0)[^\0]*laneway\.commit\(/s.exec(text)?.[1];
      if (prepared) commits.push(`\0${prepared}`);
      const isCommit = text.startsWith('B') && commits.some((name) => text.startsWith(name, 5));
      if (isCommit && this.#trap && text.includes(this.#trap.marker))
        [trap, this.#trap] = [this.#trap, undefined];

      if (trap?.cut === 'loseRequest') broker.destroy();
      else database.write(bytes);
      if (trap?.cut === 'silence') this.#silent.add(broker);
      if (trap?.cut !== 'loseReply') trap?.spring();
      if (trap?.cut === 'pass') trap = undefined;
    });
    database.on('data', (bytes) => {
      if (!trap) broker.write(bytes);
      else if (trap.cut === 'loseReply') database.destroy();
    });

    for (const socket of [broker, database]) socket.on('error', () => socket.destroy());
    broker.on('close', () => {
      this.#connections.delete(broker);
      this.#silent.delete(broker);
      database.end();
    });
    database.on('close', () => {
      if (!this.#silent.has(broker)) broker.end();
      trap?.spring();
    });
  }
}
