-- Unless it is encrypted, a letter's body is stored as plain frames, which SQL can search, and
-- PostgreSQL compresses it.
ALTER TABLE laneway.dead_letters
    ALTER body SET STORAGE EXTENDED,
    ADD cause bigint GENERATED ALWAYS AS (hashtextextended(signature, 0)) STORED,
    -- For a message that was redriven and failed again: the offset that it first had in this
    -- partition, and the operation that redrove it.
    ADD original_offset bigint,
    ADD redriven_by uuid;
ALTER TYPE laneway.new_dead_letter ADD ATTRIBUTE original_offset bigint, ADD ATTRIBUTE redriven_by uuid;

-- With the columns after `id`, a filter passes over letters without reading them.
DROP INDEX laneway.dead_letters_by_time;
CREATE INDEX dead_letters_by_time
    ON laneway.dead_letters (queue_id, failed_at, id, group_name, partition_id);
CREATE INDEX dead_letters_by_cause
    ON laneway.dead_letters (queue_id, cause, failed_at, id, group_name, partition_id);
CREATE INDEX dead_letters_by_public_id ON laneway.dead_letters (public_id);

-- The bin. A discarded letter moves here, so that nothing which reads dead_letters has to know.
CREATE TABLE laneway.discarded_letters (
    LIKE laneway.dead_letters INCLUDING INDEXES INCLUDING STORAGE,
    discarded_at timestamptz NOT NULL,
    -- The operation, whose undo restores it.
    discarded_by uuid NOT NULL
);
CREATE INDEX discarded_letters_by_age ON laneway.discarded_letters (discarded_at);
CREATE INDEX dead_letters_redriven ON laneway.dead_letters (redriven_by) WHERE redriven_by IS NOT NULL;

CREATE VIEW laneway.letters AS
SELECT *, NULL::timestamptz AS discarded_at, NULL::uuid AS discarded_by, false AS is_binned
FROM laneway.dead_letters
UNION ALL
SELECT *, true FROM laneway.discarded_letters;

-- How many letters failed in each ten minutes: the sum of the rows with that key. Every statement
-- adds rows of its own, so commits never wait for each other here, and a chore folds them into
-- entry 0.
CREATE TABLE laneway.letter_tallies (
    queue_id bigint,
    is_binned boolean,
    bucket timestamptz,
    cause bigint,
    entry bigserial,
    letters bigint NOT NULL,
    group_name text COLLATE "C",
    PRIMARY KEY (queue_id, is_binned, bucket, cause, group_name, entry)
) WITH (vacuum_truncate = off,
        autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 2000);
CREATE INDEX letter_tallies_unfolded ON laneway.letter_tallies (entry) WHERE entry > 0;
INSERT INTO laneway.letter_tallies (queue_id, is_binned, bucket, cause, group_name, entry, letters)
SELECT queue_id, false, date_bin('10 min', failed_at, 'epoch'), cause, group_name, 0, count(*)
FROM laneway.dead_letters GROUP BY 1, 3, 4, 5;

-- A null matches any.
CREATE TYPE laneway.letter_filter AS (
    -- Those of the tenant's queues that may have such letters.
    queue_ids bigint[],
    is_binned boolean,
    group_name text COLLATE "C",
    partition text COLLATE "C",
    cause bigint,
    words text,
    failed_from timestamptz,
    failed_before timestamptz,
    ids uuid[]
);
