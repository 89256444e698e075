-- The arguments of commit(). The broker sends them in binary, field by field, so their order and
-- types are part of its protocol. A `unit` numbers the parts that stand or fall together.

CREATE TYPE laneway.append AS (
    unit int,
    -- The broker's hash of the queue and partition names, repeated in the journal.
    lane bigint,
    queue_id bigint,
    partition_name text,
    message_count int,
    segment_count int,
    stored_bytes bigint,
    widest_bytes int,
    top_priority int,
    audience text[],
    ignores_dedup boolean,
    -- Whether any of its bodies is not encrypted.
    is_plain boolean,
    -- The broker knows that none of the ids is among that partition's messages before
    -- `cleared_end`, for a dedup window of that length.
    cleared_partition_id bigint,
    cleared_window_s int,
    cleared_end bigint,
    -- Those of its segments, and then those of its delayed messages.
    id_hashes bytea
);

CREATE TYPE laneway.new_segment AS (
    -- Its append's place in the array, and how many of that append's messages come before it.
    append int,
    skip int,
    message_count int,
    raw_bytes int,
    top_priority int,
    shortest_ttl_s int,
    key_id text,
    body bytea
);

-- A unit that is one ordinary segment, for a partition that the broker knows.
CREATE TYPE laneway.express_append AS (
    lane bigint,
    queue_id bigint,
    partition_id bigint,
    cleared_end bigint,
    cleared_window_s int,
    message_count int,
    raw_bytes int,
    widest_bytes int,
    partition_name text,
    key_id text,
    id_hashes bytea,
    body bytea
);

-- What few appends have, kept apart so that the others do not pay for it. The ends count from the
-- append's first message; zero is none.
CREATE TYPE laneway.append_extra AS (
    append int,
    expiring_end int,
    priority_ends int[],
    has_delayed boolean
);

CREATE TYPE laneway.delayed_message AS (
    append int,
    message_id uuid,
    delay_ms bigint,
    deliver_at timestamptz,
    id_hash bytea,
    body bytea
);

-- What lock_appends() learns about an append.
CREATE TYPE laneway.append_slot AS (
    unit int,
    verdict int,
    tid tid,
    partition_id bigint,
    first_offset bigint,
    written_at timestamptz,
    -- Whether all the partition's earlier ids have left the dedup window that the broker named.
    ids_lapsed boolean
);

-- A cursor's next state, decided by the broker from the state at `version`.
CREATE TYPE laneway.move AS (
    unit int,
    group_id bigint,
    partition_id bigint,
    version bigint,
    needs_live_lease boolean,
    next_offset bigint,
    releases boolean,
    failures int,
    consumed bigint,
    error bytea,
    wait_ms bigint,
    holds boolean,
    expired bigint,
    is_sifted boolean
);

-- A unit that is one move, which ends a batch and leaves no failure behind.
CREATE TYPE laneway.express_move AS (
    group_id bigint,
    partition_id bigint,
    version bigint,
    next_offset bigint,
    consumed bigint,
    needs_live_lease boolean
);

CREATE TYPE laneway.new_dead_letter AS (
    unit int,
    queue_id bigint,
    partition_id bigint,
    group_name text,
    message_offset bigint,
    pushed_at timestamptz,
    failures int,
    deliveries int,
    redrives int,
    has_expired boolean,
    worker text,
    id_hash bytea,
    signature text,
    error bytea,
    body bytea
);

-- A condition on a unit: a lease must be live, or a row must exist and is then deleted.
CREATE TYPE laneway.guard AS (
    unit int,
    tenant uuid,
    lease_id uuid,
    -- 1 dead_letters, 2 timers, 3 inbox, 4 operation_items, 5 audit, 6 spool_tickets.
    row_table int,
    row_id bigint
);

-- One partition that a pop may take messages from. Its unit is the pop.
CREATE TYPE laneway.claim AS (
    unit int,
    group_id bigint,
    partition_id bigint,
    -- If the end is set: the range to take, which the broker has looked through, and until when
    -- none of its messages has expired.
    sifted_first bigint,
    sifted_end bigint,
    sifted_until timestamptz,
    -- For the express path: its part of the batch, and whether to take that if there is more.
    share int,
    may_cut boolean,
    -- For the whole pop, and alike in all its claims from here on.
    batch int,
    max_partitions int,
    -- Null when the messages are acked as they are delivered.
    lease_id uuid,
    lease_s int,
    on_queue_route boolean,
    holds_messages boolean,
    worker text
);

-- What claim() decides about one of them.
CREATE TYPE laneway.claim_outcome AS (
    verdict int,
    tid tid,
    tenant uuid,
    group_id bigint,
    partition_id bigint,
    name text,
    first_offset bigint,
    end_offset bigint,
    head bigint,
    version bigint,
    lease_id uuid,
    worker text,
    -- When the lease expires, or the messages are due.
    until timestamptz,
    failures int,
    priority int,
    rest_priority int,
    delivery_counts bigint[],
    -- Its one message may be poison, and must have its pop to itself.
    is_suspect boolean,
    -- At most what the claimed messages take in a reply.
    bytes bigint
);

-- An encrypted body and where it rests, for the rotation of keys.
CREATE TYPE laneway.stored_body AS (
    -- The table.
    home text,
    -- A segment's partition and end offset, or another row's queue and id.
    owner_id bigint,
    id bigint,
    -- That of the body as it is stored now.
    header bytea,
    body bytea
);
