// Programs, folders, ports and waiting.

import { type ChildProcess, type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

declare global {
  /** The checkout's root, from web/scripts/run.js. */
  const repository: string;
}

export const patienceMs = 30_000;

/** Tries until `attempt` no longer throws, and resolves to its result. */
export async function eventually<T>(attempt: () => T | Promise<T>): Promise<T> {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(100);
    }
  }
}

export function findProgram(...names: string[]): string {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'];
  const found = names.flatMap((name) => folders.map((at) => join(at, name))).find(existsSync);
  if (!found) throw new Error(`${names.join(' or ')} is not installed`);
  return found;
}

const children = new Set<ChildProcess>();
const folders: string[] = [];

process.on('exit', () => {
  for (const child of children) child.kill();
  for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
});
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));

/** A folder that is removed at exit, and that a database's own user can enter. */
export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'laneway-web-'));
  chmodSync(folder, 0o755);
  folders.push(folder);
  return folder;
}

/** A running program. It is ended at exit, if not before. */
export class Program {
  /** Standard output and error. */
  output = '';
  readonly child: ChildProcess;

  constructor(command: string, parameters: string[], options: SpawnOptions = {}) {
    this.child = spawn(command, parameters, options);
    children.add(this.child);
    this.child.on('exit', () => children.delete(this.child));
    for (const stream of [this.child.stdout, this.child.stderr]) {
      stream?.on('data', (chunk) => {
        this.output += chunk;
      });
    }
  }

  /** Waits for it to print something, and resolves to that. */
  async printed(pattern: RegExp): Promise<string> {
    const found = await eventually(() => {
      const match = pattern.exec(this.output);
      if (!match && children.has(this.child)) throw new Error(`Not printed: ${pattern}`);
      return match;
    });
    if (!found) throw new Error(`${this.child.spawnfile} ended:\n${this.output}`);
    return found[0];
  }

  async stop(): Promise<void> {
    if (!children.has(this.child)) return;
    this.child.kill();
    await once(this.child, 'exit');
  }
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}
