-- What brokers count and measure. Most of it is kept for a subject: one group, a whole queue
-- (group 0) or a whole tenant (queue 0), in each of the steps that laneway.history_steps() lists.

ALTER TABLE laneway.cell ADD pop_maintenance boolean NOT NULL DEFAULT false;
ALTER TABLE laneway.brokers ADD memory_bytes bigint;

-- Summed over brokers. A step without traffic has no row. Step 0, whose bucket is the epoch, holds
-- the totals of all time. broker/engine/meters/meters.h describes the counters.
CREATE TABLE laneway.traffic (
    tenant uuid,
    queue_id bigint,
    group_id bigint,
    bucket timestamptz,
    step_s int,
    push_requests bigint NOT NULL DEFAULT 0,
    pushed bigint NOT NULL DEFAULT 0,
    bytes_in bigint NOT NULL DEFAULT 0,
    partitions_created bigint NOT NULL DEFAULT 0,
    pop_requests bigint NOT NULL DEFAULT 0,
    empty_pops bigint NOT NULL DEFAULT 0,
    delivered bigint NOT NULL DEFAULT 0,
    -- Not an integer: a replay of old messages would overflow the total.
    wait_ms float8 NOT NULL DEFAULT 0,
    ack_requests bigint NOT NULL DEFAULT 0,
    completed bigint NOT NULL DEFAULT 0,
    failed bigint NOT NULL DEFAULT 0,
    consumed bigint NOT NULL DEFAULT 0,
    dead_lettered bigint NOT NULL DEFAULT 0,
    transactions bigint NOT NULL DEFAULT 0,
    database_errors bigint NOT NULL DEFAULT 0,
    longest_wait_ms bigint NOT NULL DEFAULT 0,
    PRIMARY KEY (step_s, queue_id, group_id, tenant, bucket)
) WITH (fillfactor = 80, vacuum_truncate = off);
CREATE INDEX traffic_by_time ON laneway.traffic (step_s, bucket);

-- The latest figures of each subject. A group has no messages, bytes or partitions.
CREATE TABLE laneway.gauges (
    tenant uuid,
    queue_id bigint,
    group_id bigint,
    first_at timestamptz NOT NULL DEFAULT now(),
    changed_at timestamptz NOT NULL DEFAULT now(),
    lag bigint,
    waiting_since timestamptz,
    messages bigint,
    bytes bigint,
    dead_letters bigint,
    partitions bigint,
    -- A later reading found the same oldest message waiting, so its age grows with the clock.
    is_standing boolean NOT NULL DEFAULT false,
    PRIMARY KEY (queue_id, group_id, tenant)
) WITH (fillfactor = 50, vacuum_truncate = off);

-- The last figures of each step in which they changed. They hold until the next row.
CREATE TABLE laneway.gauge_history (
    tenant uuid,
    queue_id bigint,
    group_id bigint,
    bucket timestamptz,
    step_s int,
    is_standing boolean NOT NULL,
    lag bigint,
    lag_s float8,
    waiting_since timestamptz,
    messages bigint,
    bytes bigint,
    dead_letters bigint,
    partitions bigint,
    peak_lag bigint,
    peak_lag_s float8,
    PRIMARY KEY (step_s, queue_id, group_id, tenant, bucket)
) WITH (fillfactor = 80, vacuum_truncate = off);
CREATE INDEX gauge_history_by_time ON laneway.gauge_history (step_s, bucket);

-- What chores deleted from a queue in one minute.
CREATE TABLE laneway.removals (
    minute timestamptz,
    queue_id bigint,
    reason text CHECK (reason IN ('retention', 'completed', 'eviction', 'partition')),
    -- Messages, or idle partitions.
    removed bigint NOT NULL,
    events bigint NOT NULL,
    PRIMARY KEY (minute, queue_id, reason)
) WITH (fillfactor = 80);

-- When each worker last asked a group for messages, whether or not it got any.
CREATE TABLE laneway.workers_seen (
    group_id bigint,
    worker text COLLATE "C",
    last_seen timestamptz NOT NULL,
    PRIMARY KEY (group_id, worker)
) WITH (fillfactor = 50);

-- The next three are sent in binary, field by field.
CREATE TYPE laneway.waiting_pops AS (tenant uuid, queue text, pops bigint);
CREATE TYPE laneway.sighting AS (group_id bigint, worker text, age_ms bigint);
-- One second of one broker. What the broker does not know of the subject is zero.
CREATE TYPE laneway.counted AS (
    unix_second bigint,
    tenant uuid,
    queue_id bigint,
    group_id bigint,
    counts bigint[],
    longest_wait_ms bigint
);

CREATE TYPE laneway.gauge_reading AS (
    queue_id bigint,
    group_id bigint,
    lag bigint,
    waiting_since timestamptz,
    messages bigint,
    bytes bigint,
    dead_letters bigint,
    partitions bigint
);

-- One minute of one broker: its times and counts summed, and its last gauges.
CREATE TABLE laneway.broker_samples (
    minute timestamptz,
    broker_id uuid,
    elapsed_us bigint NOT NULL,
    user_cpu_us bigint NOT NULL,
    system_cpu_us bigint NOT NULL,
    memory_bytes bigint,
    event_loop_lag_us bigint NOT NULL,
    connections bigint NOT NULL,
    idle_connections bigint NOT NULL,
    name text NOT NULL,
    -- In the order of the columns of `traffic`.
    counts bigint[] NOT NULL,
    waiting laneway.waiting_pops[] NOT NULL,
    PRIMARY KEY (minute, broker_id)
) WITH (fillfactor = 80);
