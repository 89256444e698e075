// What a run records, and the checker reads. Times are milliseconds on one steady clock.

/** `failed` certainly had no effect. `unknown` may have it at any time after the call's start. */
export type Outcome = 'ok' | 'failed' | 'unknown';

export interface Call {
  broker: string;
  start: number;
  end: number;
  outcome: Outcome;
  error?: string;
}

export interface Place {
  queue: string;
  partition: string;
}

export interface Cursor extends Place {
  group: string;
}

/** A message as a pop gave it. No two messages of a run have the same id. */
export interface Seen extends Place {
  id: string;
  offset: number;
}

/** One partition's part of a push request. */
export interface Push extends Call, Place {
  type: 'push';
  ids: string[];
  isBuffered: boolean;
}

/** It leases the messages of one partition, or finds none. */
export interface Pop extends Call {
  type: 'pop';
  group: string;
  lease: string;
  leaseMs: number;
  messages: Seen[];
}

/** It ends a lease, and finishes the messages before the offset `next`. */
export interface Ack extends Call, Cursor {
  type: 'ack';
  lease: string;
  next: number;
}

/** It acks the messages from `first` until `next`, and pushes its outputs. */
export interface Transaction extends Call, Cursor {
  type: 'transaction';
  lease: string;
  first: number;
  next: number;
  outputs: string[];
}

/** It moves a cursor to a message that the group has finished before. */
export interface Seek extends Call, Cursor {
  type: 'seek';
}

export interface Fault {
  type: 'fault';
  kind: string;
  start: number;
  end: number;
}

/** All that a queue holds at the end. Retention may have trimmed each partition's start. */
export interface Audit {
  type: 'audit';
  queue: string;
  groups: string[];
  isTrimmed: boolean;
  messages: Seen[];
}

/** What still waits at the end, in a broker's spool or for a group. */
export interface Backlog {
  type: 'backlog';
  of: string;
  messages: number;
}

export type CallEvent = Push | Pop | Ack | Transaction | Seek;
export type Event = CallEvent | Fault | Audit | Backlog;

export function ofType<T extends Event['type']>(history: Event[], ...types: T[]) {
  const wanted: string[] = types;
  return history.filter((event): event is Extract<Event, { type: T }> =>
    wanted.includes(event.type),
  );
}
