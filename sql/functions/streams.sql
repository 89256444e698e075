-- Stream queries and their state. Cycles share a lock on their query, which a reset takes alone.
-- It is an advisory lock, because sharing a row lock would make a MultiXact of every cycle.

CREATE OR REPLACE FUNCTION laneway.stream_lock_key(p_query uuid)
RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT uuid_hash_extended(p_query, 0)
$$;

-- `outcome` is fresh, kept, reset or mismatch. A mismatch changes nothing.
CREATE OR REPLACE FUNCTION laneway.register_stream_query(
    p_tenant uuid, p_name text, p_source text, p_sink text, p_hash text, p_reset boolean,
    OUT query_id uuid, OUT outcome text, OUT stored_hash text
) LANGUAGE plpgsql AS $$
DECLARE
    v_query laneway.stream_queries;
BEGIN
    INSERT INTO laneway.stream_queries (tenant, name, source_queue, sink_queue, config_hash)
    VALUES (p_tenant, p_name, p_source, p_sink, p_hash)
    ON CONFLICT DO NOTHING RETURNING id INTO query_id;
    IF FOUND THEN
        outcome := 'fresh';
        RETURN;
    END IF;

    SELECT * INTO v_query FROM laneway.stream_queries
    WHERE tenant = p_tenant AND name = p_name FOR NO KEY UPDATE;
    query_id := v_query.id;
    stored_hash := v_query.config_hash;
    outcome := CASE WHEN stored_hash = p_hash THEN 'kept'
                    WHEN p_reset THEN 'reset' ELSE 'mismatch' END;
    IF outcome = 'reset' THEN
        PERFORM pg_advisory_xact_lock(laneway.stream_lock_key(v_query.id));
        DELETE FROM laneway.stream_state s WHERE s.query_id = v_query.id;
    END IF;
    IF outcome <> 'mismatch' THEN
        UPDATE laneway.stream_queries
        SET source_queue = p_source, sink_queue = p_sink, config_hash = p_hash
        WHERE id = v_query.id;
    END IF;
END $$;

-- Whether every check among the operations holds. The caller has locked the partition's state.
CREATE OR REPLACE FUNCTION laneway.stream_state_holds(
    p_query uuid, p_partition uuid, p_ops laneway.state_op[]
) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN NOT EXISTS (
        SELECT FROM unnest(p_ops) o
        WHERE o.is_check AND o.value IS DISTINCT FROM (
            SELECT s.value FROM laneway.stream_state s
            WHERE s.query_id = p_query AND s.partition_uuid = p_partition
              AND s.key = o.key COLLATE "C"));
END $$;

-- Of several operations on one key, the last decides.
CREATE OR REPLACE FUNCTION laneway.apply_stream_state(
    p_query uuid, p_partition uuid, p_ops laneway.state_op[]
) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    WITH decisive AS MATERIALIZED (
        SELECT DISTINCT ON (key COLLATE "C") key, value, window_end
        FROM unnest(p_ops) WITH ORDINALITY WHERE NOT is_check
        ORDER BY key COLLATE "C", ordinality DESC
    ), deleted AS (
        DELETE FROM laneway.stream_state
        WHERE query_id = p_query AND partition_uuid = p_partition
          AND key = ANY (ARRAY(SELECT key FROM decisive WHERE value IS NULL))
    )
    INSERT INTO laneway.stream_state (query_id, partition_uuid, key, value, window_end, updated_at)
    SELECT p_query, p_partition, key, value, laneway.decimal_of(window_end), clock_timestamp()
    FROM decisive WHERE value IS NOT NULL
    ON CONFLICT (query_id, partition_uuid, key) DO UPDATE
    SET value = excluded.value, window_end = excluded.window_end, updated_at = excluded.updated_at;
END $$;

-- The rows that pass every filter, by key. No keys, an empty prefix and a null time pass all.
CREATE OR REPLACE FUNCTION laneway.read_stream_state(
    p_tenant uuid, p_query uuid, p_partition uuid, p_keys text[], p_prefix text, p_ripe_ms numeric
) RETURNS SETOF laneway.stream_state LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    RETURN QUERY
    SELECT * FROM laneway.stream_state
    WHERE EXISTS (SELECT FROM laneway.stream_queries WHERE id = p_query AND tenant = p_tenant)
      AND query_id = p_query AND partition_uuid = p_partition
      AND (cardinality(p_keys) = 0 OR key = ANY (p_keys))
      AND starts_with(key, p_prefix)
      AND (p_ripe_ms IS NULL OR window_end <= p_ripe_ms)
    ORDER BY key;
END $$;

-- The partitions whose `__due__` time has come, and in which the group has finished every message
-- written before `now_ms`. Each is written to, though not changed: an append that holds the row makes
-- it skip the partition, and one that has its time but not yet the row then starts again.
CREATE OR REPLACE FUNCTION laneway.due_stream_partitions(
    p_tenant uuid, p_query uuid, p_group text, p_after uuid
) RETURNS json LANGUAGE plpgsql SET enable_seqscan = off SET jit = off AS $$
DECLARE
    c_page CONSTANT int := 200;
    c_now_ms CONSTANT bigint := floor(extract(epoch FROM clock_timestamp()) * 1000);
    v_due uuid[];
BEGIN
    v_due := ARRAY(
        SELECT s.partition_uuid FROM laneway.stream_state s
        WHERE EXISTS (SELECT FROM laneway.stream_queries WHERE id = p_query AND tenant = p_tenant)
          AND s.query_id = p_query AND s.partition_uuid > p_after AND s.key = '__due__'
          AND CASE
              WHEN coalesce(laneway.decimal_of(s.value) > c_now_ms, true) THEN false
              -- A partition that has been deleted gets no more messages.
              WHEN NOT EXISTS (
                  SELECT FROM laneway.partitions p
                  JOIN laneway.queues q ON q.id = p.queue_id AND q.tenant = p_tenant
                  WHERE p.id = laneway.partition_key(s.partition_uuid)) THEN true
              ELSE EXISTS (
                  SELECT FROM laneway.partitions p
                  JOIN laneway.groups g ON g.queue_id = p.queue_id AND g.name = p_group
                  LEFT JOIN laneway.cursors c ON c.group_id = g.id AND c.partition_id = p.id
                  WHERE p.id = laneway.partition_key(s.partition_uuid)
                    AND laneway.group_position(g, p, c.next_offset) >= p.head
                  FOR NO KEY UPDATE OF p SKIP LOCKED)
          END
        ORDER BY s.partition_uuid LIMIT c_page);
    UPDATE laneway.partitions p SET head = head
    WHERE p.id = ANY (ARRAY(SELECT laneway.partition_key(due) FROM unnest(v_due) due))
      AND EXISTS (SELECT FROM laneway.queues q WHERE q.id = p.queue_id AND q.tenant = p_tenant OFFSET 0);
    RETURN json_build_object('success', true, 'now_ms', c_now_ms, 'partition_ids', v_due,
                             'next_after', v_due[c_page]);
END $$;
