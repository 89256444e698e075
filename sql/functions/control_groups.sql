-- A group's settings on a queue: its pause, its limit on leases and its filter.

-- Changes `paused` unless it is null, and the settings that `p_named` lists by their API names.
-- Resuming clears the triggers or, if the group is not paused, the end of its replay. It may make
-- the group's row, but never its subscription. Nothing changes if there is no such queue, or if a
-- trigger is given and the group would not be paused.
CREATE OR REPLACE FUNCTION laneway.change_group(
    p_tenant uuid, p_group text, p_queue text, p_named text[], p_paused boolean,
    p_resume_at timestamptz, p_resume_at_depth bigint, p_max_leases int, p_header_filter text,
    p_partition_pattern text, p_partition_like text, p_makes_group boolean,
    OUT has_queue boolean, OUT lacks_pause boolean
) LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    v_queue_id CONSTANT bigint := (
        SELECT id FROM laneway.queues WHERE tenant = p_tenant AND name = p_queue FOR KEY SHARE);
    v_old laneway.groups;
    g laneway.groups;
BEGIN
    has_queue := v_queue_id IS NOT NULL;
    SELECT * INTO g FROM laneway.groups WHERE queue_id = v_queue_id AND name = p_group
    FOR NO KEY UPDATE;
    lacks_pause := num_nonnulls(p_resume_at, p_resume_at_depth) > 0
                   AND NOT coalesce(p_paused, g.paused, false);
    IF lacks_pause OR NOT has_queue OR g.id IS NULL AND NOT p_makes_group THEN
        RETURN;
    END IF;
    WHILE g.id IS NULL LOOP
        PERFORM laneway.open_group(v_queue_id, p_group);
        SELECT * INTO g FROM laneway.groups WHERE queue_id = v_queue_id AND name = p_group
        FOR NO KEY UPDATE;
    END LOOP;

    v_old := g;
    IF NOT p_paused AND NOT g.paused THEN
        g.stop_at := NULL;
        g.stop_like := NULL;
    END IF;
    g.paused := coalesce(p_paused, g.paused);
    g.resume_at := CASE WHEN 'resumeAt' = ANY (p_named) THEN p_resume_at
                        WHEN g.paused THEN g.resume_at END;
    g.resume_at_depth := CASE WHEN 'resumeAtDepth' = ANY (p_named) THEN p_resume_at_depth
                              WHEN g.paused THEN g.resume_at_depth END;
    IF 'maxLeases' = ANY (p_named) THEN
        g.max_leases := p_max_leases;
    END IF;
    IF 'filter' = ANY (p_named) THEN
        g.header_filter := p_header_filter;
        g.partition_pattern := p_partition_pattern;
        g.partition_like := p_partition_like;
    END IF;
    IF g IS NOT DISTINCT FROM v_old THEN
        RETURN;
    END IF;

    IF g.max_leases IS DISTINCT FROM v_old.max_leases THEN
        g.lease_ids := ARRAY(
            SELECT DISTINCT lease_id FROM laneway.cursors
            WHERE g.max_leases IS NOT NULL AND group_id = g.id
              AND lease_expires_at > clock_timestamp());
    END IF;
    UPDATE laneway.groups
    SET paused = g.paused, resume_at = g.resume_at, resume_at_depth = g.resume_at_depth,
        max_leases = g.max_leases, lease_ids = g.lease_ids, header_filter = g.header_filter,
        partition_pattern = g.partition_pattern, partition_like = g.partition_like,
        stop_at = g.stop_at, stop_like = g.stop_like
    WHERE id = g.id;
    -- The new version also stops a sift that was begun under the old filter.
    IF (g.header_filter, g.partition_pattern)
       IS DISTINCT FROM (v_old.header_filter, v_old.partition_pattern) THEN
        UPDATE laneway.cursors SET sifted_offset = NULL, version = version + 1
        WHERE group_id = g.id AND partition_id = ANY (ARRAY(
            SELECT partition_id FROM laneway.cursors WHERE group_id = g.id
            ORDER BY partition_id FOR NO KEY UPDATE));
    END IF;
    PERFORM laneway.announce('group_changed', v_queue_id, g.id);
END $$;

-- The chore that resumes paused groups whose time has come or whose backlog is deep enough. It
-- counts about `p_limit` partitions a step. Its place is a group's key, the backlog counted so far
-- and the next partition's name, with spaces between.
CREATE OR REPLACE FUNCTION laneway.auto_resume(p_after text, p_limit int)
RETURNS text LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off AS $$
DECLARE
    v_place CONSTANT text[] := coalesce(regexp_match(p_after, '^(\d+) (\d+) (.*)$'), '{0,0,""}');
    v_depth bigint := v_place[2];
    v_from text := v_place[3];
    v_left int := p_limit;
    v_next text;
    v_deep laneway.groups[] := '{}';
    v_resumed laneway.groups[];
    v_row record;
    g laneway.groups;
BEGIN
    <<counting>>
    FOR g IN
        SELECT * FROM laneway.groups
        WHERE resume_at_depth IS NOT NULL AND id >= v_place[1]::bigint ORDER BY id
    LOOP
        IF g.id > v_place[1]::bigint THEN
            v_depth := 0;
            v_from := '';
        END IF;
        FOR v_row IN
            SELECT p.name, CASE WHEN p.tail = p.head OR p.name NOT LIKE g.partition_like THEN 0
                                ELSE coalesce((SELECT k.lag FROM laneway.group_place(g, p) k),
                                              laneway.group_lag(p, g.name, p.tail)) END AS lag
            FROM laneway.partitions p WHERE p.queue_id = g.queue_id AND p.name >= v_from
            ORDER BY p.name
        LOOP
            IF v_left <= 0 THEN
                v_next := g.id || ' ' || v_depth || ' ' || v_row.name;
                EXIT counting;
            END IF;
            v_left := v_left - 1;
            v_depth := v_depth + v_row.lag;
            IF v_depth >= g.resume_at_depth THEN
                v_deep := v_deep || g;
                EXIT;
            END IF;
        END LOOP;
    END LOOP;

    WITH resumed AS (
        UPDATE laneway.groups r SET paused = false, resume_at = NULL, resume_at_depth = NULL
        WHERE r.id = ANY (ARRAY(
            SELECT d.id FROM laneway.groups d
            WHERE d.id = ANY (ARRAY(SELECT id FROM unnest(v_deep) UNION ALL
                                    SELECT id FROM laneway.groups WHERE resume_at <= now()))
              AND (d.resume_at <= now() OR (d.id, d.resume_at_depth) IN (
                       SELECT id, resume_at_depth FROM unnest(v_deep)))
            FOR NO KEY UPDATE SKIP LOCKED))
        RETURNING r AS changed)
    SELECT array_agg(changed) INTO v_resumed FROM resumed;
    PERFORM laneway.announce('group_changed', queue_id, id) FROM unnest(v_resumed);
    RETURN v_next;
END $$;

-- A group's filter in the form that sets it; null if it has none.
CREATE OR REPLACE FUNCTION laneway.filter_json(g laneway.groups)
RETURNS json LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN num_nonnulls(g.header_filter, g.partition_pattern) > 0
                THEN json_build_object('headers', g.header_filter::json,
                                       'partition', g.partition_pattern) END
$$;

-- A first row with a group's settings and counts, then its first `p_limit` held partitions and as
-- many that are backing off, each with the start of its error. No row if there is no such group.
CREATE OR REPLACE FUNCTION laneway.describe_settings(
    p_tenant uuid, p_group text, p_queue text, p_limit int, p_error_bytes int
) RETURNS TABLE (is_held boolean, error bytea, facts json)
LANGUAGE plpgsql STABLE SET enable_seqscan = off AS $$
DECLARE
    q laneway.queues;
    g laneway.groups;
BEGIN
    SELECT * INTO q FROM laneway.queues WHERE tenant = p_tenant AND name = p_queue;
    SELECT * INTO g FROM laneway.groups WHERE queue_id = q.id AND name = p_group;
    IF NOT FOUND THEN
        RETURN;
    END IF;

    SELECT json_build_object(
        'consumerGroup', g.name, 'queue', q.name, 'subscribed', g.mode IS NOT NULL,
        'paused', g.paused, 'resumeAt', laneway.iso_time(g.resume_at),
        'resumeAtDepth', g.resume_at_depth, 'maxLeases', g.max_leases,
        'filter', laneway.filter_json(g), 'queuePaused', q.paused,
        'expired', coalesce(sum(c.expired), 0),
        'liveLeases', count(DISTINCT c.lease_id) FILTER (WHERE c.lease_expires_at > now()),
        'heldCount', count(*) FILTER (WHERE c.held),
        'backingOffCount', count(*) FILTER (WHERE c.not_before > now() AND NOT c.held),
        'pausedPartitionCount', count(*) FILTER (WHERE c.paused),
        'pausedPartitions', to_json(ARRAY(
            SELECT p.name FROM laneway.cursors k JOIN laneway.partitions p ON p.id = k.partition_id
            WHERE k.group_id = g.id AND k.paused ORDER BY p.name LIMIT p_limit)),
        'leases', to_json(ARRAY(
            SELECT json_build_object(
                'leaseId', k.lease_id, 'partitions', count(*),
                'worker', (SELECT l.worker FROM laneway.leases l WHERE l.id = k.lease_id),
                'expiresAt', laneway.iso_time(min(k.lease_expires_at)))
            FROM laneway.cursors k WHERE k.group_id = g.id AND k.lease_expires_at > now()
            GROUP BY k.lease_id ORDER BY k.lease_id LIMIT p_limit)))
    INTO facts
    FROM laneway.cursors c WHERE c.group_id = g.id;
    RETURN NEXT;

    RETURN QUERY
    SELECT s.held, substring(s.last_error FOR p_error_bytes), json_build_object(
        'partition', s.name, 'partitionId', laneway.partition_uuid(s.partition_id),
        'offset', s.next_offset, 'failures', s.failures,
        'attempts', laneway.deliveries_of(s.delivery_counts, s.next_offset),
        'notBefore', CASE WHEN NOT s.held THEN laneway.iso_time(s.not_before) END)
    FROM (SELECT c.*, p.name, row_number() OVER (PARTITION BY c.held ORDER BY p.name) AS place
          FROM laneway.cursors c JOIN laneway.partitions p ON p.id = c.partition_id
          WHERE c.group_id = g.id AND (c.held OR c.not_before > now())) s
    WHERE s.place <= p_limit
    ORDER BY s.name;
END $$;
