-- Gives each pop the messages after its group's cursor in the partitions it names, in that order,
-- until its batch, its number of partitions or its reply is full. Only cursors with something to
-- deliver are locked, so a pop that finds nothing writes nothing.
--
-- One outcome for each claim: verdict (see commit()), group, partition, first offset, end, head,
-- cursor version, milliseconds until it is worth another try, whether it is leased, deliveries,
-- failures.
CREATE OR REPLACE FUNCTION laneway.claim(
    p_claims laneway.claim[], OUT outcomes bigint[], OUT names text[]
) LANGUAGE plpgsql AS $$
DECLARE
    c_reply_bytes CONSTANT bigint := 16 * 1024 * 1024;
    v_now CONSTANT timestamptz := clock_timestamp();
BEGIN
    WITH seen AS (
        SELECT k.*, s.*,
               CASE WHEN s.lease_expires_at > v_now THEN s.lease_expires_at
                    WHEN s.next < s.head AND (s.delay_s > 0 OR s.window_s > 0)
                        THEN laneway.due_time(k.partition_id, s.next, s.head, s.newest_at,
                                              s.delay_s, s.window_s, k.on_queue_route)
                    ELSE v_now END AS due_at
        FROM unnest(p_claims) WITH ORDINALITY k
        LEFT JOIN LATERAL (
            SELECT q.tenant, q.delay_s, q.window_s, g.name AS group_name, p.name, p.head,
                   p.newest_at, p.addressed_end, p.widest_bytes,
                   -- What a reply spends on each message beside its frame.
                   300 + octet_length(p.name) + octet_length(g.name) AS overhead_bytes,
                   v_now + make_interval(secs => coalesce(k.lease_s, q.lease_s)) AS expires_at,
                   c.ctid AS tid, c.version, c.deliveries, c.failures, c.lease_expires_at,
                   laneway.group_position(g, p, c.next_offset) AS next
            FROM laneway.queues q, laneway.groups g, laneway.partitions p
            LEFT JOIN laneway.cursors c
                ON c.group_id = k.group_id AND c.partition_id = k.partition_id
            WHERE q.id = k.queue_id AND g.id = k.group_id AND p.id = k.partition_id
            OFFSET 0) s ON true
        OFFSET 0
    ), offered AS (
        SELECT *, CASE WHEN due_at <= v_now AND next < head THEN least(head - next, batch)::int
                       ELSE 0 END AS available
        FROM seen
    ), budgeted AS (
        SELECT *,
               CASE WHEN count(nullif(available, 0)) OVER earlier < max_partitions
                    THEN least(available, batch - coalesce(sum(available) OVER earlier, 0))
                    ELSE 0 END AS take,
               c_reply_bytes - coalesce(sum(least(available::bigint * (widest_bytes + overhead_bytes),
                                                  c_reply_bytes)::int
                                            * sign(available)::int) OVER earlier, 0) AS room_bytes
        FROM offered
        WINDOW earlier AS (PARTITION BY unit ORDER BY ordinality
                           ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
    ), planned AS MATERIALIZED (
        SELECT ordinality, tenant, group_id, partition_id, name, head, next, tid, version,
               deliveries, failures, lease_id, lease_expires_at, expires_at, due_at, worker,
               take > 0 AND room_bytes > 0 AS wanted,
               CASE WHEN take <= 0 OR room_bytes <= 0 THEN NULL
                    WHEN tid IS NOT NULL AND NOT EXISTS (
                        SELECT FROM laneway.cursors c
                        WHERE c.ctid = b.tid AND c.version = b.version
                          AND c.lease_expires_at IS NOT DISTINCT FROM b.lease_expires_at
                        FOR NO KEY UPDATE SKIP LOCKED) THEN NULL
                    WHEN delay_s = 0 AND next >= addressed_end
                         AND take * (widest_bytes + overhead_bytes) <= room_bytes THEN next + take
                    ELSE laneway.span_end(partition_id, group_name, next, next + take, room_bytes,
                             overhead_bytes,
                             CASE WHEN delay_s > 0 THEN v_now - make_interval(secs => delay_s) END)
                    END AS stop
        FROM budgeted b
    ), updated AS (
        UPDATE laneway.cursors c
        SET next_offset = CASE WHEN k.lease_id IS NULL THEN k.stop ELSE k.next END,
            version = c.version + 1,
            consumed = c.consumed + CASE WHEN k.lease_id IS NULL THEN k.stop - k.next ELSE 0 END,
            lease_id = k.lease_id,
            lease_end = CASE WHEN k.lease_id IS NOT NULL THEN k.stop END,
            lease_expires_at = CASE WHEN k.lease_id IS NOT NULL THEN k.expires_at END,
            deliveries = CASE WHEN k.lease_id IS NULL THEN 0 ELSE c.deliveries + 1 END,
            failures = CASE WHEN k.lease_id IS NULL THEN 0 ELSE c.failures END,
            fenced = false
        FROM planned k
        WHERE c.ctid = k.tid AND k.stop IS NOT NULL
    ), created AS (
        INSERT INTO laneway.cursors (group_id, partition_id, next_offset, version, consumed,
                                     lease_id, lease_end, lease_expires_at, deliveries)
        SELECT group_id, partition_id, CASE WHEN lease_id IS NULL THEN stop ELSE next END, 1,
               CASE WHEN lease_id IS NULL THEN stop - next ELSE 0 END, lease_id,
               CASE WHEN lease_id IS NOT NULL THEN stop END,
               CASE WHEN lease_id IS NOT NULL THEN expires_at END, (lease_id IS NOT NULL)::int
        FROM planned
        WHERE tid IS NULL AND stop IS NOT NULL
        ON CONFLICT DO NOTHING
        RETURNING group_id, partition_id
    ), settled AS MATERIALIZED (
        SELECT *, stop IS NOT NULL
                  AND (tid IS NOT NULL OR (group_id, partition_id) IN (TABLE created)) AS won
        FROM planned
    ), recorded AS (
        INSERT INTO laneway.leases (id, tenant, created_at, worker, group_ids, partition_ids)
        SELECT lease_id, tenant, v_now, min(worker), array_agg(group_id), array_agg(partition_id)
        FROM settled
        WHERE won AND lease_id IS NOT NULL
        GROUP BY lease_id, tenant
    )
    -- The claims of a pop are consecutive, so the window's sort has kept them in order.
    SELECT array_agg(ARRAY[
               CASE WHEN won THEN 0 WHEN wanted THEN 2 WHEN head IS NULL THEN 3
                    WHEN lease_expires_at > v_now THEN 6 WHEN due_at > v_now THEN 7
                    WHEN next < head THEN 8 ELSE 5 END,
               group_id, partition_id, next, stop, head, coalesce(version, 0) + won::int,
               ceil(date_part('epoch', CASE WHEN won THEN expires_at ELSE due_at END - v_now)
                    * 1000)::bigint,
               (lease_id IS NOT NULL)::int, coalesce(deliveries, 0) + 1, failures]),
           array_agg(CASE WHEN won THEN name END)
    INTO outcomes, names
    FROM settled;
END $$;

-- When the message at `p_next` may be delivered, under delayedProcessing and windowBuffer.
CREATE OR REPLACE FUNCTION laneway.due_time(
    p_partition_id bigint, p_next bigint, p_head bigint, p_newest_at timestamptz,
    p_delay_s int, p_window_s int, p_on_queue_route boolean
) RETURNS timestamptz LANGUAGE plpgsql STABLE AS $$
DECLARE
    c_full_window CONSTANT int := 100;
    v_written_at CONSTANT timestamptz := laneway.time_at(p_partition_id, p_next);
BEGIN
    RETURN greatest(
        v_written_at + make_interval(secs => p_delay_s),
        CASE WHEN p_window_s = 0 THEN NULL
             WHEN NOT p_on_queue_route THEN p_newest_at
             WHEN p_head - p_next < c_full_window THEN v_written_at
        END + make_interval(secs => p_window_s));
END $$;

-- How far towards `p_end` a claim can go from `p_next`. It stops before a segment that is for
-- other groups or was written after `p_written_by`, and when the reply is full, but it always
-- holds one message.
CREATE OR REPLACE FUNCTION laneway.span_end(
    p_partition_id bigint, p_group text, p_next bigint, p_end bigint, p_room_bytes bigint,
    p_overhead_bytes int, p_written_by timestamptz
) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_stop bigint := p_next;
    v_take bigint;
    v_segment record;
BEGIN
    FOR v_segment IN
        SELECT end_offset, created_at, audience,
               raw_bytes / (end_offset - first_offset) + p_overhead_bytes AS message_bytes
        FROM laneway.segments
        WHERE partition_id = p_partition_id AND end_offset > p_next
        ORDER BY end_offset
    LOOP
        EXIT WHEN v_segment.created_at > p_written_by OR p_group <> ALL (v_segment.audience)
                  AND v_segment.audience IS NOT NULL;
        v_take := least(least(v_segment.end_offset, p_end) - v_stop,
                        p_room_bytes / v_segment.message_bytes);
        v_stop := v_stop + v_take;
        p_room_bytes := p_room_bytes - v_take * v_segment.message_bytes;
        EXIT WHEN v_stop < v_segment.end_offset OR v_stop = p_end;
    END LOOP;
    RETURN greatest(v_stop, p_next + 1);
END $$;
