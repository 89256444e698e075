-- All that the broker needs to plan a cursor's next move, or no row if the group has no place in
-- the partition. A cursor that the subscription only implied is stored first, so that the move has
-- a version to name.
--
-- For an ack, `batch_hashes` are those of the outstanding batch from `next_offset` on. For a sift,
-- `sift_end` is how far to look instead.
CREATE OR REPLACE FUNCTION laneway.read_cursor(
    p_tenant uuid, p_partition_id bigint, p_group text, p_sifts boolean
) RETURNS TABLE (
    queue_id bigint, group_id bigint, version bigint, next_offset bigint, lease_id uuid,
    lease_end bigint, lease_is_live boolean, failures int, delivery_counts bigint[], fenced boolean,
    held boolean, is_backing_off boolean, worker text,
    options text, header_filter text, read_at timestamptz, batch_hashes bytea, sift_end bigint
) LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
#variable_conflict use_column
DECLARE
    c_sift_messages CONSTANT int := 2000;
    c_sift_bytes CONSTANT int := 8 * 1024 * 1024;
    v_now CONSTANT timestamptz := clock_timestamp();
BEGIN
    FOR v_pass IN 1..2 LOOP
        RETURN QUERY
        SELECT q.id, g.id, c.version, place.next, c.lease_id, c.lease_end,
               c.lease_expires_at > v_now, c.failures, c.delivery_counts, c.fenced, c.held,
               c.not_before > v_now,
               (SELECT l.worker FROM laneway.leases l WHERE l.id = c.lease_id),
               q.options::text, g.header_filter, v_now,
               (SELECT string_agg(substring(s.id_hashes
                           FROM (greatest(place.next - s.first_offset, 0) * 16 + 1)::int
                           FOR ((least(c.lease_end, s.end_offset)
                                 - greatest(place.next, s.first_offset)) * 16)::int),
                           '' ORDER BY s.end_offset)
                FROM laneway.segments_in(p.id, place.next, c.lease_end) s
                WHERE place.next < c.lease_end AND NOT p_sifts),
               CASE WHEN p_sifts AND place.next < least(p.head, laneway.group_stop(g, p))
               THEN laneway.span_end(
                   p.id, g.name, place.next,
                   least(p.head, laneway.group_stop(g, p), place.next + c_sift_messages),
                   c_sift_bytes, 0, laneway.after(v_now, nullif(q.delay_s, 0) * -1000::bigint)) END
        FROM laneway.partitions p,
        LATERAL (SELECT * FROM laneway.queues
                 WHERE id = p.queue_id OFFSET 0) q,
        LATERAL (SELECT * FROM laneway.groups
                 WHERE queue_id = q.id AND name = p_group OFFSET 0) g,
        LATERAL (SELECT * FROM laneway.cursors
                 WHERE group_id = g.id AND partition_id = p.id OFFSET 0) c,
        LATERAL (SELECT laneway.cursor_position(g, p, c.next_offset) AS next OFFSET 0) place
        WHERE p.id = p_partition_id AND q.tenant = p_tenant;
        EXIT WHEN FOUND OR v_pass = 2;

        PERFORM laneway.create_cursor(g.id, p.id, laneway.cursor_position(g, p, NULL))
        FROM laneway.partitions p
        JOIN laneway.queues q ON q.id = p.queue_id AND q.tenant = p_tenant
        JOIN laneway.groups g ON g.queue_id = q.id AND g.name = p_group AND g.mode IS NOT NULL
        WHERE p.id = p_partition_id;
    END LOOP;
END $$;

CREATE OR REPLACE FUNCTION laneway.has_cursor(p_group_id bigint, p_partition_id bigint)
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    RETURN EXISTS (SELECT FROM laneway.cursors
                   WHERE group_id = p_group_id AND partition_id = p_partition_id);
END $$;

-- Stores a cursor that was only implied, and returns its row; null if another session was first.
CREATE OR REPLACE FUNCTION laneway.create_cursor(
    p_group_id bigint, p_partition_id bigint, p_next bigint, OUT tid tid
) LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO laneway.cursors (group_id, partition_id, next_offset)
    VALUES (p_group_id, p_partition_id, p_next)
    ON CONFLICT DO NOTHING
    RETURNING ctid INTO tid;
END $$;

-- How often the message at an offset has been delivered, from a cursor's delivery_counts.
CREATE OR REPLACE FUNCTION laneway.deliveries_of(p_counts bigint[], p_offset bigint)
RETURNS bigint LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    v_deliveries bigint := 0;
BEGIN
    FOR i IN 1..coalesce(cardinality(p_counts), 0) BY 2 LOOP
        EXIT WHEN p_counts[i] <= p_offset;
        v_deliveries := v_deliveries + p_counts[i + 1];
    END LOOP;
    RETURN v_deliveries;
END $$;

-- A cursor's delivery_counts after one more batch.
CREATE OR REPLACE FUNCTION laneway.count_delivery(p_counts bigint[], p_first bigint, p_end bigint)
RETURNS bigint[] LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT unnest(ARRAY[batch_end, sum(batches)::bigint])
        FROM (SELECT p_counts[i], p_counts[i + 1] FROM generate_series(1, cardinality(p_counts), 2) i
              UNION ALL SELECT p_end, 1) each_end (batch_end, batches)
        WHERE batch_end > p_first
        GROUP BY batch_end ORDER BY batch_end DESC);
END $$;
