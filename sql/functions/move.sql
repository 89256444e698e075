-- Locks each move's cursor if it is still as the broker saw it. The others get a null tid.
CREATE OR REPLACE FUNCTION laneway.lock_moves(
    p_moves laneway.move[], OUT tids tid[], OUT failed_units int[]
) LANGUAGE plpgsql AS $$
BEGIN
    SELECT array_agg(tid), array_agg(unit) FILTER (WHERE tid IS NULL)
    INTO tids, failed_units
    FROM (
        SELECT m.unit, c.ctid AS tid
        FROM unnest(p_moves) WITH ORDINALITY m
        LEFT JOIN LATERAL (
            SELECT ctid FROM laneway.cursors
            WHERE group_id = m.group_id AND partition_id = m.partition_id AND version = m.version
              AND (NOT m.needs_live_lease OR lease_expires_at > clock_timestamp())
              AND EXISTS (SELECT FROM laneway.groups WHERE id = m.group_id)
            FOR NO KEY UPDATE SKIP LOCKED) c ON true
        ORDER BY m.ordinality
    ) checked;
END $$;

-- Writes the moves whose unit has not failed, and returns their rows for the journal.
CREATE OR REPLACE FUNCTION laneway.write_moves(p_moves laneway.move[], p_tids tid[], p_failed int[])
RETURNS bigint[] LANGUAGE plpgsql AS $$
DECLARE
    v_outcomes bigint[];
BEGIN
    WITH placed AS MATERIALIZED (
        SELECT m.*, m.unit <> ALL (p_failed) AS accepted
        FROM ROWS FROM (unnest(p_moves), unnest(p_tids)) m (
            unit, group_id, partition_id, version, needs_live_lease, next_offset, releases,
            failures, consumed, error, tid)
    ), moved AS (
        UPDATE laneway.cursors c
        SET next_offset = m.next_offset,
            version = c.version + 1,
            consumed = c.consumed + m.consumed,
            lease_id = CASE WHEN NOT m.releases THEN c.lease_id END,
            lease_end = CASE WHEN NOT m.releases THEN c.lease_end END,
            lease_expires_at = CASE WHEN NOT m.releases THEN c.lease_expires_at END,
            -- A message still inside the batch has been delivered as often as the batch.
            deliveries = CASE WHEN m.next_offset < c.lease_end THEN c.deliveries ELSE 0 END,
            failures = m.failures,
            last_error = CASE WHEN m.failures > 0 THEN coalesce(m.error, c.last_error) END
        FROM placed m
        WHERE c.ctid = m.tid AND m.accepted
    )
    SELECT array_agg(ARRAY[
        CASE WHEN accepted THEN 0 WHEN tid IS NULL THEN 2 ELSE 1 END,
        group_id, partition_id, next_offset, version + 1, releases::int])
    INTO v_outcomes
    FROM placed;
    RETURN v_outcomes;
END $$;

CREATE OR REPLACE FUNCTION laneway.write_dead_letters(
    p_dead_letters laneway.new_dead_letter[], p_failed int[]
) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO laneway.dead_letters (queue_id, partition_id, group_name, message_offset, pushed_at,
                                      failures, deliveries, worker, id_hash, signature, error, body)
    SELECT queue_id, partition_id, group_name, message_offset, pushed_at,
           failures, deliveries, worker, id_hash, signature, error, body
    FROM unnest(p_dead_letters)
    WHERE unit <> ALL (p_failed);
END $$;

-- All that the broker needs to plan an ack, or no row if the group has no place in the partition.
-- `batch_hashes` are those of the outstanding batch's messages from `next_offset` on. A cursor
-- that the subscription only implied is stored first, so that the ack has a version to name.
CREATE OR REPLACE FUNCTION laneway.read_cursor(p_tenant uuid, p_partition_id bigint, p_group text)
RETURNS TABLE (
    queue_id bigint, group_id bigint, version bigint, next_offset bigint, lease_id uuid,
    lease_end bigint, lease_is_live boolean, failures int, deliveries int, fenced boolean,
    worker text, options text, batch_hashes bytea
) LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
#variable_conflict use_column
BEGIN
    FOR v_pass IN 1..2 LOOP
        RETURN QUERY
        SELECT q.id, g.id, c.version, place.next, c.lease_id, c.lease_end,
               coalesce(c.lease_expires_at > clock_timestamp(), false), c.failures, c.deliveries,
               c.fenced, (SELECT l.worker FROM laneway.leases l WHERE l.id = c.lease_id),
               q.options::text,
               (SELECT string_agg(substring(s.id_hashes
                           FROM (greatest(place.next - s.first_offset, 0) * 16 + 1)::int
                           FOR ((least(c.lease_end, s.end_offset)
                                 - greatest(place.next, s.first_offset)) * 16)::int),
                           '' ORDER BY s.end_offset)
                FROM laneway.segments_in(p.id, place.next, c.lease_end) s
                WHERE place.next < c.lease_end)
        FROM laneway.partitions p,
        LATERAL (SELECT * FROM laneway.queues
                 WHERE id = p.queue_id OFFSET 0) q,
        LATERAL (SELECT * FROM laneway.groups
                 WHERE queue_id = q.id AND name = p_group OFFSET 0) g,
        LATERAL (SELECT * FROM laneway.cursors
                 WHERE group_id = g.id AND partition_id = p.id OFFSET 0) c,
        LATERAL (SELECT laneway.group_position(g, p, c.next_offset) AS next OFFSET 0) place
        WHERE p.id = p_partition_id AND q.tenant = p_tenant;
        EXIT WHEN FOUND OR v_pass = 2;

        INSERT INTO laneway.cursors (group_id, partition_id, next_offset)
        SELECT g.id, p.id, laneway.group_position(g, p, NULL)
        FROM laneway.partitions p
        JOIN laneway.queues q ON q.id = p.queue_id AND q.tenant = p_tenant
        JOIN laneway.groups g ON g.queue_id = q.id AND g.name = p_group AND g.mode IS NOT NULL
        WHERE p.id = p_partition_id
        ON CONFLICT DO NOTHING;
    END LOOP;
END $$;
