-- Finding transaction ids by their hashes, for dedup, acks and message addresses.

-- The id hashes of the segments, stored or spent, that touch a range. They come whole, so they may
-- reach beyond it.
CREATE OR REPLACE FUNCTION laneway.id_batches(p_partition_id bigint, p_first bigint, p_end bigint)
RETURNS TABLE (first_offset bigint, id_hashes bytea) LANGUAGE sql STABLE AS $$
    SELECT s.first_offset, s.id_hashes FROM laneway.spent_ids s
    WHERE s.partition_id = p_partition_id AND s.end_offset > p_first
      AND s.end_offset < p_end + 1000 AND s.first_offset < p_end
    UNION ALL
    SELECT s.first_offset, s.id_hashes FROM laneway.segments_in(p_partition_id, p_first, p_end) s
$$;

-- Every offset in a range whose id is among `p_hashes` (16 bytes each), in no set order.
CREATE OR REPLACE FUNCTION laneway.find_ids(
    p_partition_id bigint, p_first bigint, p_end bigint, p_hashes bytea
) RETURNS TABLE (id_hash bytea, message_offset bigint) LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    -- Up to this many, searching each batch for each hash beats taking the batches apart.
    c_few CONSTANT int := 8;
    v_count CONSTANT int := length(p_hashes) / 16;
BEGIN
    IF p_first >= p_end THEN
        RETURN;
    ELSIF v_count <= c_few THEN
        RETURN QUERY
        SELECT hit.hash, hit.first_offset + hit.byte / 16
        FROM (
            SELECT w.hash, b.first_offset, position(w.hash IN b.id_hashes) - 1 AS byte
            FROM laneway.id_batches(p_partition_id, p_first, p_end) b,
                 (SELECT substring(p_hashes FROM i * 16 + 1 FOR 16) AS hash
                  FROM generate_series(0, v_count - 1) i OFFSET 0) w
            OFFSET 0
        ) hit
        WHERE hit.byte % 16 = 0 AND hit.first_offset + hit.byte / 16 BETWEEN p_first AND p_end - 1;
    ELSE
        RETURN QUERY
        SELECT stored.hash, stored.at
        FROM (
            SELECT substring(b.hashes FROM i * 16 + 1 FOR 16) AS hash, b.first_offset + i AS at
            -- The concatenation fetches a toasted value once instead of once for each id.
            FROM (SELECT k.first_offset, k.id_hashes || ''::bytea AS hashes
                  FROM laneway.id_batches(p_partition_id, p_first, p_end) k OFFSET 0) b,
                 generate_series(0, length(b.hashes) / 16 - 1) i
            OFFSET 0
        ) stored
        -- IS TRUE keeps this a hashed subplan.
        WHERE (stored.hash IN (SELECT substring(p_hashes FROM i * 16 + 1 FOR 16)
                               FROM generate_series(0, v_count - 1) i)) IS TRUE
          AND stored.at BETWEEN p_first AND p_end - 1;
    END IF;
END $$;

-- The first offset whose id is still inside a dedup window, or the head.
CREATE OR REPLACE FUNCTION laneway.dedup_start(p laneway.partitions, p_window_s int)
RETURNS bigint LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_since CONSTANT timestamptz := now() - make_interval(secs => p_window_s);
BEGIN
    IF p_window_s = 0 OR v_since > p.newest_at THEN
        RETURN p.head;
    ELSIF v_since > p.oldest_at THEN
        RETURN laneway.offset_at(p, v_since);
    END IF;
    RETURN coalesce(
        (SELECT first_offset FROM laneway.spent_ids
         WHERE partition_id = p.id AND created_at >= v_since ORDER BY end_offset LIMIT 1),
        (SELECT first_offset FROM laneway.segments
         WHERE partition_id = p.id ORDER BY end_offset LIMIT 1),
        p.head);
END $$;

-- Whether an append must go back to the broker: one of its ids is among those that the broker has
-- not cleared, or those are too many to check while others wait for the commit. `p_cleared_end` is
-- null if it has cleared none. It is volatile so that it sees what the partition lock's last holder
-- wrote. Starting before the window can only cause a closer look, never a wrong answer.
CREATE OR REPLACE FUNCTION laneway.may_repeat_ids(
    p_partition_id bigint, p_tail bigint, p_head bigint, p_cleared_end bigint, p_window_s int,
    p_hashes bytea
) RETURNS boolean LANGUAGE plpgsql VOLATILE AS $$
DECLARE
    c_few CONSTANT int := 100;
    c_most_in_commit CONSTANT int := 2000;
    v_first bigint := CASE WHEN p_cleared_end <= p_head THEN p_cleared_end END;
BEGIN
    -- One message for a small partition that the broker has forgotten, as when there are millions.
    IF length(p_hashes) = 16 AND coalesce(v_first, 0) >= greatest(p_tail, p_head - c_few) THEN
        PERFORM FROM laneway.segments
        WHERE partition_id = p_partition_id AND end_offset > coalesce(v_first, 0)
          AND position(p_hashes IN id_hashes) > 0;
        RETURN FOUND;
    END IF;
    IF v_first IS NULL THEN
        SELECT laneway.dedup_start(p, p_window_s) INTO v_first
        FROM laneway.partitions p WHERE id = p_partition_id;
    END IF;
    IF p_head - v_first > c_most_in_commit THEN
        RETURN true;
    END IF;
    RETURN EXISTS (SELECT FROM laneway.find_ids(p_partition_id, v_first, p_head, p_hashes));
END $$;

-- The delayed messages, pushed since a time and still waiting, whose ids are among `p_hashes`.
CREATE OR REPLACE FUNCTION laneway.find_delayed(
    p_partition_id bigint, p_since timestamptz, p_hashes bytea
) RETURNS TABLE (id_hash bytea, message_id uuid) LANGUAGE sql STABLE AS $$
    SELECT t.id_hash, t.message_id
    FROM generate_series(0, length(p_hashes) / 16 - 1) i,
    LATERAL (SELECT id_hash, message_id FROM laneway.timers
             WHERE partition_id = p_partition_id AND created_at >= p_since
               AND id_hash = substring(p_hashes FROM i * 16 + 1 FOR 16) LIMIT 1) t
$$;

-- Volatile for the same reason as may_repeat_ids().
CREATE OR REPLACE FUNCTION laneway.repeats_delayed(
    p_partition_id bigint, p_since timestamptz, p_hashes bytea
) RETURNS boolean LANGUAGE plpgsql VOLATILE AS $$
BEGIN
    RETURN EXISTS (SELECT FROM laneway.find_delayed(p_partition_id, p_since, p_hashes));
END $$;

-- The closer look, which takes no lock: searches each range (a null end is the head) for its own
-- hashes, within the dedup window. The one row names what it was searched against; its
-- partition_id is null if there is no such partition yet.
CREATE OR REPLACE FUNCTION laneway.find_duplicates(
    p_queue_id bigint, p_partition text, p_firsts bigint[], p_ends bigint[], p_hashes bytea[]
) RETURNS TABLE (partition_id bigint, window_s int, tail bigint, head bigint,
                 id_hashes bytea, offsets bigint[], delayed_hashes bytea, delayed_ids uuid[])
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    p laneway.partitions;
    v_start bigint;
BEGIN
    SELECT dedup_window_s INTO window_s FROM laneway.queues WHERE id = p_queue_id;
    SELECT * INTO p FROM laneway.partitions WHERE queue_id = p_queue_id AND name = p_partition;
    IF FOUND AND window_s IS NOT NULL THEN
        partition_id := p.id;
        tail := p.tail;
        head := p.head;
        v_start := laneway.dedup_start(p, window_s);
        SELECT string_agg(f.id_hash, ''), array_agg(f.message_offset) INTO id_hashes, offsets
        FROM unnest(p_firsts, p_ends, p_hashes) r (first, stop, hashes),
             laneway.find_ids(p.id, greatest(r.first, v_start), least(r.stop, p.head), r.hashes) f;
        IF p.delayed_at IS NOT NULL AND window_s > 0 THEN
            SELECT string_agg(d.id_hash, ''), array_agg(d.message_id) INTO delayed_hashes, delayed_ids
            FROM unnest(p_hashes) hashes,
                 laneway.find_delayed(p.id, now() - make_interval(secs => window_s), hashes) d;
        END IF;
    END IF;
    RETURN NEXT;
END $$;

-- Feeds a broker's dedup filters: for each range, the hashes of about `p_limit` of its first ids
-- inside the window. Nothing before `end_offset` that is inside the window has been left out.
CREATE OR REPLACE FUNCTION laneway.read_ids(
    p_partition_ids bigint[], p_windows_s int[], p_firsts bigint[], p_ends bigint[], p_limit int
) RETURNS TABLE (span bigint, first_offset bigint, end_offset bigint, id_hashes bytea)
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN QUERY
    SELECT r.span, w.first, least(r.stop, w.first + p_limit),
           (SELECT string_agg(b.id_hashes, '')
            FROM laneway.id_batches(r.id, w.first, least(r.stop, w.first + p_limit)) b)
    FROM unnest(p_partition_ids, p_windows_s, p_firsts, p_ends)
         WITH ORDINALITY r (id, window_s, first, stop, span),
    LATERAL (SELECT least(greatest(r.first, laneway.dedup_start(p, r.window_s)), r.stop) AS first
             FROM laneway.partitions p WHERE p.id = r.id OFFSET 0) w;
END $$;
