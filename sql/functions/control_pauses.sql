-- Pausing queues, partitions and single cursors, and ending holds. Each function gives the word
-- for what was missing ('Queue', 'Partition', 'Group' or 'Cursor'), or null if all was there.

-- Pauses or resumes a queue, or one of its partitions, for every group.
CREATE OR REPLACE FUNCTION laneway.pause_queue(
    p_tenant uuid, p_queue text, p_partition text, p_paused boolean
) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    v_queue_id CONSTANT bigint := (
        SELECT id FROM laneway.queues WHERE tenant = p_tenant AND name = p_queue);
BEGIN
    IF v_queue_id IS NULL THEN
        RETURN 'Queue';
    ELSIF p_partition IS NULL THEN
        UPDATE laneway.queues SET paused = p_paused WHERE id = v_queue_id AND paused <> p_paused;
    ELSIF NOT EXISTS (SELECT FROM laneway.matching_partitions(v_queue_id, p_partition)) THEN
        RETURN 'Partition';
    ELSE
        UPDATE laneway.partitions SET paused = p_paused
        WHERE queue_id = v_queue_id AND name = p_partition AND paused <> p_paused;
    END IF;
    IF FOUND THEN
        PERFORM laneway.announce('queue_changed', v_queue_id);
    END IF;
    RETURN NULL;
END $$;

-- The keys of a cursor, stored or not, and the group's position there. Queue mode always starts
-- at the oldest message, so it has a position even before its first pop.
CREATE OR REPLACE FUNCTION laneway.find_cursor(
    p_tenant uuid, p_group text, p_queue text, p_partition text,
    OUT missing text, OUT queue_id bigint, OUT group_id bigint, OUT partition_id bigint,
    OUT next_offset bigint
) LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN q.id IS NULL THEN 'Queue' WHEN p.id IS NULL THEN 'Partition'
                WHEN k.next IS NOT NULL THEN NULL WHEN g.id IS NULL THEN 'Group' ELSE 'Cursor' END,
           q.id, g.id, p.id, k.next
    FROM (SELECT) one
    LEFT JOIN laneway.queues q ON q.tenant = p_tenant AND q.name = p_queue
    LEFT JOIN laneway.partitions p ON p.queue_id = q.id AND p.name = p_partition
    LEFT JOIN laneway.groups g ON g.queue_id = q.id AND g.name = p_group
    LEFT JOIN laneway.cursors c ON c.group_id = g.id AND c.partition_id = p.id,
    LATERAL (SELECT coalesce(laneway.cursor_position(g, p, c.next_offset),
                             CASE WHEN p_group = '__QUEUE_MODE__' THEN p.tail END) AS next) k
$$;

-- Pauses or resumes one partition for one group.
CREATE OR REPLACE FUNCTION laneway.pause_cursor(
    p_tenant uuid, p_group text, p_queue text, p_partition text, p_paused boolean
) RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    k record := laneway.find_cursor(p_tenant, p_group, p_queue, p_partition);
BEGIN
    IF k.missing IS NOT NULL THEN
        RETURN k.missing;
    END IF;
    k.group_id := coalesce(k.group_id, (laneway.open_group(k.queue_id, p_group)).id);
    IF k.group_id IS NULL THEN
        RETURN 'Queue';
    END IF;
    INSERT INTO laneway.cursors AS c (group_id, partition_id, next_offset, version, paused)
    VALUES (k.group_id, k.partition_id, k.next_offset, 1, p_paused)
    ON CONFLICT (group_id, partition_id) DO UPDATE SET paused = p_paused, version = c.version + 1
    WHERE c.paused <> p_paused;
    IF FOUND THEN
        PERFORM laneway.announce('cursor_moved', k.queue_id, k.group_id, k.partition_id);
    END IF;
    RETURN NULL;
END $$;

-- Ends a hold and gives the message its retries and deliveries back.
CREATE OR REPLACE FUNCTION laneway.retry_held(
    p_tenant uuid, p_group text, p_queue text, p_partition text,
    OUT missing text, OUT was_held boolean
) LANGUAGE plpgsql AS $$
DECLARE
    k CONSTANT record := laneway.find_cursor(p_tenant, p_group, p_queue, p_partition);
BEGIN
    missing := k.missing;
    UPDATE laneway.cursors
    SET held = false, failures = 0, delivery_counts = NULL, not_before = NULL, last_error = NULL,
        version = version + 1
    WHERE group_id = k.group_id AND partition_id = k.partition_id AND held;
    was_held := FOUND;
    IF was_held THEN
        PERFORM laneway.announce('cursor_moved', k.queue_id, k.group_id, k.partition_id);
    END IF;
END $$;
