// The API's types, from resources/openapi.yaml. `npm run check` generates the module below.

import type { components, paths } from '../../generated/schema';

type Schemas = components['schemas'];

export type Action = Schemas['Action'];
export type AuditRecord = Schemas['AuditRecord'];
export type Cause = Schemas['Cause'];
export type Cell = Schemas['Cell'];
export type Cursor = Schemas['Cursor'];
export type DeadLetter = Schemas['DeadLetter'];
export type DeadLetterRow = Schemas['DeadLetterRow'];
export type Effect = Schemas['Effect'];
export type Envelope = Schemas['Envelope'];
export type Finding = Schemas['Finding'];
export type Fix = Schemas['Fix'];
export type GroupDetail = Schemas['GroupDetail'];
export type GroupSummary = Schemas['GroupSummary'];
export type History = Schemas['History'];
export type Import = Schemas['Import'];
export type Lease = Schemas['Lease'];
export type Me = Schemas['Me'];
export type Message = Schemas['Message'];
export type MessageRow = Schemas['MessageRow'];
export type Operation = Schemas['Operation'];
export type PartitionDetail = Schemas['PartitionDetail'];
export type Preview = Schemas['Preview'];
export type PreviewRequest = Schemas['PreviewRequest'];
export type Problem = Schemas['Error'];
export type QueueDetail = Schemas['QueueDetail'];
export type QueueOption = Schemas['QueueOption'];
export type QueueSummary = Schemas['QueueSummary'];
export type SearchHit = Schemas['SearchHit'];
export type Spool = Schemas['Spool'];
export type Strip = Schemas['Strip'];
export type Summary = Schemas['Summary'];
export type TimerRow = Schemas['TimerRow'];
export type Tone = Schemas['Tone'];
export type Trace = Schemas['Trace'];
export type Verdict = Schemas['Verdict'];
export type Why = Schemas['Why'];

type Reads = {
  [P in keyof paths as P extends `/api/v1/ops/${infer Rest}` ? Rest : never]: paths[P]['get'];
};

/** A path under /api/v1/ops. */
export type ReadPath = keyof Reads;

export type Answer<P extends ReadPath> = Reads[P] extends {
  responses: { 200: { content: { 'application/json': infer Body } } };
}
  ? Body
  : never;

/** A read's parameters by name. Their values come from the URL, so the broker checks them. */
export type Query<P extends ReadPath> = Reads[P] extends { parameters: { query?: infer Names } }
  ? { [Name in keyof NonNullable<Names>]?: string | number | boolean | null }
  : never;
