-- A preview, which becomes an operation when it is applied. ops_operations.sql says how the
-- functions of an action read and change the row.
CREATE TABLE laneway.operations (
    id uuid PRIMARY KEY,
    tenant uuid NOT NULL,
    action text NOT NULL,
    request jsonb NOT NULL,
    -- Whether a broker has work of its own to do before each step.
    is_carried boolean NOT NULL,
    -- It concerns the whole cell, so only those who see the cell know of it.
    is_of_cell boolean NOT NULL DEFAULT false,
    state text NOT NULL DEFAULT 'previewed'
        CHECK (state IN ('previewed', 'running', 'done', 'cancelled', 'stopped', 'failed')),
    expires_at timestamptz NOT NULL DEFAULT now() + interval '15 min',

    title text,
    summary text,
    verb text,
    note text,
    place text,
    queue text COLLATE "C",
    group_name text COLLATE "C",
    effects jsonb NOT NULL DEFAULT '[]',
    warnings jsonb NOT NULL DEFAULT '[]',
    -- The name that must be typed.
    confirm text,
    destructive boolean NOT NULL DEFAULT false,
    undoable boolean NOT NULL DEFAULT false,
    undoes uuid,
    -- The action's own: what it previewed, and how far it has got.
    plan jsonb NOT NULL DEFAULT '{}',

    actor text,
    reason text,
    started_at timestamptz,
    finished_at timestamptz,
    steps bigint NOT NULL DEFAULT 0,
    done bigint NOT NULL DEFAULT 0,
    total bigint DEFAULT 1,
    detail text,
    -- No broker begins a step before this. One that carries a step claims it by moving this on.
    due_at timestamptz,
    -- When its items are to be deleted; null while it runs, and once they are gone.
    items_expire_at timestamptz DEFAULT now() + interval '20 min'
) WITH (fillfactor = 50);
CREATE INDEX operations_by_start ON laneway.operations (tenant, started_at, id)
    WHERE started_at IS NOT NULL;
CREATE INDEX operations_running ON laneway.operations (started_at) WHERE state = 'running';
CREATE INDEX operations_by_age ON laneway.operations (expires_at);
CREATE INDEX operations_with_items ON laneway.operations (items_expire_at)
    WHERE items_expire_at IS NOT NULL;
CREATE INDEX operations_undoing ON laneway.operations (undoes) WHERE undoes IS NOT NULL;

-- The set that was previewed, in chunks of one step each, and whatever an undo needs.
CREATE TABLE laneway.operation_items (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    operation_id uuid NOT NULL,
    chunk int NOT NULL DEFAULT 0,
    keys bigint[],
    body bytea
);
ALTER TABLE laneway.operation_items ALTER keys SET STORAGE EXTERNAL, ALTER body SET STORAGE EXTERNAL;
CREATE INDEX operation_items_by_chunk ON laneway.operation_items (operation_id, chunk, id);

-- One row for each administrative change, written by the transaction that makes it.
CREATE TABLE laneway.audit (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- Null for a change to the whole cell.
    tenant uuid,
    recorded_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- Its change is to be made by commit(), which then clears this. Until then it is not shown.
    is_pending boolean NOT NULL DEFAULT false,
    operation_id uuid,
    actor text NOT NULL,
    action text NOT NULL,
    summary text NOT NULL,
    reason text,
    queue text COLLATE "C",
    group_name text COLLATE "C"
);
CREATE INDEX audit_by_queue ON laneway.audit (tenant, queue, id);

-- The end of a replay. In the partitions whose name is like `stop_like`, the group is given no
-- message written at or after `stop_at`.
ALTER TABLE laneway.groups ADD stop_at timestamptz, ADD stop_like text;
