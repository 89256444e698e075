-- laneway.push(), for applications that share the database, and the inbox that it writes to.
-- It takes no lock that a broker needs and sends no NOTIFY, which would serialise the callers'
-- commits, so the caller's transaction may last as long as it likes.

-- Returns the transaction id. The limits are those of the broker's model/limits.h.
CREATE OR REPLACE FUNCTION laneway.push(
    queue text, partition text, payload text, transaction_id text DEFAULT NULL
) RETURNS text LANGUAGE plpgsql SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET standard_conforming_strings = on AS $$
DECLARE
    c_partition CONSTANT text := coalesce(partition, 'Default');
    c_payload CONSTANT bytea := convert_to(payload, 'UTF8');
    c_transaction_id CONSTANT text := coalesce(
        transaction_id,
        (SELECT encode(sha256(c_payload), 'hex') FROM laneway.queues q
         WHERE q.tenant = laneway.default_tenant() AND q.name = push.queue
           AND q.options -> 'dedupByContent' = 'true'),
        gen_random_uuid()::text);
BEGIN
    PERFORM laneway.check_pushed_name('queue', queue, 512),
            laneway.check_pushed_name('partition', c_partition, 512),
            laneway.check_pushed_name('transaction_id', c_transaction_id, 65535);
    IF payload IS NULL THEN
        RAISE 'laneway.push: payload is required' USING ERRCODE = 'null_value_not_allowed';
    ELSIF length(c_payload) > 4194304 THEN
        RAISE 'laneway.push: payload exceeds the 4194304-byte limit'
            USING ERRCODE = 'program_limit_exceeded';
    ELSIF laneway.nests_deeper(payload, 512) THEN
        RAISE 'laneway.push: payload exceeds the 512-level limit on nesting'
            USING ERRCODE = 'program_limit_exceeded';
    ELSIF laneway.is_flagged(laneway.default_tenant(), queue) THEN
        RAISE 'laneway.push: % is flagged for encryption, and the database has no key; push through a broker',
            queue USING ERRCODE = 'object_not_in_prerequisite_state';
    END IF;
    -- The cast checks the syntax, and its error says where the fault is.
    PERFORM payload::json;

    INSERT INTO laneway.inbox (tenant, queue, partition, transaction_id, payload)
    VALUES (laneway.default_tenant(), push.queue, c_partition, c_transaction_id, c_payload);
    RETURN c_transaction_id;
END $$;

CREATE OR REPLACE FUNCTION laneway.push(
    queue text, partition text, payload json, transaction_id text DEFAULT NULL
) RETURNS text LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT laneway.push($1, $2, $3::text, $4)
$$;

CREATE OR REPLACE FUNCTION laneway.push(
    queue text, partition text, payload jsonb, transaction_id text DEFAULT NULL
) RETURNS text LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT laneway.push($1, $2, $3::text, $4)
$$;

CREATE OR REPLACE FUNCTION laneway.default_tenant() RETURNS uuid LANGUAGE sql IMMUTABLE AS $$
    SELECT '00000000-0000-0000-0000-000000000001'::uuid
$$;

CREATE OR REPLACE FUNCTION laneway.check_pushed_name(p_field text, p_name text, p_most_bytes int)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    c_fault CONSTANT text := CASE
        WHEN coalesce(p_name, '') = '' THEN 'must not be empty'
        WHEN length(convert_to(p_name, 'UTF8')) > p_most_bytes
            THEN format('exceeds the %s-byte limit', p_most_bytes)
        WHEN p_name COLLATE "C" ~ '[\x01-\x1f]' THEN 'must not hold control characters' END;
BEGIN
    IF c_fault IS NOT NULL THEN
        RAISE 'laneway.push: % %', p_field, c_fault USING ERRCODE = 'invalid_parameter_value';
    END IF;
END $$;

-- Whether JSON text has more than `p_levels` of arrays and objects within each other.
CREATE OR REPLACE FUNCTION laneway.nests_deeper(p_json text, p_levels int)
RETURNS boolean LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF octet_length(p_json) - octet_length(translate(p_json, '[{', '')) <= p_levels THEN
        RETURN false;
    END IF;
    -- Without its escaped quotes, every other piece between quotes is outside all strings.
    RETURN EXISTS (
        SELECT FROM (
            SELECT sum(CASE WHEN mark IN ('[', '{') THEN 1 ELSE -1 END)
                   OVER (ROWS UNBOUNDED PRECEDING) AS depth
            FROM string_to_table((
                SELECT string_agg(piece, '')
                FROM string_to_table(replace(replace(p_json, '\\', ''), '\"', ''), '"')
                     WITH ORDINALITY pieces (piece, place)
                WHERE place % 2 = 1), NULL) mark
            WHERE mark IN ('[', '{', ']', '}')) marks
        WHERE depth > p_levels);
END $$;

-- The committed rows, oldest first. No place is kept, so one that commits late is not missed.
CREATE OR REPLACE FUNCTION laneway.waiting_inbox(p_busy text[], p_limit int, p_bytes int)
RETURNS TABLE (id bigint, lane text, tenant uuid, queue text, partition text, transaction_id text,
               payload bytea, trace_id text, envelope bytea)
LANGUAGE sql STABLE SET enable_seqscan = off SET enable_bitmapscan = off AS $$
    SELECT id, laneway.lane_name(tenant, queue, partition), tenant, queue, partition,
           transaction_id, payload, trace_id, envelope
    FROM (SELECT *, sum(bytes) OVER (ORDER BY id) - bytes AS bytes_before
          FROM (SELECT *, length(payload) + octet_length(transaction_id) AS bytes FROM laneway.inbox
                WHERE error IS NULL AND laneway.lane_name(tenant, queue, partition) <> ALL (p_busy)
                ORDER BY id LIMIT p_limit) oldest) weighed
    WHERE bytes_before < p_bytes
    ORDER BY id
$$;

CREATE OR REPLACE FUNCTION laneway.refuse_inbox_row(p_id bigint, p_error text)
RETURNS void LANGUAGE sql SET enable_seqscan = off AS $$
    UPDATE laneway.inbox SET error = p_error
    WHERE id = (SELECT id FROM laneway.inbox WHERE id = p_id FOR NO KEY UPDATE SKIP LOCKED)
$$;
