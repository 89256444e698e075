-- Rules for every table here:
--  * No foreign keys: one to a shared row makes a MultiXact of every concurrent push. Deleting a
--    queue or group removes its own row and leaves the rest to purge_dropped(), so a query must
--    reach partitions through `queues` and cursors through `groups`.
--  * No index on a column that a push, pop or ack changes, so that those updates stay HOT.
--  * No CHECK on the tables that those write: every statement would compile it again.
--  * Offsets are half-open: a range runs from its first offset to just before its end.

CREATE TABLE laneway.cell (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    -- The first half of every partition's UUID; the second is its key.
    salt uuid NOT NULL DEFAULT gen_random_uuid(),
    -- The last journal sequence number that announce() used.
    change_seq bigint NOT NULL DEFAULT 0
);
INSERT INTO laneway.cell DEFAULT VALUES;

CREATE TABLE laneway.queues (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    public_id uuid NOT NULL DEFAULT gen_random_uuid(),
    tenant uuid NOT NULL,
    name text COLLATE "C" NOT NULL,
    namespace text COLLATE "C" NOT NULL,
    task text COLLATE "C" NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- The options under their API names. The columns below repeat those that hot paths read.
    options jsonb NOT NULL,
    lease_s int GENERATED ALWAYS AS (greatest((options ->> 'leaseTime')::int, 1)) STORED,
    dedup_window_s int GENERATED ALWAYS AS ((options ->> 'dedupWindowSeconds')::int) STORED,
    delay_s int GENERATED ALWAYS AS (greatest((options ->> 'delayedProcessing')::int, 0)) STORED,
    window_s int GENERATED ALWAYS AS (greatest((options ->> 'windowBuffer')::int, 0)) STORED,
    max_deliveries int GENERATED ALWAYS AS (coalesce((options ->> 'maxDeliveries')::int, 0)) STORED,
    paused boolean NOT NULL DEFAULT false,
    -- Whether a message with a time to live was ever pushed to it.
    has_expiry boolean NOT NULL DEFAULT false,
    is_encrypted boolean GENERATED ALWAYS AS (coalesce(options -> 'encryptionEnabled' = 'true', false)) STORED,
    -- Whether it has ever been, so that it may hold encrypted messages.
    was_encrypted boolean NOT NULL DEFAULT false,
    UNIQUE (tenant, name)
);
CREATE INDEX queues_encrypted ON laneway.queues (id) WHERE is_encrypted;

CREATE TABLE laneway.partitions (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    queue_id bigint NOT NULL,
    -- The retained messages are those from `tail` to just before `head`.
    tail bigint NOT NULL DEFAULT 0,
    head bigint NOT NULL DEFAULT 0,
    -- The end of the last segment that has an audience.
    addressed_end bigint NOT NULL DEFAULT 0,
    -- The end of the last segment with a message that can expire.
    expiring_end bigint NOT NULL DEFAULT 0,
    stored_bytes bigint NOT NULL DEFAULT 0,
    segment_count bigint NOT NULL DEFAULT 0,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- When the message at `tail` was written; null while the partition is empty.
    oldest_at timestamptz,
    -- When the last message was written, even if it is gone. It never falls.
    newest_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- When a delayed message was last pushed to it.
    delayed_at timestamptz,
    -- No retained message is larger, so most claims can bound a reply without reading segments.
    widest_bytes int NOT NULL DEFAULT 0,
    paused boolean NOT NULL DEFAULT false,
    name text COLLATE "C" NOT NULL,
    -- For each priority from 1 up, the offset after the last message that has it.
    priority_ends bigint[],
    UNIQUE (queue_id, name)
) WITH (fillfactor = 50, vacuum_truncate = off,
        autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 2000);

-- Consecutive messages of one partition, at most 1,000. A row changes only when it is encrypted
-- again with a new key. The first one of a partition may begin before the partition's tail.
CREATE TABLE laneway.segments (
    partition_id bigint NOT NULL,
    first_offset bigint NOT NULL,
    end_offset bigint NOT NULL,
    created_at timestamptz NOT NULL,
    earliest_expiry timestamptz,
    raw_bytes int NOT NULL,
    top_priority smallint NOT NULL DEFAULT 0,
    -- The key that its body is encrypted with, if it is.
    key_id text COLLATE "C",
    -- The only groups that are to see these messages; null for all.
    audience text[],
    -- 16 bytes a message: the hash of its transaction id. None repeats within a segment.
    id_hashes bytea NOT NULL,
    body bytea NOT NULL,
    PRIMARY KEY (partition_id, end_offset)
) WITH (toast_tuple_target = 4080, vacuum_truncate = off, toast.vacuum_truncate = off);
ALTER TABLE laneway.segments ALTER id_hashes SET STORAGE EXTERNAL, ALTER body SET STORAGE EXTERNAL;
CREATE INDEX segments_addressed ON laneway.segments (partition_id, end_offset)
    WHERE audience IS NOT NULL;
CREATE INDEX segments_by_key_id ON laneway.segments (key_id) WHERE key_id IS NOT NULL;

-- The id hashes of segments that retention deleted inside the dedup window.
CREATE TABLE laneway.spent_ids (
    partition_id bigint NOT NULL,
    first_offset bigint NOT NULL,
    end_offset bigint NOT NULL,
    queue_id bigint NOT NULL,
    created_at timestamptz NOT NULL,
    id_hashes bytea NOT NULL,
    PRIMARY KEY (partition_id, end_offset)
) WITH (toast_tuple_target = 8160, vacuum_truncate = off);
ALTER TABLE laneway.spent_ids ALTER id_hashes SET STORAGE EXTERNAL;
CREATE INDEX spent_ids_by_age ON laneway.spent_ids (queue_id, created_at);

-- One group on one queue. It has no subscription if it has only popped single partitions or
-- been moved by a seek.
CREATE TABLE laneway.groups (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    queue_id bigint NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    subscribed_at timestamptz,
    start_at timestamptz,
    mode text CHECK (mode IN ('new', 'all', 'timestamp')),
    name text COLLATE "C" NOT NULL,
    paused boolean NOT NULL DEFAULT false,
    -- A paused group starts by itself at this time, or when its lag reaches this depth.
    resume_at timestamptz,
    resume_at_depth bigint,
    max_leases int,
    -- While there is a limit: every live lease of the group, and some that have ended.
    lease_ids uuid[] NOT NULL DEFAULT '{}',
    -- Its filter: see broker/model/messagefilter.h.
    header_filter text,
    partition_pattern text,
    partition_like text,
    UNIQUE (queue_id, name),
    CHECK (num_nulls(subscribed_at, start_at, mode) IN (0, 3))
) WITH (fillfactor = 50);

-- Where a group first asked to start in something that might not exist yet: one partition,
-- or the queues that match a discovery filter ('' matches any).
CREATE TABLE laneway.early_starts (
    tenant uuid NOT NULL,
    group_name text COLLATE "C" NOT NULL,
    route text NOT NULL CHECK (route IN ('partition', 'discovery')),
    queue_or_namespace text COLLATE "C" NOT NULL,
    partition_or_task text COLLATE "C" NOT NULL,
    start_at timestamptz NOT NULL,
    asked_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (tenant, group_name, route, queue_or_namespace, partition_or_task)
);

-- Made when first needed: read a group's place through group_position(), never from here alone.
CREATE TABLE laneway.cursors (
    group_id bigint NOT NULL,
    partition_id bigint NOT NULL,
    -- The first offset that the group has not finished.
    next_offset bigint NOT NULL,
    -- Rises with every change but a lease extension. An ack names the version it was planned on.
    version bigint NOT NULL DEFAULT 0,
    consumed bigint NOT NULL DEFAULT 0,
    -- The outstanding batch. It stays after its lease expires, until the next claim.
    lease_id uuid,
    lease_end bigint,
    lease_expires_at timestamptz,
    not_before timestamptz,
    -- Messages that it passed over because they had expired.
    expired bigint NOT NULL DEFAULT 0,
    -- An offset that is known to pass the group's filter.
    sifted_offset bigint,
    -- Failures charged against the retry limit.
    failures int NOT NULL DEFAULT 0,
    -- Set by a seek and cleared by the next claim: a late ack must not undo the seek.
    fenced boolean NOT NULL DEFAULT false,
    held boolean NOT NULL DEFAULT false,
    paused boolean NOT NULL DEFAULT false,
    -- Pairs of a batch's end and how many batches had it, the highest end first. A message was
    -- delivered as often as batches ended beyond it.
    delivery_counts bigint[],
    last_error bytea,
    PRIMARY KEY (group_id, partition_id)
) WITH (fillfactor = 50, vacuum_truncate = off,
        autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 2000);

-- Leads from a lease id to the cursors it claimed. They alone say whether it is still held and
-- until when; sweep_leases() removes the row once none does.
CREATE TABLE laneway.leases (
    id uuid PRIMARY KEY,
    tenant uuid NOT NULL,
    created_at timestamptz NOT NULL,
    worker text NOT NULL,
    group_ids bigint[] NOT NULL,
    partition_ids bigint[] NOT NULL
) WITH (vacuum_truncate = off,
        autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000);

CREATE TABLE laneway.dead_letters (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    public_id uuid NOT NULL DEFAULT gen_random_uuid(),
    queue_id bigint NOT NULL,
    partition_id bigint NOT NULL,
    message_offset bigint NOT NULL,
    pushed_at timestamptz NOT NULL,
    failed_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    failures int NOT NULL,
    deliveries int NOT NULL,
    -- How often a shovel had sent the message round again.
    redrives int NOT NULL DEFAULT 0,
    -- It outlived its time to live, so a shovel leaves it.
    has_expired boolean NOT NULL DEFAULT false,
    key_id text COLLATE "C" GENERATED ALWAYS AS (
        CASE WHEN substring(body FOR 2) = '\x0102' THEN encode(substring(body FROM 3 FOR 4), 'hex') END) STORED,
    group_name text COLLATE "C" NOT NULL,
    worker text,
    id_hash bytea NOT NULL,
    -- The error with its numbers and ids masked, so that like failures count as one cause.
    signature text COLLATE "C" NOT NULL,
    -- UTF-8, but it may hold NUL, which `text` cannot.
    error bytea NOT NULL,
    -- A segment body that holds the one message.
    body bytea NOT NULL
);
ALTER TABLE laneway.dead_letters ALTER body SET STORAGE EXTERNAL;
CREATE INDEX dead_letters_by_address ON laneway.dead_letters (partition_id, id_hash);
CREATE INDEX dead_letters_by_time ON laneway.dead_letters (queue_id, failed_at, id);
CREATE INDEX dead_letters_by_key_id ON laneway.dead_letters (key_id) WHERE key_id IS NOT NULL;

-- Queues and groups whose own row is gone and whose other rows are still to be purged.
CREATE TABLE laneway.dropped (
    kind text CHECK (kind IN ('queue', 'group')),
    id bigint,
    dropped_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    PRIMARY KEY (kind, id)
);

CREATE TABLE laneway.brokers (
    id uuid PRIMARY KEY,
    name text NOT NULL,
    version text NOT NULL,
    started_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    seen_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- The ids of its encryption keys, null until it has told them, and of the one that it encrypts with.
    key_ids text[],
    current_key_id text
) WITH (fillfactor = 10);

-- One connection that makes commits. Writer 0 stands for announce().
CREATE TABLE laneway.writers (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    broker_id uuid,
    retired_at timestamptz
);
INSERT INTO laneway.writers (id) OVERRIDING SYSTEM VALUE VALUES (0);

-- One row a commit, numbered without gaps for each writer. commit() and announce() describe the
-- arrays. A void row stands where a commit did not land, and now never can.
CREATE TABLE laneway.journal (
    writer_id bigint NOT NULL,
    seq bigint NOT NULL,
    written_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    is_void boolean NOT NULL DEFAULT false,
    appends bigint[],
    moves bigint[],
    guards bigint[],
    riders bigint[],
    rider_results text[],
    claims bigint[],
    claimed_names text[],
    claimed_counts bytea[],
    changes bigint[],
    PRIMARY KEY (writer_id, seq)
) WITH (toast_tuple_target = 8160, vacuum_truncate = off,
        autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000);
ALTER TABLE laneway.journal
    ALTER appends SET STORAGE EXTERNAL, ALTER moves SET STORAGE EXTERNAL,
    ALTER claims SET STORAGE EXTERNAL, ALTER claimed_names SET STORAGE EXTERNAL;

-- When each piece of background work is next due, so that one broker of the cell does it.
CREATE TABLE laneway.chores (
    name text PRIMARY KEY,
    due_at timestamptz NOT NULL
) WITH (fillfactor = 10);
