-- What operators do to a group's cursors. Locks are taken on queues, then groups, then cursors,
-- each in key order, and announce() comes last.

-- Moves a group to the first message written at or after `p_time`, or to the end for null, in one
-- partition or (for null) all. If there is no such partition it changes nothing.
CREATE OR REPLACE FUNCTION laneway.seek(
    p_tenant uuid, p_group text, p_queue text, p_partition text, p_time timestamptz,
    OUT moved bigint, OUT is_new_group boolean
) LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    v_queue_id bigint;
    v_partition_id bigint;
    g laneway.groups;
BEGIN
    moved := 0;
    SELECT q.id, p.id, NOT EXISTS (SELECT FROM laneway.groups WHERE queue_id = q.id AND name = p_group)
    INTO v_queue_id, v_partition_id, is_new_group
    FROM laneway.queues q,
    LATERAL (SELECT id FROM laneway.matching_partitions(q.id, p_partition) LIMIT 1) p
    WHERE q.tenant = p_tenant AND q.name = p_queue;
    g := laneway.open_group(v_queue_id, p_group);
    IF g.id IS NULL THEN
        RETURN;
    END IF;

    INSERT INTO laneway.cursors AS c (group_id, partition_id, next_offset, version, fenced)
    SELECT g.id, p.id, CASE WHEN p_time IS NULL THEN p.head ELSE laneway.offset_at(p, p_time) END,
           1, true
    FROM laneway.matching_partitions(v_queue_id, p_partition) p
    ORDER BY p.id
    ON CONFLICT (group_id, partition_id) DO UPDATE
    SET next_offset = excluded.next_offset, version = c.version + 1, fenced = true,
        lease_id = NULL, lease_end = NULL, lease_expires_at = NULL,
        failures = 0, delivery_counts = NULL, last_error = NULL, not_before = NULL, held = false,
        sifted_offset = NULL;
    GET DIAGNOSTICS moved = ROW_COUNT;

    IF p_partition IS NULL THEN
        PERFORM laneway.announce('group_changed', v_queue_id, g.id);
    ELSIF moved > 0 THEN
        PERFORM laneway.announce('cursor_moved', v_queue_id, g.id, v_partition_id);
    END IF;
END $$;

-- Sets the start of each of a group's subscriptions, and counts them. The cursors that the old
-- start implied are stored first, so that none moves.
CREATE OR REPLACE FUNCTION laneway.change_subscriptions(
    p_tenant uuid, p_group text, p_start_at timestamptz
) RETURNS bigint LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    v_ids CONSTANT bigint[] := ARRAY(
        SELECT g.id FROM laneway.queues q JOIN laneway.groups g ON g.queue_id = q.id
        WHERE q.tenant = p_tenant AND g.name = p_group AND g.mode IS NOT NULL
        ORDER BY g.id FOR NO KEY UPDATE OF g);
BEGIN
    INSERT INTO laneway.cursors (group_id, partition_id, next_offset)
    SELECT g.id, p.id, laneway.cursor_position(g, p, NULL)
    FROM laneway.groups g JOIN laneway.partitions p ON p.queue_id = g.queue_id
    WHERE g.id = ANY (v_ids)
      AND NOT EXISTS (SELECT FROM laneway.cursors
                      WHERE group_id = g.id AND partition_id = p.id OFFSET 0)
    ORDER BY g.id, p.id
    ON CONFLICT DO NOTHING;

    UPDATE laneway.groups
    SET mode = 'timestamp', start_at = p_start_at, subscribed_at = clock_timestamp()
    WHERE id = ANY (v_ids);
    PERFORM laneway.announce('group_changed', queue_id, id)
    FROM laneway.groups WHERE id = ANY (v_ids);
    RETURN cardinality(v_ids);
END $$;

-- Deletes a group on one queue or (for null) all, and counts the cursors it had. A subscription
-- that is kept, with its settings, gets a new key, which leaves the old cursors to
-- purge_dropped().
CREATE OR REPLACE FUNCTION laneway.delete_group(
    p_tenant uuid, p_group text, p_queue text, p_keeps_subscription boolean
) RETURNS bigint LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    v_queue_ids CONSTANT bigint[] := ARRAY(
        SELECT q.id FROM laneway.queues q JOIN laneway.groups g ON g.queue_id = q.id
        WHERE q.tenant = p_tenant AND q.name = coalesce(p_queue, q.name) AND g.name = p_group
        ORDER BY q.id FOR KEY SHARE OF q);
    v_deleted laneway.groups[];
    v_cursors bigint;
BEGIN
    WITH deleted AS (
        DELETE FROM laneway.groups g WHERE id = ANY (ARRAY(
            SELECT id FROM laneway.groups WHERE queue_id = ANY (v_queue_ids) AND name = p_group
            ORDER BY id FOR UPDATE))
        RETURNING g AS old)
    SELECT array_agg(old) INTO v_deleted FROM deleted;
    INSERT INTO laneway.dropped (kind, id) SELECT 'group', id FROM unnest(v_deleted);
    SELECT count(*) INTO v_cursors
    FROM unnest(v_deleted) g, laneway.matching_partitions(g.queue_id, NULL) p,
         laneway.group_place(g, p);

    IF p_keeps_subscription THEN
        INSERT INTO laneway.groups (
            queue_id, name, mode, subscribed_at, start_at, paused, resume_at, resume_at_depth,
            max_leases, header_filter, partition_pattern, partition_like)
        SELECT queue_id, name, mode, subscribed_at, start_at, paused, resume_at, resume_at_depth,
               max_leases, header_filter, partition_pattern, partition_like
        FROM unnest(v_deleted)
        WHERE paused OR num_nonnulls(mode, max_leases, header_filter, partition_pattern) > 0;
    ELSE
        DELETE FROM laneway.early_starts e
        WHERE tenant = p_tenant AND group_name = p_group
          AND (p_queue IS NULL OR CASE route
                   WHEN 'partition' THEN queue_or_namespace = p_queue
                   ELSE EXISTS (SELECT FROM laneway.matching_queues(p_tenant, p_queue,
                                    nullif(e.queue_or_namespace, ''), nullif(e.partition_or_task, '')))
                   END);
    END IF;
    PERFORM laneway.announce('group_changed', queue_id, id) FROM unnest(v_deleted);
    RETURN v_cursors;
END $$;
