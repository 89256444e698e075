-- Locks each append's partition, making it if need be, and checks the ids that the broker could
-- not vouch for. The time is read under the lock, so it never falls within a partition.
CREATE OR REPLACE FUNCTION laneway.lock_appends(
    p_appends laneway.append[], OUT slots laneway.append_slot[], OUT failed_units int[]
) LANGUAGE plpgsql AS $$
DECLARE
    c_done CONSTANT int := 0;
    c_busy CONSTANT int := 2;
    c_gone CONSTANT int := 3;
    c_recheck CONSTANT int := 4;
BEGIN
    FOR v_pass IN 1..2 LOOP
        SELECT array_agg(ROW(unit, verdict, tid, id, head, written_at, lapsed)::laneway.append_slot),
               array_agg(unit) FILTER (WHERE verdict <> c_done)
        INTO slots, failed_units
        FROM (
            SELECT a.unit, p.ctid AS tid, p.id, p.head,
                   greatest(clock_timestamp(), p.newest_at) AS written_at,
                   p.newest_at < now() - make_interval(secs => a.cleared_window_s) AS lapsed,
                   CASE WHEN q.since IS NULL OR a.is_plain AND q.is_encrypted THEN c_gone
                        WHEN p.id IS NULL THEN c_busy
                        WHEN q.dedup_window_s = 0 OR a.ignores_dedup THEN c_done
                        WHEN (p.delayed_at >= q.since) IS TRUE
                             AND laneway.repeats_delayed(p.id, q.since, a.id_hashes) THEN c_recheck
                        WHEN p.head = 0 OR p.newest_at < q.since THEN c_done
                        WHEN (a.cleared_partition_id, a.cleared_window_s, a.cleared_end)
                             = (p.id, q.dedup_window_s, p.head) THEN c_done
                        WHEN laneway.may_repeat_ids(p.id, p.tail, p.head,
                                 CASE WHEN (a.cleared_partition_id, a.cleared_window_s)
                                           = (p.id, q.dedup_window_s) THEN a.cleared_end END,
                                 q.dedup_window_s, a.id_hashes)
                            THEN c_recheck
                        ELSE c_done END AS verdict
            FROM unnest(p_appends) WITH ORDINALITY a
            LEFT JOIN LATERAL (
                SELECT is_encrypted, dedup_window_s, now() - make_interval(secs => dedup_window_s) AS since
                FROM laneway.queues WHERE id = a.queue_id OFFSET 0) q ON true
            LEFT JOIN LATERAL (
                SELECT ctid, id, tail, head, newest_at, delayed_at FROM laneway.partitions
                WHERE queue_id = a.queue_id AND name = a.partition_name
                FOR NO KEY UPDATE SKIP LOCKED) p ON true
            ORDER BY a.ordinality
            OFFSET 0
        ) checked;
        EXIT WHEN failed_units IS NULL OR v_pass = 2;

        -- The lookup keeps ON CONFLICT from waiting for a row that is merely being updated.
        INSERT INTO laneway.partitions (queue_id, name, created_at, newest_at)
        SELECT a.queue_id, a.partition_name, now(), now()
        FROM unnest(p_appends) WITH ORDINALITY a
        WHERE (slots[a.ordinality]).verdict = c_busy
          AND NOT EXISTS (SELECT FROM laneway.partitions
                          WHERE queue_id = a.queue_id AND name = a.partition_name OFFSET 0)
        ORDER BY a.queue_id, a.partition_name
        ON CONFLICT DO NOTHING;
        EXIT WHEN NOT FOUND;
    END LOOP;
END $$;

-- Writes the appends whose unit has not failed, and returns their rows for the journal.
CREATE OR REPLACE FUNCTION laneway.write_appends(
    p_appends laneway.append[], p_slots laneway.append_slot[], p_segments laneway.new_segment[],
    p_failed int[]
) RETURNS bigint[] LANGUAGE plpgsql AS $$
DECLARE
    v_outcomes bigint[];
BEGIN
    IF cardinality(p_failed) > 0 THEN
        -- A partition that never held a message was made just now, for a unit that failed.
        DELETE FROM laneway.partitions WHERE delayed_at IS NULL AND NOT paused AND ctid = ANY (ARRAY(
            SELECT s.tid FROM unnest(p_slots) s
            WHERE s.first_offset = 0 AND s.unit = ANY (p_failed)));
    END IF;

    WITH placed AS MATERIALIZED (
        SELECT a.lane, a.queue_id, a.message_count, a.segment_count, a.stored_bytes,
               a.widest_bytes, a.top_priority, a.audience IS NOT NULL AS addressed,
               (p_slots[a.ordinality]).*, a.unit <> ALL (p_failed) AS accepted
        FROM unnest(p_appends) WITH ORDINALITY a
    ), advanced AS (
        UPDATE laneway.partitions p
        SET head = p.head + a.message_count,
            addressed_end = CASE WHEN a.addressed THEN p.head + a.message_count
                                 ELSE p.addressed_end END,
            stored_bytes = p.stored_bytes + a.stored_bytes,
            segment_count = p.segment_count + a.segment_count,
            widest_bytes = greatest(p.widest_bytes, a.widest_bytes),
            oldest_at = coalesce(p.oldest_at, a.written_at),
            newest_at = a.written_at
        FROM placed a
        WHERE p.ctid = a.tid AND a.accepted AND a.message_count > 0
    ), stored AS (
        INSERT INTO laneway.segments (partition_id, first_offset, end_offset, created_at, raw_bytes,
                                      top_priority, earliest_expiry, audience, id_hashes, key_id, body)
        SELECT (p_slots[s.append]).partition_id,
               (p_slots[s.append]).first_offset + s.skip,
               (p_slots[s.append]).first_offset + s.skip + s.message_count,
               (p_slots[s.append]).written_at, s.raw_bytes, s.top_priority,
               laneway.after((p_slots[s.append]).written_at, s.shortest_ttl_s * 1000::bigint),
               (p_appends[s.append]).audience,
               substring((p_appends[s.append]).id_hashes FROM s.skip * 16 + 1
                                                         FOR s.message_count * 16),
               s.key_id, s.body
        FROM unnest(p_segments) s
        WHERE (p_slots[s.append]).unit <> ALL (p_failed)
    )
    SELECT array_agg(ARRAY[
        CASE WHEN accepted THEN 0 ELSE greatest(verdict, 1) END, lane, queue_id, partition_id,
        first_offset, first_offset + message_count, laneway.unix_micros(written_at),
        ids_lapsed::int, top_priority])
    INTO v_outcomes
    FROM placed;
    RETURN v_outcomes;
END $$;

-- Records the priorities, expiry and delayed messages of the appends that write_appends() wrote.
CREATE OR REPLACE FUNCTION laneway.write_extras(
    p_appends laneway.append[], p_slots laneway.append_slot[], p_extras laneway.append_extra[],
    p_delayed laneway.delayed_message[], p_failed int[]
) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    UPDATE laneway.partitions p
    SET expiring_end = coalesce(e.first_offset + e.expiring_end, p.expiring_end),
        delayed_at = CASE WHEN e.has_delayed THEN e.written_at ELSE p.delayed_at END,
        priority_ends = CASE WHEN e.priority_ends = '{}' THEN p.priority_ends ELSE ARRAY(
            SELECT coalesce(e.first_offset + nullif(added, 0), before, 0)
            FROM unnest(e.priority_ends, p.priority_ends) ends (added, before)) END
    FROM (SELECT x.*, s.first_offset, s.written_at,
                 (SELECT ctid FROM laneway.partitions WHERE id = s.partition_id) AS tid
          FROM unnest(p_extras) x, LATERAL (SELECT (p_slots[x.append]).*) s
          WHERE s.unit <> ALL (p_failed) OFFSET 0) e
    WHERE p.ctid = e.tid;

    UPDATE laneway.queues SET has_expiry = true
    WHERE NOT has_expiry AND id = ANY (ARRAY(
        SELECT (p_appends[x.append]).queue_id FROM unnest(p_extras) x WHERE x.expiring_end > 0));

    IF cardinality(p_delayed) > 0 THEN
        INSERT INTO laneway.timers (tenant, queue, partition, deliver_at, created_at, message_id,
                                    body, partition_id, id_hash)
        SELECT q.tenant, q.name, (p_appends[d.append]).partition_name,
               coalesce(d.deliver_at, laneway.after(s.written_at, d.delay_ms)), s.written_at,
               d.message_id, d.body, s.partition_id, d.id_hash
        FROM unnest(p_delayed) d,
        LATERAL (SELECT (p_slots[d.append]).*) s,
        LATERAL (SELECT tenant, name FROM laneway.queues
                 WHERE id = (p_appends[d.append]).queue_id OFFSET 0) q
        WHERE s.unit <> ALL (p_failed);
    END IF;
END $$;
