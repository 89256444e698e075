-- The operator's switches. SQL reads them, so a change reaches every broker at once.
ALTER TABLE laneway.cell
    ADD kv_enabled boolean NOT NULL DEFAULT true,
    ADD timers_schedule_enabled boolean NOT NULL DEFAULT true,
    ADD timers_fire_enabled boolean NOT NULL DEFAULT true;

-- A row past its expiry is absent for every purpose, whether or not expire_kv() has removed it.
CREATE TABLE laneway.kv (
    tenant uuid NOT NULL,
    version bigint NOT NULL,
    updated_at timestamptz NOT NULL,
    expires_at timestamptz,
    namespace text COLLATE "C" NOT NULL,
    key text COLLATE "C" NOT NULL,
    -- JSON. `jsonb` would refuse \u0000 and rewrite numbers.
    value text NOT NULL,
    PRIMARY KEY (tenant, namespace, key)
) WITH (fillfactor = 70, vacuum_truncate = off,
        autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 2000);
CREATE INDEX kv_by_expiry ON laneway.kv (expires_at) WHERE expires_at IS NOT NULL;

-- JavaScript holds every version exactly.
CREATE SEQUENCE laneway.kv_versions MAXVALUE 9007199254740991;

CREATE TABLE laneway.stream_queries (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant uuid NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    name text COLLATE "C" NOT NULL,
    source_queue text NOT NULL,
    sink_queue text,
    config_hash text NOT NULL,
    UNIQUE (tenant, name)
);

CREATE TABLE laneway.stream_state (
    query_id uuid NOT NULL,
    partition_uuid uuid NOT NULL,
    updated_at timestamptz NOT NULL,
    key text COLLATE "C" NOT NULL,
    -- The value's `windowEnd`, if it has one that is a number.
    window_end numeric,
    value text NOT NULL,
    PRIMARY KEY (query_id, partition_uuid, key)
) WITH (fillfactor = 70, vacuum_truncate = off,
        autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 2000);

-- The broker sends the next three types in binary, field by field.

CREATE TYPE laneway.kv_op AS (
    -- get, getMany, getPrefix, put, delete or incr.
    kind text,
    namespace text,
    -- Or a getPrefix's prefix.
    key text,
    -- JSON: a put's value or an incr's delta.
    value text,
    -- Null for ever.
    ttl_s bigint,
    expect bigint,
    required boolean,
    minimum text,
    maximum text,
    keys text[],
    after text,
    row_limit int,
    keys_only boolean
);

CREATE TYPE laneway.state_op AS (
    key text,
    -- Null deletes the key.
    value text,
    window_end text,
    -- Nothing is written: the key must already have this value, or be absent for null.
    is_check boolean
);

-- The state that commits or rolls back with a unit of commit().
CREATE TYPE laneway.rider AS (
    unit int,
    tenant uuid,
    kv laneway.kv_op[],
    timers laneway.timer_op[],
    stream_query uuid,
    stream_partition uuid,
    stream_state laneway.state_op[]
);

-- What plan_kv_write() decides: why a write is refused, if it is, and the entry it answers with.
CREATE TYPE laneway.kv_plan AS (
    reason text,
    value text,
    version bigint,
    expires_at timestamptz
);
