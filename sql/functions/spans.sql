-- The rarer questions of a claim, which have to look at segments.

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

-- The first offset in a range whose segment holds a message that has expired, or null.
CREATE OR REPLACE FUNCTION laneway.first_expiring(
    p_partition_id bigint, p_first bigint, p_end bigint, p_now timestamptz
) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT min(greatest(first_offset, p_first))
            FROM laneway.segments_in(p_partition_id, p_first, p_end) WHERE earliest_expiry <= p_now);
END $$;

-- The highest priority from an offset on, given a partition's priority_ends.
CREATE OR REPLACE FUNCTION laneway.top_priority(p_ends bigint[], p_offset bigint)
RETURNS int LANGUAGE plpgsql IMMUTABLE STRICT AS $$
BEGIN
    FOR v_priority IN REVERSE cardinality(p_ends)..1 LOOP
        IF p_ends[v_priority] > p_offset THEN
            RETURN v_priority;
        END IF;
    END LOOP;
    RETURN 0;
END $$;

-- A chore's step (see retention.sql): cursors that may stand at a message that has expired or
-- fails their filter, and that no pop is busy with. Its place is a group's key and a partition's
-- name.
CREATE OR REPLACE FUNCTION laneway.find_unsifted(
    p_after text, p_limit int,
    OUT resume_at text, OUT tenants uuid[], OUT partition_ids bigint[], OUT group_names text[]
) LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_bitmapscan = off AS $$
DECLARE
    c_most_found CONSTANT int := 32;
    v_group_id CONSTANT bigint := coalesce(split_part(p_after, ' ', 1), '0');
    v_name CONSTANT text := coalesce(substring(p_after FROM position(' ' IN p_after) + 1), '');
    v_work int := 0;
    v_next bigint;
    v_tenant uuid;
    g laneway.groups;
    p laneway.partitions;
    c laneway.cursors;
BEGIN
    FOR g IN
        SELECT k.* FROM laneway.groups k JOIN laneway.queues q ON q.id = k.queue_id
        WHERE k.id >= v_group_id AND (q.has_expiry OR k.header_filter IS NOT NULL)
        ORDER BY k.id
    LOOP
        SELECT tenant INTO v_tenant FROM laneway.queues WHERE id = g.queue_id;
        FOR p IN
            SELECT * FROM laneway.partitions
            WHERE queue_id = g.queue_id
              AND name >= CASE WHEN g.id = v_group_id THEN v_name ELSE '' END
            ORDER BY name
        LOOP
            IF v_work >= p_limit OR cardinality(partition_ids) >= c_most_found THEN
                resume_at := g.id || ' ' || p.name;
                RETURN;
            END IF;
            v_work := v_work + 1;
            CONTINUE WHEN p.tail = p.head OR (g.header_filter IS NULL AND p.expiring_end <= p.tail);

            SELECT * INTO c FROM laneway.cursors WHERE group_id = g.id AND partition_id = p.id;
            v_next := laneway.group_position(g, p, c.next_offset);
            CONTINUE WHEN v_next IS NULL OR v_next >= least(p.head, laneway.group_stop(g, p)) OR c.held
                          OR greatest(c.lease_expires_at, c.not_before) > now();
            IF (g.header_filter IS NOT NULL AND c.sifted_offset IS DISTINCT FROM v_next)
               OR (v_next < p.expiring_end
                   AND laneway.first_expiring(p.id, v_next, v_next + 1, now()) IS NOT NULL) THEN
                tenants := array_append(tenants, v_tenant);
                partition_ids := array_append(partition_ids, p.id);
                group_names := array_append(group_names, g.name);
            END IF;
        END LOOP;
    END LOOP;
END $$;
