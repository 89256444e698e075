import { execFile, execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { eventually, Program, scratchFolder } from '../../web/support/system';

export const run = promisify(execFile);

/** The two servers of a cell, by the port numbers in their sockets' names. */
export const ports = [5432, 5433] as const;
export type Port = (typeof ports)[number];

function tool(name: string): string {
  const versions = '/usr/lib/postgresql';
  const newest = () => String(Math.max(...readdirSync(versions).map(Number)));
  return join(process.env.LANEWAY_POSTGRES_BIN_DIR ?? join(versions, newest(), 'bin'), name);
}

const isRoot = process.getuid?.() === 0;

/** Arguments of setpriv. PostgreSQL refuses to run as root, and must not outlive this process. */
function asOwner(name: string, ...parameters: string[]): string[] {
  const user = isRoot ? ['--reuid=postgres', '--regid=postgres', '--clear-groups'] : [];
  return [...user, '--pdeathsig=QUIT', tool(name), ...parameters];
}

/** A PostgreSQL with stock settings but for its memory. It listens only in a private folder. */
export class Postgres {
  readonly folder = join(scratchFolder(), 'postgres');
  primary: Port = ports[0];
  readonly #servers = new Map<Port, Program>();
  readonly #runs: Program[] = [];

  static async create(): Promise<Postgres> {
    const postgres = new Postgres();
    mkdirSync(postgres.folder, { mode: 0o700 });
    if (isRoot) execFileSync('chown', ['postgres', postgres.folder]);
    const options = ['--username=laneway', '--auth=trust', '--encoding=UTF8', '--locale=C'];
    await postgres.#run('initdb', postgres.primary, ...options, '--no-sync', '--wal-segsize=4');
    await postgres.start();
    return postgres;
  }

  get standby(): Port {
    return this.primary === ports[0] ? ports[1] : ports[0];
  }

  get log(): string {
    return this.#runs.map((server) => server.output).join('');
  }

  address(database = 'postgres', port = this.primary): string {
    return `host=${this.folder} port=${port} user=laneway dbname=${database}`;
  }

  /** The rows, with "|" between columns. */
  async sql(statement: string, database?: string, port?: Port): Promise<string> {
    const parameters = ['-XAtq', '-c', statement, this.address(database, port)];
    return (await run(tool('psql'), parameters)).stdout.trim();
  }

  async start(port = this.primary): Promise<void> {
    const settings = ['-p', `${port}`, '-k', this.folder, '-h', '', '-B', '32MB'];
    const parameters = asOwner('postgres', '-D', this.#data(port), ...settings);
    const server = new Program('setpriv', parameters, { cwd: this.folder });
    this.#servers.set(port, server);
    this.#runs.push(server);
    await server.printed(/ready to accept/);
  }

  async crash(port = this.primary): Promise<void> {
    const server = this.#servers.get(port);
    if (!server || !this.#servers.delete(port) || server.child.exitCode !== null) return;
    const exited = once(server.child, 'exit');
    await this.#run('pg_ctl', port, 'stop', '--mode=immediate', '--no-wait');
    await exited;
  }

  /** Resolves once the standby has every commit, and each further one waits for it. */
  async addStandby(): Promise<void> {
    rmSync(this.#data(this.standby), { recursive: true, force: true });
    const options = ['--write-recovery-conf', '--checkpoint=fast', '--no-sync', '--no-manifest'];
    await this.#run('pg_basebackup', this.standby, ...options, '--dbname', this.address());
    await this.start(this.standby);
    await this.sql("ALTER SYSTEM SET synchronous_standby_names = '*'");
    await this.sql('SELECT pg_reload_conf()');
    await eventually(async () => {
      const state = await this.sql('SELECT sync_state FROM pg_stat_replication');
      if (state !== 'sync') throw new Error(`The standby is not synchronous: ${state}`);
    });
    // Commits wait once the checkpointer has read the setting. The second covers all before it.
    await this.sql('CHECKPOINT');
    await this.sql("SELECT pg_logical_emit_message(true, 'laneway', '')");
  }

  /** After the primary has crashed. */
  async promote(): Promise<void> {
    this.primary = this.standby;
    await this.sql('SELECT pg_promote()');
  }

  async stop(): Promise<void> {
    await Promise.all(ports.map((port) => this.crash(port)));
  }

  #data(port: Port): string {
    return join(this.folder, `data-${port}`);
  }

  async #run(name: string, port: Port, ...parameters: string[]): Promise<void> {
    const all = asOwner(name, '--pgdata', this.#data(port), ...parameters);
    await run('setpriv', all, { cwd: this.folder });
  }
}
