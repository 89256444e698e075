-- Where groups start. `p_mode` is 'new', 'all' or 'timestamp', and only the last has `p_from`.

-- Gives a group its subscription to a queue unless it has one, and returns the group's key, or
-- null if the queue is gone. A 'new' one starts at `p_from` if that is given.
CREATE OR REPLACE FUNCTION laneway.subscribe(
    p_queue_id bigint, p_group text, p_mode text, p_from timestamptz
) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    v_now CONSTANT timestamptz := clock_timestamp();
    v_id bigint;
BEGIN
    SELECT id INTO v_id FROM laneway.groups
    WHERE queue_id = p_queue_id AND name = p_group AND mode IS NOT NULL;
    IF FOUND THEN
        RETURN v_id;
    END IF;
    -- The lock keeps the queue's deletion from missing this group.
    INSERT INTO laneway.groups AS g (queue_id, name, mode, subscribed_at, start_at)
    SELECT q.id, p_group, p_mode, v_now,
           CASE WHEN p_mode = 'all' THEN 'epoch' ELSE coalesce(p_from, v_now) END
    FROM (SELECT id FROM laneway.queues WHERE id = p_queue_id FOR KEY SHARE) q
    ON CONFLICT (queue_id, name) DO UPDATE
    SET mode = coalesce(g.mode, excluded.mode),
        subscribed_at = coalesce(g.subscribed_at, excluded.subscribed_at),
        start_at = coalesce(g.start_at, excluded.start_at)
    RETURNING id INTO v_id;
    RETURN v_id;
END $$;

-- A group's row on a queue, made without a subscription if it is missing; null if the queue is gone.
CREATE OR REPLACE FUNCTION laneway.open_group(p_queue_id bigint, p_group text)
RETURNS laneway.groups LANGUAGE plpgsql AS $$
DECLARE
    g laneway.groups;
BEGIN
    SELECT * INTO g FROM laneway.groups WHERE queue_id = p_queue_id AND name = p_group;
    IF NOT FOUND THEN
        INSERT INTO laneway.groups (queue_id, name)
        SELECT id, p_group FROM laneway.queues WHERE id = p_queue_id FOR KEY SHARE
        ON CONFLICT DO NOTHING;
        SELECT * INTO g FROM laneway.groups WHERE queue_id = p_queue_id AND name = p_group;
    END IF;
    RETURN g;
END $$;

-- When a group first asked for new messages from something, storing now if it never has.
CREATE OR REPLACE FUNCTION laneway.early_start(
    p_tenant uuid, p_group text, p_route text, p_queue_or_namespace text, p_partition_or_task text
) RETURNS timestamptz LANGUAGE sql AS $$
    INSERT INTO laneway.early_starts (tenant, group_name, route, queue_or_namespace, partition_or_task)
    VALUES (p_tenant, p_group, p_route, p_queue_or_namespace, p_partition_or_task)
    ON CONFLICT DO NOTHING;
    SELECT start_at FROM laneway.early_starts
    WHERE (tenant, group_name, route, queue_or_namespace, partition_or_task)
        = (p_tenant, p_group, p_route, p_queue_or_namespace, p_partition_or_task);
$$;

-- Subscribes a group to every queue that matches a filter ('' matches any).
CREATE OR REPLACE FUNCTION laneway.discover(
    p_tenant uuid, p_namespace text, p_task text, p_group text, p_mode text, p_from timestamptz
) RETURNS TABLE (queue_id bigint, queue_name text, options text, group_id bigint)
LANGUAGE plpgsql AS $$
BEGIN
    IF p_mode = 'new' THEN
        p_from := laneway.early_start(p_tenant, p_group, 'discovery', p_namespace, p_task);
    END IF;
    RETURN QUERY
    SELECT q.id, q.name::text, q.options::text, laneway.subscribe(q.id, p_group, p_mode, p_from)
    FROM (SELECT * FROM laneway.queues
          WHERE tenant = p_tenant AND p_namespace IN ('', namespace) AND p_task IN ('', task)
          ORDER BY id) q;
END $$;

-- Gives a group a place in one partition, without a subscription. No row if there is no such
-- partition.
CREATE OR REPLACE FUNCTION laneway.open_partition(
    p_tenant uuid, p_queue text, p_partition text, p_group text, p_mode text, p_from timestamptz
) RETURNS TABLE (queue_id bigint, partition_id bigint, group_id bigint) LANGUAGE plpgsql AS $$
#variable_conflict use_column
DECLARE
    v_asked_at CONSTANT timestamptz := now();
    p laneway.partitions;
    g laneway.groups;
    v_early timestamptz;
BEGIN
    SELECT k.* INTO p FROM laneway.queues q JOIN laneway.partitions k ON k.queue_id = q.id
    WHERE q.tenant = p_tenant AND q.name = p_queue AND k.name = p_partition;
    IF NOT FOUND THEN
        IF p_mode = 'new' THEN
            PERFORM laneway.early_start(p_tenant, p_group, 'partition', p_queue, p_partition);
        END IF;
        RETURN;
    END IF;

    g := laneway.open_group(p.queue_id, p_group);
    IF g.id IS NULL THEN
        RETURN;
    END IF;
    DELETE FROM laneway.early_starts
    WHERE (tenant, group_name, route, queue_or_namespace, partition_or_task)
        = (p_tenant, p_group, 'partition', p_queue, p_partition)
    RETURNING start_at INTO v_early;
    IF (g.mode IS NULL OR v_early < g.start_at) AND NOT EXISTS (
        SELECT FROM laneway.cursors WHERE group_id = g.id AND partition_id = p.id
    ) THEN
        INSERT INTO laneway.cursors (group_id, partition_id, next_offset)
        VALUES (g.id, p.id, laneway.offset_at(p, coalesce(
            v_early, p_from, CASE WHEN p_mode = 'all' THEN 'epoch' ELSE v_asked_at END)))
        ON CONFLICT DO NOTHING;
        IF g.mode IS NOT NULL THEN
            PERFORM laneway.announce('cursor_moved', p.queue_id, g.id, p.id);
        END IF;
    END IF;
    RETURN QUERY SELECT p.queue_id, p.id, g.id;
END $$;
