-- Reports on queues, as the JSON that the API serves, and their deletion. A null limit is none.

CREATE OR REPLACE FUNCTION laneway.list_queues(
    p_tenant uuid, p_namespace text, p_task text, p_limit bigint, p_offset bigint
) RETURNS json LANGUAGE sql STABLE SET enable_seqscan = off AS $$
    SELECT json_build_object(
        'queues', coalesce(json_agg(json_build_object(
            'id', q.public_id, 'name', q.name, 'namespace', q.namespace, 'task', q.task,
            'createdAt', laneway.iso_time(q.created_at), 'partitions', c.partitions,
            'retainedBytes', c.stored_bytes,
            'segments', json_build_object('segments', c.segments, 'messages', c.total),
            'messages', json_build_object(
                'total', c.total, 'pending', c.waiting, 'processing', c.processing,
                'waiting', c.waiting, 'queueModePending', c.queue_mode_pending),
            'partitionCount', c.partitions, 'leaseTime', q.options -> 'leaseTime',
            'retryLimit', q.options -> 'retryLimit', 'priority', q.options -> 'priority',
            'maxSize', q.options -> 'maxSize', 'encryptionEnabled', q.options -> 'encryptionEnabled',
            'paused', q.paused
        ) ORDER BY q.id DESC), '[]'),
        'total', (SELECT count(*) FROM laneway.matching_queues(p_tenant, NULL, p_namespace, p_task)),
        'pagination', json_build_object('limit', p_limit, 'offset', p_offset))
    FROM (SELECT * FROM laneway.matching_queues(p_tenant, NULL, p_namespace, p_task)
          ORDER BY id DESC LIMIT p_limit OFFSET p_offset) q,
         laneway.queue_counters(q.id) c
$$;

-- The counters of a queue's detail, for one partition or for all.
CREATE OR REPLACE FUNCTION laneway.counters_json(
    p_total numeric, p_pending numeric, p_processing numeric, p_completed numeric,
    p_dead_letters numeric, p_queue_mode_pending numeric
) RETURNS json LANGUAGE sql STABLE AS $$
    SELECT json_build_object(
        'total', coalesce(p_total, 0), 'pending', coalesce(p_pending, 0),
        'processing', coalesce(p_processing, 0), 'completed', coalesce(p_completed, 0),
        'failed', NULL, 'deadLetter', coalesce(p_dead_letters, 0),
        'waiting', coalesce(p_pending - p_processing, 0),
        'queueModePending', coalesce(p_queue_mode_pending, 0))
$$;

-- Null if there is no such queue. The page limits `partitions` only.
CREATE OR REPLACE FUNCTION laneway.describe_queue(
    p_tenant uuid, p_name text, p_limit bigint, p_offset bigint
) RETURNS json LANGUAGE sql STABLE SET enable_seqscan = off AS $$
    SELECT (
        SELECT json_build_object(
            'id', q.public_id, 'name', q.name, 'namespace', q.namespace, 'task', q.task,
            'createdAt', laneway.iso_time(q.created_at), 'paused', q.paused, 'options', q.options,
            'partitions', coalesce(json_agg(json_build_object(
                'id', laneway.partition_uuid(k.id), 'name', k.name,
                'createdAt', laneway.iso_time(k.created_at), 'paused', k.paused,
                'stats', laneway.counters_json(total, pending, processing, completed, dead_letters,
                                               queue_mode_pending),
                'oldestMessage', laneway.iso_time(pending_since),
                'newestMessage', CASE WHEN total > 0 THEN laneway.iso_time(newest_at) END
            )) FILTER (WHERE place > 0 AND place <= coalesce(p_limit, place)), '[]'),
            'partitionCount', count(*),
            'totals', laneway.counters_json(sum(total), sum(pending), sum(processing),
                                            sum(completed), sum(dead_letters),
                                            sum(queue_mode_pending)),
            'retainedBytes', coalesce(sum(stored_bytes), 0),
            'segments', json_build_object('segments', coalesce(sum(segment_count), 0),
                                          'messages', coalesce(sum(total), 0)))
        FROM (SELECT p.*, c.*, greatest(c.total - c.pending - c.dead_letters, 0) AS completed,
                     row_number() OVER (ORDER BY p.name) - p_offset AS place
              FROM laneway.partitions p, laneway.partition_counters(p) c
              WHERE p.queue_id = q.id ORDER BY p.name) k)
    FROM laneway.queues q WHERE q.tenant = p_tenant AND q.name = p_name
$$;

-- Null if there is no such queue. Where `p_group` has no cursor, all that is meant for it counts.
CREATE OR REPLACE FUNCTION laneway.queue_depth(p_tenant uuid, p_name text, p_group text)
RETURNS json LANGUAGE sql STABLE SET enable_seqscan = off AS $$
    SELECT (
        SELECT json_build_object(
            'queue', q.name, 'group', p_group, 'pending', coalesce(sum(pending), 0),
            'partitionsPending', count(*) FILTER (WHERE pending > 0), 'conflation', false,
            'effectivePending', coalesce(sum(pending), 0),
            'partitions', coalesce(json_agg(json_build_object('partition', d.name,
                                                              'pending', pending)), '[]'))
        FROM (SELECT p.name, CASE
                  WHEN p_group IS NULL THEN (SELECT c.pending FROM laneway.partition_counters(p) c)
                  ELSE coalesce((SELECT k.lag FROM laneway.group_place(g, p) k),
                                laneway.group_lag(p, p_group, p.tail)) END AS pending
              FROM laneway.partitions p WHERE p.queue_id = q.id ORDER BY p.name OFFSET 0) d)
    FROM laneway.queues q LEFT JOIN laneway.groups g ON g.queue_id = q.id AND g.name = p_group
    WHERE q.tenant = p_tenant AND q.name = p_name
$$;

-- `p_kind` is 'namespace' or 'task'.
CREATE OR REPLACE FUNCTION laneway.list_labels(p_tenant uuid, p_kind text)
RETURNS json LANGUAGE sql STABLE SET enable_seqscan = off AS $$
    SELECT json_build_object(p_kind || 's', coalesce(json_agg(entry ORDER BY label), '[]'))
    FROM (
        SELECT q.label, json_build_object(
            p_kind, q.label, 'queues', count(*), 'partitions', sum(c.partitions),
            'messages', json_build_object(
                'total', sum(c.total), 'pending', sum(c.waiting), 'processing', sum(c.processing),
                'waiting', sum(c.waiting), 'queueModePending', sum(c.queue_mode_pending)),
            'name', q.label, 'queueCount', count(*),
            'namespaceCount', count(DISTINCT nullif(q.namespace, '')),
            'taskCount', count(DISTINCT nullif(q.task, ''))) AS entry
        FROM (SELECT *, CASE p_kind WHEN 'namespace' THEN namespace ELSE task END AS label
              FROM laneway.queues WHERE tenant = p_tenant) q,
             laneway.queue_counters(q.id) c
        WHERE q.label <> ''
        GROUP BY q.label) labelled
$$;

CREATE OR REPLACE FUNCTION laneway.spread_json(p_values bigint[])
RETURNS json LANGUAGE sql STABLE AS $$
    SELECT json_build_object(
        'avg', coalesce(round(avg(v)), 0),
        'median', coalesce(percentile_disc(0.5) WITHIN GROUP (ORDER BY v), 0),
        'min', coalesce(min(v), 0), 'max', coalesce(max(v), 0))
    FROM unnest(p_values) v
$$;

CREATE OR REPLACE FUNCTION laneway.overview(p_tenant uuid)
RETURNS json LANGUAGE sql STABLE SET enable_seqscan = off AS $$
    SELECT json_build_object(
        'queues', labels.queues, 'partitions', stored.partitions,
        'namespaces', labels.namespaces, 'tasks', labels.tasks,
        'messages', stored.messages, 'lag', stored.lag,
        'throughput', json_build_object('ingestedPerSecond', round(rates.pushed / 300, 2),
                                        'processedPerSecond', round(rates.processed / 300, 2)),
        'timestamp', laneway.iso_time(now()), 'statsAge', 0)
    FROM (SELECT count(*) AS queues, count(DISTINCT nullif(namespace, '')) AS namespaces,
                 count(DISTINCT nullif(task, '')) AS tasks
          FROM laneway.queues WHERE tenant = p_tenant) labels,
         (SELECT coalesce(sum(pushed), 0) AS pushed, coalesce(sum(consumed), 0) AS processed
          FROM laneway.traffic_of(p_tenant, 0, 0, 1, now() - interval '300 s', 'infinity')) rates,
         (SELECT count(*) AS partitions,
                 json_build_object(
                     'total', coalesce(sum(c.total), 0),
                     'pending', coalesce(sum(c.pending - c.processing), 0),
                     'processing', coalesce(sum(c.processing), 0),
                     'completed', coalesce(sum(greatest(c.total - c.pending - c.dead_letters, 0)), 0),
                     'failed', 0, 'deadLetter', coalesce(sum(c.dead_letters), 0),
                     'waiting', coalesce(sum(c.pending - c.processing), 0),
                     'queueModePending', coalesce(sum(c.queue_mode_pending), 0)) AS messages,
                 json_build_object(
                     'time', laneway.spread_json(array_agg(laneway.age_seconds(c.pending_since))),
                     'offset', laneway.spread_json(array_agg(c.pending))) AS lag
          FROM laneway.queues q JOIN laneway.partitions p ON p.queue_id = q.id,
               laneway.partition_counters(p) c
          WHERE q.tenant = p_tenant) stored
$$;

-- Whether there was such a queue. purge_dropped() deletes its messages.
CREATE OR REPLACE FUNCTION laneway.delete_queue(p_tenant uuid, p_name text)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    v_id bigint;
BEGIN
    DELETE FROM laneway.queues WHERE tenant = p_tenant AND name = p_name RETURNING id INTO v_id;
    IF NOT FOUND THEN
        RETURN false;
    END IF;
    -- A statement of its own, so that it sees the groups whose making the deletion waited for.
    WITH deleted AS (DELETE FROM laneway.groups WHERE queue_id = v_id RETURNING id)
    INSERT INTO laneway.dropped (kind, id)
    SELECT 'group', id FROM deleted UNION ALL SELECT 'queue', v_id;
    DELETE FROM laneway.early_starts
    WHERE tenant = p_tenant AND route = 'partition' AND queue_or_namespace = p_name;
    PERFORM laneway.announce('queue_changed', v_id);
    RETURN true;
END $$;
