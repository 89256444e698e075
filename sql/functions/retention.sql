-- Chores that delete messages. Each call is one bounded step: it goes on from `p_after` (null to
-- begin), does about `p_limit` rows of work, and returns where to go on from, or null at the end.
-- None waits long for a partition that is locked; the next round meets it again.

-- Deletes a locked partition's messages before `p_tail`, at most `p_limit` segments of them, and
-- returns how many segments went. Ids that are inside the dedup window outlive their segment.
CREATE OR REPLACE FUNCTION laneway.trim_partition(
    p laneway.partitions, p_tail bigint, p_dedup_window_s int, p_limit int
) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
    v_count int;
    v_bytes bigint;
    v_end bigint;
BEGIN
    WITH deleted AS (
        DELETE FROM laneway.segments WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM laneway.segments
            WHERE partition_id = p.id AND end_offset > p.tail AND end_offset <= p_tail
            ORDER BY end_offset LIMIT p_limit))
        RETURNING first_offset, end_offset, created_at, id_hashes, length(body) AS bytes
    ), kept AS (
        INSERT INTO laneway.spent_ids
            (partition_id, first_offset, end_offset, queue_id, created_at, id_hashes)
        SELECT p.id, first_offset, end_offset, p.queue_id, created_at, id_hashes FROM deleted
        WHERE created_at >= now() - make_interval(secs => p_dedup_window_s)
    )
    SELECT count(*), coalesce(sum(bytes), 0), max(end_offset) INTO v_count, v_bytes, v_end
    FROM deleted;

    IF v_count = p_limit THEN
        p_tail := v_end;
    END IF;
    UPDATE laneway.partitions
    SET tail = p_tail, stored_bytes = stored_bytes - v_bytes, segment_count = segment_count - v_count,
        oldest_at = laneway.time_at(p.id, p_tail),
        widest_bytes = CASE WHEN p_tail = head THEN 0 ELSE widest_bytes END
    WHERE id = p.id;
    RETURN v_count;
END $$;

-- Locks a partition, waiting about as long as a push holds it: a busy one is hardly ever free. The
-- caller must hold no other. Null if it stays locked or is gone.
CREATE OR REPLACE FUNCTION laneway.await_partition(p_id bigint)
RETURNS laneway.partitions LANGUAGE plpgsql SET lock_timeout = '20ms' AS $$
BEGIN
    RETURN (SELECT p FROM laneway.partitions p WHERE id = p_id FOR NO KEY UPDATE);
EXCEPTION WHEN lock_not_available THEN
    RETURN NULL;
END $$;

-- Applies retentionSeconds, completedRetentionSeconds and maxWaitTimeSeconds. Its place is a
-- queue's key and a partition's name, with a space between.
CREATE OR REPLACE FUNCTION laneway.apply_retention(p_after text, p_limit int)
RETURNS text LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    -- Trimming a partition costs about as much as deleting this many of its segments.
    c_trim_cost CONSTANT int := 20;
    c_wait_cost CONSTANT int := 500;
    -- Pushes wait for every partition that a step has trimmed, so it ends soon after the first.
    c_most_segments CONSTANT int := least(p_limit, 100);
    c_longest_hold CONSTANT interval := '2 ms';
    v_held_since timestamptz;
    v_queue_id CONSTANT bigint := coalesce(split_part(p_after, ' ', 1), '0');
    v_name CONSTANT text := coalesce(substring(p_after FROM position(' ' IN p_after) + 1), '');
    v_work int := 0;
    v_tail bigint;
    v_aged_tail bigint;
    v_aged bigint;
    v_trimmed bigint;
    v_segments int;
    v_locked laneway.partitions;
    q record;
    p laneway.partitions;
BEGIN
    FOR q IN
        SELECT * FROM (
            SELECT id, dedup_window_s,
                   CASE WHEN wait_s > 0 AND NOT (enabled AND any_s BETWEEN 1 AND wait_s)
                        THEN 'eviction' ELSE 'retention' END AS any_reason,
                   now() - make_interval(secs => least(
                       CASE WHEN enabled AND any_s > 0 THEN any_s END,
                       CASE WHEN wait_s > 0 THEN wait_s END)) AS any_before,
                   now() - make_interval(secs =>
                       CASE WHEN enabled AND completed_s > 0 THEN completed_s END) AS completed_before
            FROM laneway.queues,
            LATERAL (SELECT (options -> 'retentionEnabled')::boolean AS enabled,
                            (options -> 'retentionSeconds')::int AS any_s,
                            (options -> 'completedRetentionSeconds')::int AS completed_s,
                            (options -> 'maxWaitTimeSeconds')::int AS wait_s) o
            WHERE id >= v_queue_id) limits
        WHERE coalesce(any_before, completed_before) IS NOT NULL
        ORDER BY id
    LOOP
        FOR p IN
            SELECT * FROM laneway.partitions
            WHERE queue_id = q.id AND name >= CASE WHEN q.id = v_queue_id THEN v_name ELSE '' END
            ORDER BY name
        LOOP
            IF v_work >= p_limit OR clock_timestamp() > v_held_since + c_longest_hold THEN
                RETURN q.id || ' ' || p.name;
            END IF;
            v_work := v_work + 1;
            CONTINUE WHEN NOT coalesce(p.oldest_at < greatest(q.any_before, q.completed_before), false);

            v_tail := CASE WHEN p.oldest_at < q.any_before THEN laneway.offset_at(p, q.any_before) END;
            v_aged_tail := v_tail;
            IF p.oldest_at < q.completed_before THEN
                SELECT greatest(v_tail, least(coalesce(min(laneway.group_position(g, p, c.next_offset)), 0),
                                              laneway.offset_at(p, q.completed_before)))
                INTO v_tail
                FROM laneway.groups g
                LEFT JOIN LATERAL (SELECT next_offset FROM laneway.cursors
                                   WHERE group_id = g.id AND partition_id = p.id OFFSET 0) c ON true
                WHERE g.queue_id = q.id;
            END IF;
            CONTINUE WHEN v_tail <= p.tail;

            SELECT * INTO v_locked FROM laneway.partitions WHERE id = p.id FOR NO KEY UPDATE SKIP LOCKED;
            IF NOT FOUND AND v_held_since IS NOT NULL THEN
                RETURN q.id || ' ' || p.name;
            ELSIF NOT FOUND THEN
                v_locked := laneway.await_partition(p.id);
                v_work := v_work + c_wait_cost;
            END IF;
            CONTINUE WHEN v_locked.id IS NULL;
            p := v_locked;
            IF v_held_since IS NULL THEN
                v_held_since := clock_timestamp();
                -- A step that a crash undoes is done again, so the locks need not outlast a flush.
                PERFORM set_config('synchronous_commit', 'off', true);
            END IF;
            CONTINUE WHEN v_tail <= p.tail;
            v_segments := laneway.trim_partition(p, v_tail, q.dedup_window_s, c_most_segments);
            v_work := v_work + c_trim_cost + v_segments;
            SELECT tail - p.tail INTO v_trimmed FROM laneway.partitions WHERE id = p.id;
            v_aged := least(greatest(v_aged_tail - p.tail, 0), v_trimmed);
            PERFORM laneway.record_removal(q.id, q.any_reason, v_aged),
                    laneway.record_removal(q.id, 'completed', v_trimmed - v_aged);
            IF v_segments = c_most_segments THEN
                RETURN q.id || ' ' || p.name;
            END IF;
        END LOOP;
    END LOOP;
    RETURN NULL;
END $$;

CREATE OR REPLACE FUNCTION laneway.expire_ids(p_after text, p_limit int)
RETURNS text LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off AS $$
DECLARE
    v_deleted bigint;
BEGIN
    DELETE FROM laneway.spent_ids WHERE ctid = ANY (ARRAY(
        SELECT old.ctid FROM laneway.queues q,
        LATERAL (SELECT ctid FROM laneway.spent_ids
                 WHERE queue_id = q.id
                   AND created_at < now() - make_interval(secs => q.dedup_window_s)
                 LIMIT p_limit) old
        LIMIT p_limit));
    GET DIAGNOSTICS v_deleted = ROW_COUNT;
    RETURN CASE WHEN v_deleted = p_limit THEN '' END;
END $$;

-- Removes partitions that have been empty and idle for `p_idle_s`, unless they are paused or a dead
-- letter, remembered id or delayed message still names them.
CREATE OR REPLACE FUNCTION laneway.remove_idle_partitions(p_after text, p_limit int, p_idle_s bigint)
RETURNS text LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    v_after CONSTANT bigint := coalesce(p_after, '0');
    v_last bigint;
    v_queue_ids bigint[];
BEGIN
    SELECT id INTO v_last FROM laneway.partitions
    WHERE id > v_after ORDER BY id OFFSET p_limit - 1 LIMIT 1;
    WITH removed AS (
        DELETE FROM laneway.partitions WHERE id = ANY (ARRAY(
            SELECT p.id FROM laneway.partitions p
            WHERE p.id > v_after AND p.id <= coalesce(v_last, 9223372036854775807)
              AND NOT p.paused AND p.tail = p.head
              AND p.newest_at < now() - make_interval(secs => p_idle_s)
              AND NOT EXISTS (SELECT FROM laneway.dead_letters WHERE partition_id = p.id)
              AND NOT EXISTS (SELECT FROM laneway.discarded_letters WHERE partition_id = p.id)
              AND NOT EXISTS (SELECT FROM laneway.spent_ids WHERE partition_id = p.id)
              AND NOT EXISTS (SELECT FROM laneway.timers
                              WHERE partition_id = p.id AND id_hash IS NOT NULL)
            FOR UPDATE SKIP LOCKED))
        RETURNING id, queue_id
    ), cursors AS (
        DELETE FROM laneway.cursors c USING removed r JOIN laneway.groups g USING (queue_id)
        WHERE c.group_id = g.id AND c.partition_id = r.id
    )
    SELECT array_agg(queue_id) INTO v_queue_ids FROM removed;
    PERFORM laneway.record_removal(id, 'partition', count(*)) FROM unnest(v_queue_ids) id GROUP BY id;
    RETURN v_last;
END $$;

-- Deletes what dropped queues and groups left behind. The note of a drop stays until any commit
-- that began before it must have ended, so that nothing written late is missed.
CREATE OR REPLACE FUNCTION laneway.purge_dropped(p_after text, p_limit int)
RETURNS text LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off AS $$
DECLARE
    v_drop laneway.dropped;
    v_ids bigint[];
    v_left int := p_limit;
    v_deleted int;
BEGIN
    FOR v_drop IN SELECT * FROM laneway.dropped FOR UPDATE SKIP LOCKED LOOP
        IF v_drop.kind = 'group' THEN
            WITH cursors AS (
                DELETE FROM laneway.cursors WHERE ctid = ANY (ARRAY(
                    SELECT ctid FROM laneway.cursors WHERE group_id = v_drop.id LIMIT v_left))
                RETURNING 1)
            SELECT count(*) INTO v_deleted FROM cursors;
        ELSE
            v_ids := ARRAY(SELECT id FROM laneway.partitions WHERE queue_id = v_drop.id
                           ORDER BY name LIMIT v_left);
            WITH segments AS (
                DELETE FROM laneway.segments WHERE ctid = ANY (ARRAY(
                    SELECT ctid FROM laneway.segments WHERE partition_id = ANY (v_ids) LIMIT v_left))
                RETURNING 1
            ), ids AS (
                DELETE FROM laneway.spent_ids WHERE ctid = ANY (ARRAY(
                    SELECT ctid FROM laneway.spent_ids WHERE queue_id = v_drop.id LIMIT v_left))
                RETURNING 1
            ), letters AS (
                DELETE FROM laneway.dead_letters WHERE ctid = ANY (ARRAY(
                    SELECT ctid FROM laneway.dead_letters WHERE queue_id = v_drop.id LIMIT v_left))
                RETURNING 1
            ), bin AS (
                DELETE FROM laneway.discarded_letters WHERE ctid = ANY (ARRAY(
                    SELECT ctid FROM laneway.discarded_letters WHERE queue_id = v_drop.id LIMIT v_left))
                RETURNING 1)
            SELECT count(*) INTO v_deleted
            FROM (TABLE segments UNION ALL TABLE ids UNION ALL TABLE letters UNION ALL TABLE bin) deleted;

            PERFORM FROM laneway.partitions WHERE id = ANY (v_ids) FOR UPDATE;
            DELETE FROM laneway.partitions p WHERE p.id = ANY (v_ids)
                AND NOT EXISTS (SELECT FROM laneway.segments WHERE partition_id = p.id OFFSET 0);
            v_deleted := v_deleted + cardinality(v_ids);
        END IF;

        IF v_deleted = 0 AND v_drop.dropped_at < now() - interval '2 min' THEN
            DELETE FROM laneway.dropped WHERE (kind, id) = (v_drop.kind, v_drop.id);
        END IF;
        v_left := v_left - v_deleted;
        IF v_left <= 0 THEN
            RETURN '';
        END IF;
    END LOOP;
    RETURN NULL;
END $$;
