-- Notes that applications attach to a message address. The message need not exist.
CREATE TABLE laneway.traces (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    public_id uuid NOT NULL DEFAULT gen_random_uuid(),
    tenant uuid NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    partition_uuid uuid NOT NULL,
    -- Null if this cell never gave out that UUID.
    partition_id bigint,
    id_hash bytea NOT NULL,
    group_name text COLLATE "C" NOT NULL,
    -- Both UTF-8, but they may hold NUL, which `text` cannot.
    transaction_id bytea NOT NULL,
    event_type bytea NOT NULL,
    names text[] NOT NULL,
    -- JSON, exactly as it was sent.
    data text NOT NULL
);
CREATE INDEX traces_by_address ON laneway.traces (partition_uuid, id_hash, id);

-- One row for each of a trace's names, with all that listing them needs.
CREATE TABLE laneway.trace_names (
    tenant uuid NOT NULL,
    trace_id bigint NOT NULL,
    partition_id bigint NOT NULL,
    created_at timestamptz NOT NULL,
    name text COLLATE "C" NOT NULL,
    id_hash bytea NOT NULL,
    PRIMARY KEY (tenant, name, trace_id)
);
