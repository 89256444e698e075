-- The first offset that a group has still to finish in a partition: the head if it has finished
-- all, and null if it has neither a cursor nor a subscription. `p_cursor` is its cursor's
-- next_offset, if it has one. Claims, acks, lag and retention all take the position from here.
CREATE OR REPLACE FUNCTION laneway.group_position(
    g laneway.groups, p laneway.partitions, p_cursor bigint
) RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN p.name NOT LIKE g.partition_like AND (p_cursor IS NOT NULL OR g.mode IS NOT NULL)
            THEN p.head
        ELSE laneway.cursor_position(g, p, p_cursor)
    END
$$;

-- The same apart from the group's partition pattern, which may be lifted again. Only this may be
-- written to a cursor. A subscription to a future time starts the partitions that already existed
-- at their end.
CREATE OR REPLACE FUNCTION laneway.cursor_position(
    g laneway.groups, p laneway.partitions, p_cursor bigint
) RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN p_cursor >= p.addressed_end THEN greatest(p_cursor, p.tail)
        WHEN p_cursor IS NOT NULL
            THEN laneway.skip_foreign(p.id, g.name, greatest(p_cursor, p.tail))
        WHEN g.mode IS NULL THEN NULL
        WHEN g.start_at <= p.created_at AND p.addressed_end <= p.tail THEN p.tail
        WHEN least(g.start_at, g.subscribed_at) > p.newest_at THEN p.head
        ELSE laneway.skip_foreign(p.id, g.name, laneway.offset_at(p,
            CASE WHEN p.created_at <= g.subscribed_at THEN least(g.start_at, g.subscribed_at)
                 ELSE g.start_at END))
    END
$$;

-- The first offset that lies beyond the end of a group's replay; null if none does.
CREATE OR REPLACE FUNCTION laneway.group_stop(g laneway.groups, p laneway.partitions)
RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN g.stop_at <= p.newest_at AND p.name LIKE coalesce(g.stop_like, '%')
                THEN laneway.offset_at(p, g.stop_at) END
$$;

-- Moves an offset past the segments just ahead of it that are addressed to other groups.
CREATE OR REPLACE FUNCTION laneway.skip_foreign(p_partition_id bigint, p_group text, p_offset bigint)
RETURNS bigint LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_segment record;
BEGIN
    FOR v_segment IN
        SELECT first_offset, end_offset, audience FROM laneway.segments
        WHERE partition_id = p_partition_id AND end_offset > p_offset AND audience IS NOT NULL
        ORDER BY end_offset
    LOOP
        EXIT WHEN v_segment.first_offset > p_offset OR p_group = ANY (v_segment.audience);
        p_offset := v_segment.end_offset;
    END LOOP;
    RETURN p_offset;
END $$;

-- How many retained messages are meant for a group, from its position on.
CREATE OR REPLACE FUNCTION laneway.group_lag(p laneway.partitions, p_group text, p_position bigint)
RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT p.head - p_position - CASE WHEN p_position < p.addressed_end
        THEN laneway.count_foreign(p.id, p_group, p_position) ELSE 0 END
$$;

CREATE OR REPLACE FUNCTION laneway.count_foreign(p_partition_id bigint, p_group text, p_offset bigint)
RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT coalesce(sum(end_offset - greatest(first_offset, p_offset)), 0)::bigint
    FROM laneway.segments
    WHERE partition_id = p_partition_id AND end_offset > p_offset
      AND audience IS NOT NULL AND p_group <> ALL (audience)
$$;

-- One page of a queue's partitions, by name, from `p_from` on: those where a group has messages
-- to finish, and then the page's last one whatever its state, so that the caller can go on.
CREATE OR REPLACE FUNCTION laneway.scan_backlog(p_group_id bigint, p_from text, p_limit int)
RETURNS TABLE (partition_id bigint, next_offset bigint, head bigint, version bigint, priority int,
               resume_at text)
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off AS $$
DECLARE
    g laneway.groups;
BEGIN
    SELECT * INTO g FROM laneway.groups WHERE id = p_group_id;
    IF NOT FOUND THEN
        RAISE 'the group was deleted' USING ERRCODE = 'LW404';
    END IF;
    RETURN QUERY
    SELECT page.id, page.next, page.head, page.version,
           laneway.top_priority(page.priority_ends, page.next),
           CASE WHEN page.place = p_limit THEN page.name END
    FROM (
        SELECT p.id, p.name, p.head, p.priority_ends, coalesce(c.version, 0) AS version,
               laneway.group_position(g, p, c.next_offset) AS next,
               row_number() OVER (ORDER BY p.name ROWS UNBOUNDED PRECEDING) AS place
        FROM laneway.partitions p
        LEFT JOIN LATERAL (SELECT k.version, k.next_offset FROM laneway.cursors k
                           WHERE k.group_id = g.id AND k.partition_id = p.id OFFSET 0) c ON true
        WHERE p.queue_id = g.queue_id AND p.name >= p_from
        ORDER BY p.name LIMIT p_limit
    ) page
    WHERE page.next < page.head OR page.place = p_limit;
END $$;
