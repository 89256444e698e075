-- Where groups start. `p_mode` is 'new', 'all' or 'timestamp', and only the last has `p_from`.
-- A pop that has waited for `p_waited_ms` misses nothing in a queue or partition made meanwhile.

-- Gives a group its subscription to a queue unless it has one, and returns the group's key, or
-- null if the queue is gone. A 'new' one starts at `p_from` if that is given. A filter counts only
-- with a new subscription.
CREATE OR REPLACE FUNCTION laneway.subscribe(
    p_queue_id bigint, p_group text, p_mode text, p_from timestamptz,
    p_header_filter text, p_partition_pattern text, p_partition_like text, p_waited_ms bigint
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
    INSERT INTO laneway.groups AS g (queue_id, name, mode, subscribed_at, start_at,
                                     header_filter, partition_pattern, partition_like)
    SELECT q.id, p_group, p_mode, v_now,
           CASE WHEN p_mode = 'all' THEN 'epoch'
                WHEN p_from IS NOT NULL THEN p_from
                WHEN q.created_at > laneway.after(now(), -p_waited_ms) THEN q.created_at
                ELSE v_now END,
           p_header_filter, p_partition_pattern, p_partition_like
    FROM (SELECT id, created_at FROM laneway.queues WHERE id = p_queue_id FOR KEY SHARE) q
    ON CONFLICT (queue_id, name) DO UPDATE
    SET mode = coalesce(g.mode, excluded.mode),
        subscribed_at = coalesce(g.subscribed_at, excluded.subscribed_at),
        start_at = coalesce(g.start_at, excluded.start_at),
        header_filter = coalesce(g.header_filter, excluded.header_filter),
        partition_pattern = coalesce(g.partition_pattern, excluded.partition_pattern),
        partition_like = coalesce(g.partition_like, excluded.partition_like)
    RETURNING id INTO v_id;

    -- Partitions that the group waited for by name keep the start that it asked for then.
    INSERT INTO laneway.cursors (group_id, partition_id, next_offset)
    SELECT v_id, p.id, laneway.offset_at(p, e.start_at)
    FROM laneway.queues q
    JOIN laneway.early_starts e ON (e.tenant, e.group_name, e.route, e.queue_or_namespace)
                                 = (q.tenant, p_group, 'partition', q.name)
    JOIN laneway.partitions p ON p.queue_id = q.id AND p.name = e.partition_or_task
    WHERE q.id = p_queue_id AND v_id IS NOT NULL
    ON CONFLICT DO NOTHING;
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

-- Where a group first asked to start in something, storing `p_start_at` if it never has.
CREATE OR REPLACE FUNCTION laneway.early_start(
    p_tenant uuid, p_group text, p_route text, p_queue_or_namespace text, p_partition_or_task text,
    p_start_at timestamptz
) RETURNS timestamptz LANGUAGE sql AS $$
    INSERT INTO laneway.early_starts
        (tenant, group_name, route, queue_or_namespace, partition_or_task, start_at)
    VALUES (p_tenant, p_group, p_route, p_queue_or_namespace, p_partition_or_task, p_start_at)
    ON CONFLICT DO NOTHING;
    SELECT start_at FROM laneway.early_starts
    WHERE (tenant, group_name, route, queue_or_namespace, partition_or_task)
        = (p_tenant, p_group, p_route, p_queue_or_namespace, p_partition_or_task);
$$;

-- Subscribes a group to every queue that matches a filter ('' matches any).
CREATE OR REPLACE FUNCTION laneway.discover(
    p_tenant uuid, p_namespace text, p_task text, p_group text, p_mode text, p_from timestamptz,
    p_header_filter text, p_partition_pattern text, p_partition_like text
) RETURNS TABLE (queue_id bigint, queue_name text, options text, group_id bigint)
LANGUAGE plpgsql AS $$
BEGIN
    IF p_mode = 'new' THEN
        p_from := laneway.early_start(p_tenant, p_group, 'discovery', p_namespace, p_task, now());
    END IF;
    RETURN QUERY
    SELECT q.id, q.name::text, q.options::text,
           laneway.subscribe(q.id, p_group, p_mode, p_from, p_header_filter, p_partition_pattern,
                             p_partition_like, 0)
    FROM (SELECT * FROM laneway.queues
          WHERE tenant = p_tenant AND p_namespace IN ('', namespace) AND p_task IN ('', task)
          ORDER BY id) q;
END $$;

-- Gives a group a place in one partition, without a subscription. No row if there is no such
-- partition.
CREATE OR REPLACE FUNCTION laneway.open_partition(
    p_tenant uuid, p_queue text, p_partition text, p_group text, p_mode text, p_from timestamptz,
    p_waited_ms bigint
) RETURNS TABLE (queue_id bigint, partition_id bigint, group_id bigint) LANGUAGE plpgsql AS $$
#variable_conflict use_column
DECLARE
    v_start_at CONSTANT timestamptz :=
        coalesce(p_from, CASE WHEN p_mode = 'all' THEN 'epoch' ELSE now() END);
    p laneway.partitions;
    g laneway.groups;
    v_early timestamptz;
BEGIN
    SELECT k.* INTO p FROM laneway.queues q JOIN laneway.partitions k ON k.queue_id = q.id
    WHERE q.tenant = p_tenant AND q.name = p_queue AND k.name = p_partition;
    IF NOT FOUND THEN
        PERFORM laneway.early_start(p_tenant, p_group, 'partition', p_queue, p_partition, v_start_at)
        WHERE p_group <> '__QUEUE_MODE__';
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
    IF g.mode IS NULL AND NOT EXISTS (
        SELECT FROM laneway.cursors WHERE group_id = g.id AND partition_id = p.id
    ) THEN
        INSERT INTO laneway.cursors (group_id, partition_id, next_offset)
        VALUES (g.id, p.id, laneway.offset_at(p, coalesce(v_early, p_from,
            CASE WHEN p.created_at > laneway.after(now(), -p_waited_ms) THEN p.created_at END,
            v_start_at)))
        ON CONFLICT DO NOTHING;
    END IF;
    RETURN QUERY SELECT p.queue_id, p.id, g.id;
END $$;
