-- Gives each pop the messages after its group's cursor in the partitions it names, in that order,
-- until its batch, its number of partitions or its reply is full.
--
-- One statement reads and locks and one writes. The loop between them runs no statement for an
-- ordinary claim, and unlike one large plan it costs nothing for the cases that do not arise.
--
-- One outcome for each claim: verdict (see commit()), group, partition, first offset, end, head,
-- cursor version, milliseconds until it is worth another try, whether it is leased, deliveries,
-- failures.
CREATE OR REPLACE FUNCTION laneway.claim(
    p_claims laneway.claim[], OUT outcomes bigint[], OUT names text[], OUT wrote boolean
) LANGUAGE plpgsql AS $$
DECLARE
    c_done CONSTANT int := 0;
    c_busy CONSTANT int := 2;
    c_gone CONSTANT int := 3;
    c_empty CONSTANT int := 5;
    c_leased CONSTANT int := 6;
    c_not_due CONSTANT int := 7;
    c_spare CONSTANT int := 8;
    v_now CONSTANT timestamptz := clock_timestamp();
    r record;
    k laneway.claim;
    q laneway.queues;
    g laneway.groups;
    p laneway.partitions;
    o laneway.claim_outcome;
    v_outcomes laneway.claim_outcome[] := '{}';
    -- What is left for the pop in hand.
    v_unit int;
    v_messages bigint;
    v_partitions int;
    v_bytes bigint;
    v_overhead int;
BEGIN
    FOR r IN
        SELECT claim, c.*,
               (SELECT x FROM laneway.partitions x WHERE x.id = claim.partition_id) AS partition
        FROM unnest(p_claims) claim
        LEFT JOIN LATERAL (
            SELECT ctid AS tid, next_offset, version, lease_expires_at, deliveries, failures
            FROM laneway.cursors
            WHERE group_id = claim.group_id AND partition_id = claim.partition_id
            FOR NO KEY UPDATE SKIP LOCKED) c ON true
    LOOP
        k := r.claim;
        p := r.partition;
        IF k.group_id IS DISTINCT FROM g.id THEN
            SELECT * INTO g FROM laneway.groups WHERE id = k.group_id;
            SELECT * INTO q FROM laneway.queues WHERE id = g.queue_id;
        END IF;
        IF k.unit IS DISTINCT FROM v_unit THEN
            v_unit := k.unit;
            v_messages := k.batch;
            v_partitions := k.max_partitions;
            v_bytes := 16 * 1024 * 1024;
        END IF;

        o := ROW(NULL, r.tid, q.tenant, k.group_id, k.partition_id, NULL,
                 laneway.group_position(g, p, r.next_offset), NULL, p.head,
                 coalesce(r.version, 0), k.lease_id, k.worker, r.lease_expires_at,
                 coalesce(r.deliveries, 0) + 1, r.failures);
        IF q.id IS NULL OR p.id IS NULL THEN
            o.verdict := c_gone;
        ELSIF o.tid IS NULL AND laneway.has_cursor(g.id, p.id) THEN
            o.verdict := c_busy;
        ELSIF o.until > v_now THEN
            o.verdict := c_leased;
        ELSIF o.first_offset IS NULL OR o.first_offset >= p.head THEN
            o.verdict := c_empty;
        ELSIF v_messages <= 0 OR v_partitions <= 0 OR v_bytes <= 0 THEN
            o.verdict := c_spare;
        ELSIF o.tid IS NULL THEN
            o.tid := laneway.create_cursor(g.id, p.id, o.first_offset);
            o.verdict := CASE WHEN o.tid IS NULL THEN c_busy END;
        END IF;
        IF o.verdict IS NULL AND q.delay_s + q.window_s::bigint > 0 THEN
            o.until := laneway.due_time(p.id, o.first_offset, p.head, p.newest_at, q.delay_s,
                                        q.window_s, k.on_queue_route);
            o.verdict := CASE WHEN o.until > v_now THEN c_not_due END;
        END IF;

        IF o.verdict IS NULL THEN
            -- What a reply spends on each message beside its frame.
            v_overhead := 300 + octet_length(p.name) + octet_length(g.name) + octet_length(q.name);
            o.end_offset := least(p.head, o.first_offset + v_messages);
            IF q.delay_s > 0 OR o.first_offset < p.addressed_end
               OR (o.end_offset - o.first_offset) * (p.widest_bytes + v_overhead) > v_bytes THEN
                o.end_offset := laneway.span_end(p.id, g.name, o.first_offset, o.end_offset, v_bytes,
                    v_overhead, CASE WHEN q.delay_s > 0 THEN v_now - q.delay_s * interval '1 s' END);
            END IF;
            v_messages := v_messages - (o.end_offset - o.first_offset);
            v_bytes := v_bytes - (o.end_offset - o.first_offset) * (p.widest_bytes + v_overhead);
            v_partitions := v_partitions - 1;
            o.verdict := c_done;
            o.name := p.name;
            o.version := o.version + 1;
            o.until := v_now + coalesce(k.lease_s, q.lease_s) * interval '1 s';
        END IF;
        v_outcomes := array_append(v_outcomes, o);
    END LOOP;

    WITH updated AS (
        UPDATE laneway.cursors c
        SET next_offset = CASE WHEN w.lease_id IS NULL THEN w.end_offset ELSE w.first_offset END,
            version = w.version,
            consumed = c.consumed
                       + CASE WHEN w.lease_id IS NULL THEN w.end_offset - w.first_offset ELSE 0 END,
            lease_id = w.lease_id,
            lease_end = CASE WHEN w.lease_id IS NOT NULL THEN w.end_offset END,
            lease_expires_at = CASE WHEN w.lease_id IS NOT NULL THEN w.until END,
            deliveries = CASE WHEN w.lease_id IS NULL THEN 0 ELSE w.deliveries END,
            failures = CASE WHEN w.lease_id IS NULL THEN 0 ELSE c.failures END,
            fenced = false
        FROM unnest(v_outcomes) w
        WHERE c.ctid = w.tid AND w.verdict = c_done
    ), recorded AS (
        INSERT INTO laneway.leases (id, tenant, created_at, worker, group_ids, partition_ids)
        SELECT lease_id, tenant, v_now, worker, array_agg(group_id), array_agg(partition_id)
        FROM unnest(v_outcomes)
        WHERE verdict = c_done AND lease_id IS NOT NULL
        GROUP BY lease_id, tenant, worker
    )
    SELECT array_agg(ARRAY[verdict, group_id, partition_id, first_offset, end_offset, head, version,
                           ceil(date_part('epoch', until - v_now) * 1000)::bigint,
                           (lease_id IS NOT NULL)::int, deliveries, failures]),
           array_agg(name), bool_or(verdict = c_done)
    INTO outcomes, names, wrote
    FROM unnest(v_outcomes);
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
