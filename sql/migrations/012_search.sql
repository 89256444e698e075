-- Consecutive messages of one segment that a scan is to look at. A part without messages has no
-- body, and only says how far the scan has come.
CREATE TYPE laneway.scan_part AS (
    partition_id bigint,
    partition text,
    first_offset bigint,
    end_offset bigint,
    created_at timestamptz,
    segment_first bigint,
    audience json,
    body bytea
);

-- What one step of a search is given.
CREATE TYPE laneway.search AS (
    tenant uuid,
    text text,
    -- The text as a transaction id, as a UUID if it is one, and the time in a version 7 UUID.
    id_hash bytea,
    id uuid,
    minted_at timestamptz,
    -- Zero, or the `next_position` of the step before.
    position bigint
);

-- One row of what the step gives. With a body, it is a candidate for the broker to look into.
CREATE TYPE laneway.search_row AS (
    item json,
    body bytea,
    partition_id bigint,
    first_offset bigint,
    -- Only in a last row that says there is more to do, with the millionths that are done.
    next_position bigint,
    done int
);
