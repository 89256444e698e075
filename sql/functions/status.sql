-- The reports under /api/v1/status. `p_query` holds a request's parameters, already checked.

CREATE OR REPLACE FUNCTION laneway.asked_queues(p_tenant uuid, p_query jsonb)
RETURNS SETOF laneway.queues LANGUAGE sql STABLE AS $$
    SELECT * FROM laneway.matching_queues(p_tenant, p_query ->> 'queue', p_query ->> 'namespace',
                                          p_query ->> 'task')
$$;

CREATE OR REPLACE FUNCTION laneway.status_counters(p_queue_id bigint)
RETURNS TABLE (partitions bigint, total numeric, pending numeric, processing numeric,
               completed numeric, dead_letters numeric, queue_mode_pending numeric, lag_s bigint)
LANGUAGE sql STABLE AS $$
    SELECT count(*), coalesce(sum(c.total), 0), coalesce(sum(c.pending), 0),
           coalesce(sum(c.processing), 0), coalesce(sum(greatest(c.total - c.pending - c.dead_letters, 0)), 0),
           coalesce(sum(c.dead_letters), 0), coalesce(sum(c.queue_mode_pending), 0),
           laneway.age_seconds(min(c.pending_since))
    FROM laneway.partitions p, laneway.partition_counters(p) c
    WHERE p.queue_id = p_queue_id AND NOT laneway.is_wide(p_queue_id)
    HAVING NOT laneway.is_wide(p_queue_id)
    UNION ALL
    SELECT partitions, total, pending, processing, greatest(total - pending - dead_letters, 0), dead_letters,
           queue_mode_pending, laneway.age_seconds(pending_since)
    FROM laneway.surveyed_counters(p_queue_id) WHERE laneway.is_wide(p_queue_id)
$$;

-- A queue with its counters, both nested and flat: Queen's command line reads the flat ones.
CREATE OR REPLACE FUNCTION laneway.queue_status(q laneway.queues)
RETURNS jsonb LANGUAGE sql STABLE SET enable_seqscan = off AS $$
    SELECT jsonb_build_object(
        'id', q.public_id, 'name', q.name, 'namespace', q.namespace, 'task', q.task,
        'createdAt', laneway.iso_time(q.created_at), 'partitions', c.partitions,
        'messages', laneway.counters_json(c.total, c.pending, c.processing, c.completed,
                                          c.dead_letters, c.queue_mode_pending),
        'totalConsumed', coalesce(t.consumed, 0), 'pending', c.pending, 'processing', c.processing,
        'completed', c.completed, 'failed', coalesce(t.failed, 0), 'dlq', c.dead_letters,
        'lagSeconds', c.lag_s)
    FROM laneway.status_counters(q.id) c
    LEFT JOIN laneway.traffic_of(q.tenant, q.id, 0, 0, '-infinity', 'infinity') t ON true
$$;

CREATE OR REPLACE FUNCTION laneway.status_queues(p_tenant uuid, p_query jsonb)
RETURNS json LANGUAGE sql STABLE AS $$
    SELECT json_build_object(
        'queues', (SELECT coalesce(json_agg(laneway.queue_status(q) ORDER BY (q).name), '[]')
                   FROM (SELECT q FROM laneway.asked_queues(p_tenant, p_query) q ORDER BY q.name
                         LIMIT page_limit OFFSET page_offset) page),
        'total', (SELECT count(*) FROM laneway.asked_queues(p_tenant, p_query)),
        'pagination', json_build_object('limit', page_limit, 'offset', page_offset))
    FROM coalesce((p_query ->> 'limit')::bigint, 100) page_limit,
         coalesce((p_query ->> 'offset')::bigint, 0) page_offset
$$;

-- Null if there is no such queue. The page limits `partitions` only.
CREATE OR REPLACE FUNCTION laneway.status_queue(p_tenant uuid, p_query jsonb)
RETURNS json LANGUAGE sql STABLE SET enable_seqscan = off AS $$
    SELECT (status - '{id,namespace,task,createdAt,messages}'::text[] || jsonb_build_object(
        'queue', jsonb_build_object(
            'id', q.public_id, 'name', q.name, 'namespace', q.namespace, 'task', q.task,
            'priority', q.options -> 'priority', 'createdAt', laneway.iso_time(q.created_at),
            'config', jsonb_build_object(
                'leaseTime', q.options -> 'leaseTime', 'retryLimit', q.options -> 'retryLimit',
                'retryDelay', q.options -> 'retryDelay', 'ttl', q.options -> 'ttl',
                'maxQueueSize', q.options -> 'maxSize', 'deadLetterQueue', q.options -> 'deadLetterQueue')),
        'partitionCount', status -> 'partitions',
        'totals', jsonb_build_object('messages', status -> 'messages'),
        'partitions', (
            SELECT coalesce(jsonb_agg(jsonb_build_object(
                'id', laneway.partition_uuid((p).id), 'name', (p).name,
                'createdAt', laneway.iso_time((p).created_at), 'messages', counters, 'stats', counters,
                'cursor', jsonb_build_object(
                    'totalConsumed', (SELECT coalesce(sum(k.consumed), 0)
                                      FROM laneway.groups g, laneway.group_place(g, p) k
                                      WHERE g.queue_id = q.id),
                    'batchesConsumed', 0),
                'lastActivity', laneway.iso_time((p).newest_at),
                'oldestMessage', laneway.iso_time(c.pending_since),
                'newestMessage', CASE WHEN c.total > 0 THEN laneway.iso_time((p).newest_at) END
            ) ORDER BY (p).name), '[]')
            FROM (SELECT p FROM laneway.partitions p WHERE p.queue_id = q.id ORDER BY p.name
                  LIMIT coalesce((p_query ->> 'limit')::bigint, 10000)
                  OFFSET (p_query ->> 'offset')::bigint) page,
                 laneway.partition_counters(p) c,
                 laneway.counters_json(c.total, c.pending, c.processing,
                                       greatest(c.total - c.pending - c.dead_letters, 0),
                                       c.dead_letters, c.queue_mode_pending) counters)))::json
    FROM laneway.queues q, laneway.queue_status(q) status
    WHERE q.tenant = p_tenant AND q.name = p_query ->> 'queue'
$$;

CREATE OR REPLACE FUNCTION laneway.status(p_tenant uuid, p_query jsonb)
RETURNS json LANGUAGE sql STABLE AS $$
    WITH queues AS MATERIALIZED (
        SELECT q.name, laneway.queue_status(q) AS status FROM laneway.asked_queues(p_tenant, p_query) q
    ), points AS (
        SELECT bucket, sum(pushed) AS pushed, sum(consumed) AS consumed, sum(failed) AS failed,
               sum(dead_lettered) AS dead_lettered, max(seconds) AS seconds,
               round(sum(wait_ms) / nullif(sum(delivered), 0)) AS mean_wait_ms,
               max(longest_wait_ms) FILTER (WHERE delivered > 0) AS longest_wait_ms
        FROM laneway.queue_traffic(p_tenant, p_query) GROUP BY bucket
    )
    SELECT (laneway.period_json(p_query) || jsonb_build_object(
        'pointCount', (SELECT count(*) FROM points),
        'throughput', (SELECT coalesce(jsonb_agg(jsonb_build_object(
                           'timestamp', laneway.iso_time(bucket), 'ingested', pushed, 'processed', consumed,
                           'ingestedPerSecond', laneway.rounded(pushed / seconds),
                           'processedPerSecond', laneway.rounded(consumed / seconds),
                           'avgLagMs', mean_wait_ms, 'maxLagMs', longest_wait_ms) ORDER BY bucket), '[]')
                       FROM points),
        'queues', (SELECT coalesce(jsonb_agg(status ORDER BY name), '[]') FROM queues),
        'messages', (SELECT laneway.counters_json(sum(total), sum(pending), sum(processing), sum(completed),
                                                  sum("deadLetter"), sum("queueModePending"))
                     FROM queues, jsonb_to_record(status -> 'messages')
                          AS (total bigint, pending bigint, processing bigint, completed bigint,
                              "deadLetter" bigint, "queueModePending" bigint)),
        'leases', (SELECT jsonb_build_object('active', count(DISTINCT c.lease_id),
                                             'partitionsWithLeases', count(DISTINCT c.partition_id))
                   FROM laneway.asked_queues(p_tenant, p_query) q
                   JOIN laneway.groups g ON g.queue_id = q.id
                   JOIN laneway.cursors c ON c.group_id = g.id AND c.lease_expires_at > now()),
        'deadLetterQueue', (SELECT jsonb_build_object('totalMessages', coalesce(sum((status -> 'dlq')::bigint), 0))
                            FROM queues),
        'workers', laneway.brokers_json(p_query),
        'errors', (SELECT jsonb_build_object(
                       'ackFailed', coalesce(sum(failed), 0), 'dlqMessages', coalesce(sum(dead_lettered), 0),
                       'dbErrors', (SELECT coalesce(sum(t.database_errors), 0)
                                    FROM laneway.period_of(p_query) p,
                                         laneway.traffic_of(p_tenant, 0, 0, p.stored_s, p.first, p.until) t))
                   FROM points),
        'statsAge', (SELECT coalesce(laneway.age_seconds(min(s.as_of)), 0)
                     FROM laneway.asked_queues(p_tenant, p_query) q
                     JOIN laneway.survey_queues s ON s.queue_id = q.id WHERE laneway.is_wide(q.id))))::json
$$;

-- Messages pushed in each minute, hour or UTC day that had any.
CREATE OR REPLACE FUNCTION laneway.status_analytics(p_tenant uuid, p_query jsonb)
RETURNS json LANGUAGE sql STABLE AS $$
    SELECT json_build_object(
        'dataPoints', (
            SELECT coalesce(json_agg(json_build_object('timestamp', laneway.iso_time(at), 'messages', pushed)
                                     ORDER BY at), '[]')
            FROM (SELECT date_trunc(unit, t.bucket, 'UTC') AS at, sum(t.pushed) AS pushed
                  FROM laneway.asked_queues(p_tenant, p_query) q,
                       laneway.traffic_of(p_tenant, q.id, 0, stored_s, laneway.bucket_of(since, stored_s), until) t
                  WHERE t.pushed > 0 GROUP BY 1) points),
        'interval', unit, 'from', laneway.iso_time(since), 'to', laneway.iso_time(until))
    FROM (SELECT CASE WHEN p_query ->> 'interval' IN ('minute', 'day') THEN p_query ->> 'interval'
                      ELSE 'hour' END AS unit,
                 CASE p_query ->> 'interval' WHEN 'minute' THEN 60 ELSE 3600 END AS stored_s,
                 coalesce((p_query ->> 'to')::timestamptz, now()) AS until) asked,
         coalesce((p_query ->> 'from')::timestamptz, until - interval '24 hours') since
$$;
