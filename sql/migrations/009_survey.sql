-- The survey: the figures that summaries, sorted pages and findings are read from. Its tables are
-- unlogged, because a pass makes them again. Reach their rows through `queues` and `groups`.

-- How many leases in a row had expired when the outstanding batch was claimed.
ALTER TABLE laneway.cursors ADD expiries int NOT NULL DEFAULT 0;

CREATE TYPE laneway.cursor_state AS ENUM (
    'working', 'waiting', 'backingOff', 'crashLoop', 'held', 'paused', 'delayed', 'limited', 'caughtUp');
-- The worst first.
CREATE TYPE laneway.severity AS ENUM ('critical', 'warning', 'info');

-- What the last step cost, from which every broker knows when the next may begin.
CREATE UNLOGGED TABLE laneway.survey_pace (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    ended_at timestamptz NOT NULL,
    cost interval NOT NULL,
    cell_judged_at timestamptz
) WITH (fillfactor = 10);

CREATE UNLOGGED TABLE laneway.survey_queues (
    queue_id bigint PRIMARY KEY,
    -- The latest pass: the slice it goes on with (null once it has ended), and its work so far.
    next_name text COLLATE "C",
    began_at timestamptz,
    visited_at timestamptz,
    cost interval,
    -- When the figures were added up. None is older than `as_of`. All are null until a pass ends.
    tallied_at timestamptz,
    as_of timestamptz,
    partitions bigint,
    messages bigint,
    bytes bigint,
    -- The most of any group.
    lag bigint,
    waiting_since timestamptz,
    leases bigint,
    dead_letters bigint,
    timers bigint,
    delayed bigint
) WITH (fillfactor = 50, vacuum_truncate = off);

-- The columns are sums of those in survey_slices.
CREATE UNLOGGED TABLE laneway.survey_groups (
    group_id bigint PRIMARY KEY,
    queue_id bigint NOT NULL,
    as_of timestamptz NOT NULL,
    partitions bigint NOT NULL,
    lag bigint NOT NULL,
    lagging_partitions bigint NOT NULL,
    waiting_since timestamptz,
    moving_since timestamptz,
    stuck_partitions bigint NOT NULL,
    stuck_lag bigint NOT NULL,
    leases bigint NOT NULL,
    workers bigint NOT NULL,
    deleted_unread bigint NOT NULL,
    dead_letters bigint NOT NULL,
    stuck_name text,
    states jsonb NOT NULL,
    holders jsonb NOT NULL
) WITH (fillfactor = 50, vacuum_truncate = off);

-- A run of a queue's partitions, by name, up to the next slice's `first_name`. It has a row for the
-- queue (group 0) and one for each group, whose arrays are all parallel. A million partitions are
-- thus a few thousand rows, and a sorted page opens only those whose bounds can reach it.
CREATE UNLOGGED TABLE laneway.survey_slices (
    queue_id bigint NOT NULL,
    group_id bigint NOT NULL,
    partitions bigint NOT NULL,
    lag bigint,
    -- Only in the queue's row.
    messages bigint,
    bytes bigint,
    delayed bigint,
    -- Only in a group's. `moving_since` leaves out partitions that are stuck, paused or delayed.
    lagging_partitions bigint,
    leases bigint,
    waiting_since timestamptz,
    moving_since timestamptz,
    stuck_partitions bigint,
    stuck_lag bigint,
    -- The stuck partition with the most lag.
    stuck_top_lag bigint,
    stuck_name text,
    first_name text COLLATE "C" NOT NULL,
    last_name text COLLATE "C",
    -- Partitions by state, and leased partitions by worker.
    state_counts jsonb,
    holders jsonb,
    -- The least and greatest of `lags`, `times` and `sizes`, in that order: under "all" for all
    -- the partitions, and under each state for those in it.
    bounds jsonb,
    -- Null where the group does not follow the partition.
    lags bigint[],
    -- In the queue's row the last push, and in a group's age_key().
    times bigint[],
    sizes bigint[],
    states laneway.cursor_state[],
    names text[] COLLATE "C",
    PRIMARY KEY (queue_id, first_name, group_id)
) WITH (toast_tuple_target = 1024, vacuum_truncate = off, toast.vacuum_truncate = off);
-- The default compression takes a quarter of a pass, but not every server has this one.
DO $$ BEGIN
    ALTER TABLE laneway.survey_slices ALTER lags SET COMPRESSION lz4, ALTER times SET COMPRESSION lz4,
        ALTER sizes SET COMPRESSION lz4, ALTER states SET COMPRESSION lz4, ALTER names SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
    NULL;
END $$;

-- A finding about the whole cell has no tenant, and 0 for its queue and group.
CREATE UNLOGGED TABLE laneway.survey_findings (
    id text COLLATE "C" PRIMARY KEY,
    tenant uuid,
    queue_id bigint NOT NULL,
    group_id bigint NOT NULL,
    since timestamptz NOT NULL,
    severity laneway.severity NOT NULL,
    -- The lowest is shown first.
    rank int NOT NULL,
    kind text NOT NULL,
    -- Two or three words, for a verdict.
    label text NOT NULL,
    title text NOT NULL,
    cause text NOT NULL,
    suggestion text NOT NULL,
    place text NOT NULL,
    fix jsonb
) WITH (fillfactor = 50, vacuum_truncate = off);
CREATE INDEX survey_findings_by_queue ON laneway.survey_findings (queue_id, group_id);

-- A threshold without a row has its default.
CREATE TABLE laneway.finding_thresholds (
    tenant uuid,
    name text,
    value float8 NOT NULL CHECK (value >= 0),
    PRIMARY KEY (tenant, name)
);

CREATE TABLE laneway.finding_snoozes (
    tenant uuid,
    finding_id text COLLATE "C",
    until timestamptz NOT NULL,
    PRIMARY KEY (tenant, finding_id)
);

-- Messages that were deleted before a group had finished them. Each deletion adds a row, so that
-- none waits for another, and the survey merges a group's rows.
CREATE TABLE laneway.unread_losses (
    group_id bigint NOT NULL,
    messages bigint NOT NULL,
    -- When retention last took any; null if a purge took them all.
    aged_out_at timestamptz
) WITH (vacuum_truncate = off);
CREATE INDEX unread_losses_by_group ON laneway.unread_losses (group_id);

-- How a page is sorted, and where it begins. Keys always rise: a falling sort negates them.
CREATE TYPE laneway.page_order AS (
    sort text,
    sign int,
    names_fall boolean,
    after_key bigint,
    after_name text COLLATE "C",
    size int
);

CREATE TYPE laneway.page_entry AS (key bigint, name text COLLATE "C", id bigint);
