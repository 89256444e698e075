-- What the reports count. These functions are inlined into their callers, which turn sequential
-- scans off: a report is then a few index probes for each partition, whatever the statistics say.

-- A tenant's queues. A null filter matches any.
CREATE OR REPLACE FUNCTION laneway.matching_queues(
    p_tenant uuid, p_name text, p_namespace text, p_task text
) RETURNS SETOF laneway.queues LANGUAGE sql STABLE AS $$
    SELECT * FROM laneway.queues
    WHERE tenant = p_tenant AND name = coalesce(p_name, name)
      AND namespace = coalesce(p_namespace, namespace) AND task = coalesce(p_task, task)
$$;

-- A queue's partition of that name, or all of them for null.
CREATE OR REPLACE FUNCTION laneway.matching_partitions(p_queue_id bigint, p_name text)
RETURNS SETOF laneway.partitions LANGUAGE sql STABLE AS $$
    SELECT * FROM laneway.partitions WHERE queue_id = p_queue_id AND p_name IS NULL
    UNION ALL
    SELECT * FROM laneway.partitions WHERE queue_id = p_queue_id AND name = p_name
$$;

-- When the message at a group's position was written; null at the head.
CREATE OR REPLACE FUNCTION laneway.waiting_since(p laneway.partitions, p_position bigint)
RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN p_position >= p.head THEN NULL
                WHEN p_position = p.tail THEN p.oldest_at
                ELSE laneway.time_at(p.id, p_position) END
$$;

-- A group's cursor in a partition, stored or implied; no row if it has none. `lease_id` may have
-- expired, but `leased` and `leased_until` describe only a live lease.
CREATE OR REPLACE FUNCTION laneway.group_place(g laneway.groups, p laneway.partitions)
RETURNS TABLE (is_named boolean, next_offset bigint, lag bigint, consumed bigint, lease_id uuid,
               leased bigint, leased_until timestamptz, paused boolean, held boolean,
               not_before timestamptz, expired bigint)
LANGUAGE sql STABLE AS $$
    SELECT g.name <> '__QUEUE_MODE__', k.next, laneway.group_lag(p, g.name, k.next),
           coalesce(k.consumed, 0), k.lease_id,
           CASE WHEN k.lease_expires_at > now() THEN greatest(k.lease_end - k.next, 0) ELSE 0 END,
           CASE WHEN k.lease_expires_at > now() THEN k.lease_expires_at END,
           coalesce(k.paused, false), coalesce(k.held, false),
           CASE WHEN k.not_before > now() THEN k.not_before END, coalesce(k.expired, 0)
    FROM (SELECT c.*, laneway.group_position(g, p, c.next_offset) AS next
          FROM (SELECT) one
          LEFT JOIN laneway.cursors c ON c.group_id = g.id AND c.partition_id = p.id
          OFFSET 0) k
    WHERE k.next IS NOT NULL
$$;

-- `pending` is the lag of the slowest named group, else of queue mode, else all that is stored.
-- It includes `processing`.
CREATE OR REPLACE FUNCTION laneway.partition_counters(p laneway.partitions)
RETURNS TABLE (total bigint, pending bigint, processing bigint, queue_mode_pending bigint,
               dead_letters bigint, pending_since timestamptz)
LANGUAGE sql STABLE AS $$
    SELECT p.head - p.tail, s.pending, least(s.leased, s.pending), s.queue_mode_pending,
           (SELECT count(*) FROM laneway.dead_letters d WHERE d.partition_id = p.id),
           laneway.waiting_since(p, s.next)
    FROM (SELECT coalesce(max(k.lag) FILTER (WHERE k.is_named), max(k.lag), p.head - p.tail) AS pending,
                 coalesce(min(k.next_offset) FILTER (WHERE k.is_named), min(k.next_offset),
                          p.tail) AS next,
                 coalesce(sum(k.leased), 0)::bigint AS leased,
                 coalesce(max(k.lag) FILTER (WHERE NOT k.is_named), 0) AS queue_mode_pending
          FROM laneway.groups g, laneway.group_place(g, p) k
          WHERE g.queue_id = p.queue_id AND p.tail < p.head) s
    OFFSET 0
$$;

CREATE OR REPLACE FUNCTION laneway.queue_counters(p_queue_id bigint)
RETURNS TABLE (partitions bigint, stored_bytes numeric, segments numeric, total numeric,
               waiting numeric, processing numeric, queue_mode_pending numeric)
LANGUAGE sql STABLE AS $$
    SELECT count(*), coalesce(sum(p.stored_bytes), 0), coalesce(sum(p.segment_count), 0),
           coalesce(sum(c.total), 0), coalesce(sum(c.pending - c.processing), 0),
           coalesce(sum(c.processing), 0), coalesce(sum(c.queue_mode_pending), 0)
    FROM laneway.partitions p, laneway.partition_counters(p) c
    WHERE p.queue_id = p_queue_id AND NOT laneway.is_wide(p_queue_id)
    HAVING NOT laneway.is_wide(p_queue_id)
    UNION ALL
    SELECT partitions, stored_bytes, (SELECT sum(segment_count) FROM laneway.partitions WHERE queue_id = p_queue_id),
           total, pending - processing, processing, queue_mode_pending
    FROM laneway.surveyed_counters(p_queue_id) WHERE laneway.is_wide(p_queue_id)
$$;
