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
            failures, consumed, error, wait_ms, holds, expired, is_sifted, tid)
    ), moved AS (
        UPDATE laneway.cursors c
        SET next_offset = m.next_offset,
            version = c.version + 1,
            consumed = c.consumed + m.consumed,
            lease_id = CASE WHEN NOT m.releases THEN c.lease_id END,
            lease_end = CASE WHEN NOT m.releases THEN c.lease_end END,
            lease_expires_at = CASE WHEN NOT m.releases THEN c.lease_expires_at END,
            not_before = laneway.after(clock_timestamp(), m.wait_ms),
            held = m.holds,
            expired = c.expired + m.expired,
            sifted_offset = CASE WHEN m.is_sifted THEN m.next_offset END,
            failures = m.failures,
            last_error = coalesce(m.error, CASE WHEN m.failures > 0 THEN c.last_error END)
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
    -- The broker read the flag a moment ago. This error makes it plan again.
    IF EXISTS (SELECT FROM unnest(p_dead_letters) d,
               LATERAL (SELECT FROM laneway.queues WHERE id = d.queue_id AND is_encrypted OFFSET 0) q
               WHERE laneway.key_id_of(d.body) IS NULL AND d.unit <> ALL (p_failed)) THEN
        RAISE serialization_failure USING MESSAGE = 'a queue has just been flagged for encryption';
    END IF;
    INSERT INTO laneway.dead_letters (queue_id, partition_id, group_name, message_offset, pushed_at,
                                      failures, deliveries, redrives, has_expired, worker, id_hash,
                                      signature, error, body, original_offset, redriven_by)
    SELECT queue_id, partition_id, group_name, message_offset, pushed_at,
           failures, deliveries, redrives, has_expired, worker, id_hash, signature, error, body,
           original_offset, redriven_by
    FROM unnest(p_dead_letters)
    WHERE unit <> ALL (p_failed);
END $$;
