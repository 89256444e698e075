-- What laneway.push() has written and no broker has yet moved into a partition.
CREATE TABLE laneway.inbox (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant uuid NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    queue text COLLATE "C" NOT NULL,
    partition text COLLATE "C" NOT NULL,
    transaction_id text NOT NULL,
    -- Why a broker refused it. Such a row stays, and is passed over.
    error text,
    -- JSON in UTF-8 or, from an import, an encrypted segment body that holds the one message.
    payload bytea NOT NULL,
    -- Only an import sets these.
    trace_id text NOT NULL DEFAULT '',
    envelope bytea NOT NULL DEFAULT ''
) WITH (vacuum_truncate = off,
        autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);

-- How far each queue's shovel has got.
CREATE TABLE laneway.shovels (
    queue_id bigint PRIMARY KEY,
    -- When the latest run began; before the first, when the shovel was turned on.
    began_at timestamptz NOT NULL DEFAULT now(),
    -- The rate allows no step before this.
    step_at timestamptz NOT NULL DEFAULT now(),
    -- The newest dead letter that this run may take; null between runs.
    last_id bigint,
    -- The run has nothing left to take before this place.
    from_partition_id bigint NOT NULL DEFAULT 0,
    from_offset bigint NOT NULL DEFAULT 0
) WITH (fillfactor = 10);
CREATE INDEX queues_with_shovel ON laneway.queues (id)
    WHERE (options ->> 'shovelIntervalSeconds')::int > 0;
-- With the last column, a run passes over letters at their limit without reading them.
CREATE INDEX dead_letters_by_offset
    ON laneway.dead_letters (queue_id, partition_id, message_offset, id, redrives);

-- A trace ages by the options of its queue. Null if its partition did not exist.
ALTER TABLE laneway.traces ADD queue_id bigint;
UPDATE laneway.traces t SET queue_id = p.queue_id FROM laneway.partitions p WHERE p.id = t.partition_id;
CREATE INDEX traces_by_age ON laneway.traces (queue_id, created_at);
