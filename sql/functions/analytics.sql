-- The reports under /api/v1/analytics. `p_query` holds a request's parameters, already checked.
-- A bucket in which nothing happened is left out.

-- The time that a request asks about, in whole buckets from `first`. Minutes are not kept for long,
-- so an older period has buckets of an hour at least.
CREATE OR REPLACE FUNCTION laneway.period_of(p_query jsonb)
RETURNS TABLE (since timestamptz, until timestamptz, first timestamptz, step_s int, stored_s int)
LANGUAGE sql STABLE AS $$
    SELECT since, until, laneway.bucket_of(since, step_s), step_s, CASE WHEN step_s < 3600 THEN 60 ELSE 3600 END
    FROM coalesce((p_query ->> 'to')::timestamptz, now()) until,
         coalesce((p_query ->> 'from')::timestamptz, until - interval '1 hour') since,
    LATERAL (SELECT CASE WHEN until - since > interval '7 days' THEN 21600
                         WHEN until - since > interval '24 hours' OR since < now() - interval '48 hours'
                             THEN 3600
                         WHEN until - since > interval '6 hours' THEN 900
                         WHEN until - since > interval '1 hour' THEN 300 ELSE 60 END AS step_s) step
$$;

CREATE OR REPLACE FUNCTION laneway.period_json(p_query jsonb) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object(
        'timeRange', jsonb_build_object('from', laneway.iso_time(since), 'to', laneway.iso_time(until)),
        'bucketMinutes', step_s / 60)
    FROM laneway.period_of(p_query)
$$;

-- `seconds` is how much of the bucket has passed.
CREATE OR REPLACE FUNCTION laneway.queue_traffic(p_tenant uuid, p_query jsonb)
RETURNS TABLE (bucket timestamptz, queue_id bigint, queue text, seconds float8, push_requests numeric,
               pushed numeric, partitions_created numeric, empty_pops numeric, delivered numeric,
               wait_ms float8, longest_wait_ms bigint, ack_requests numeric, completed numeric,
               failed numeric, consumed numeric, dead_lettered numeric, transactions numeric)
LANGUAGE sql STABLE AS $$
    SELECT at, q.id, q.name, least(p.step_s, greatest(date_part('epoch', now() - at), 1)),
           sum(t.push_requests), sum(t.pushed), sum(t.partitions_created), sum(t.empty_pops),
           sum(t.delivered), sum(t.wait_ms), max(t.longest_wait_ms), sum(t.ack_requests),
           sum(t.completed), sum(t.failed), sum(t.consumed), sum(t.dead_lettered), sum(t.transactions)
    FROM laneway.period_of(p_query) p, laneway.asked_queues(p_tenant, p_query) q,
         laneway.traffic_of(p_tenant, q.id, 0, p.stored_s, p.first, p.until) t,
         laneway.bucket_of(t.bucket, p.step_s) at
    GROUP BY at, q.id, q.name, p.step_s
$$;

CREATE OR REPLACE FUNCTION laneway.period_samples(p_query jsonb)
RETURNS TABLE (bucket timestamptz, sample laneway.broker_samples) LANGUAGE sql STABLE AS $$
    SELECT laneway.bucket_of(s.minute, p.step_s), s
    FROM laneway.period_of(p_query) p JOIN laneway.broker_samples s ON s.minute >= p.first AND s.minute < p.until
    WHERE s.name = coalesce(p_query ->> 'hostname', s.name)
      AND s.broker_id::text = coalesce(p_query ->> 'workerId', s.broker_id::text)
$$;

-- The most pops that waited on each broker, among the samples of each bucket.
CREATE OR REPLACE FUNCTION laneway.period_waiting(p_tenant uuid, p_query jsonb)
RETURNS TABLE (bucket timestamptz, queue text, broker text, broker_id uuid, pops bigint)
LANGUAGE sql STABLE AS $$
    SELECT bucket, w.queue, (sample).name, (sample).broker_id, max(w.pops)
    FROM laneway.period_samples(p_query), unnest((sample).waiting) w
    WHERE w.tenant = p_tenant AND w.queue IN (SELECT name FROM laneway.asked_queues(p_tenant, p_query))
    GROUP BY 1, 2, 3, 4
$$;

CREATE OR REPLACE FUNCTION laneway.period_removals(p_tenant uuid, p_query jsonb)
RETURNS TABLE (bucket timestamptz, queue_id bigint, queue text, reason text, removed bigint, events bigint)
LANGUAGE sql STABLE AS $$
    SELECT laneway.bucket_of(r.minute, p.step_s), q.id, q.name, r.reason, r.removed, r.events
    FROM laneway.period_of(p_query) p JOIN laneway.removals r ON r.minute >= p.first AND r.minute < p.until
    JOIN laneway.asked_queues(p_tenant, p_query) q ON q.id = r.queue_id
$$;

CREATE OR REPLACE FUNCTION laneway.brokers_json(p_query jsonb) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT coalesce(jsonb_agg(jsonb_build_object(
        'hostname', name, 'workerId', id, 'version', version, 'alive', alive,
        'lastSeen', laneway.iso_time(last_seen), 'memoryBytes', memory_bytes) ORDER BY name, id), '[]')
    FROM laneway.broker_list()
    WHERE laneway.sees_cell(p_query)
      AND name = coalesce(p_query ->> 'hostname', name) AND id::text = coalesce(p_query ->> 'workerId', id::text)
$$;

CREATE OR REPLACE FUNCTION laneway.analytics_queue_lag(p_tenant uuid, p_query jsonb)
RETURNS json LANGUAGE sql STABLE AS $$
    SELECT coalesce(json_agg(json_build_object(
        'queueName', queue, 'popCount', delivered, 'avgLagMs', round(wait_ms / nullif(delivered, 0)),
        'maxLagMs', CASE WHEN delivered > 0 THEN longest_wait_ms END, 'bucketMinutes', p.step_s / 60,
        'bucketTime', laneway.iso_time(bucket)) ORDER BY bucket DESC, queue), '[]')
    FROM laneway.queue_traffic(p_tenant, p_query), laneway.period_of(p_query) p
$$;

CREATE OR REPLACE FUNCTION laneway.analytics_queue_ops(p_tenant uuid, p_query jsonb)
RETURNS json LANGUAGE sql STABLE AS $$
    SELECT (laneway.period_json(p_query) || jsonb_build_object(
        'queues', coalesce(jsonb_agg(DISTINCT queue), '[]'),
        'series', coalesce(jsonb_agg(jsonb_build_object(
            'bucket', laneway.iso_time(bucket), 'queueName', queue,
            'pushRequests', coalesce(push_requests, 0), 'pushMessages', coalesce(pushed, 0),
            'popMessages', coalesce(delivered, 0), 'popEmpty', coalesce(empty_pops, 0),
            'ackRequests', coalesce(ack_requests, 0), 'ackSuccess', coalesce(completed, 0),
            'ackFailed', coalesce(failed, 0), 'transactions', coalesce(transactions, 0),
            'partitionsCreated', coalesce(partitions_created, 0), 'partitionsDeleted', coalesce(removed, 0),
            'partitionCount', (SELECT k.partitions
                               FROM laneway.period_of(p_query) p,
                                    laneway.matching_queues(p_tenant, queue, NULL, NULL) q,
                                    laneway.gauges_before(p_tenant, q.id, 0, p.stored_s,
                                                          figures.bucket + make_interval(secs => p.step_s)) k),
            'avgLagMs', round(wait_ms / nullif(delivered, 0)),
            'maxLagMs', CASE WHEN delivered > 0 THEN longest_wait_ms END,
            'pushPerSecond', coalesce(laneway.rounded(pushed / seconds), 0),
            'popPerSecond', coalesce(laneway.rounded(delivered / seconds), 0),
            'ackPerSecond', coalesce(laneway.rounded((completed + failed) / seconds), 0),
            'emptyPerSecond', coalesce(laneway.rounded(empty_pops / seconds), 0),
            'parkedCount', coalesce(pops, 0)) ORDER BY bucket, queue), '[]')))::json
    FROM (laneway.queue_traffic(p_tenant, p_query) t
          FULL JOIN (SELECT bucket, queue, sum(pops) AS pops FROM laneway.period_waiting(p_tenant, p_query)
                     GROUP BY 1, 2) waiting USING (bucket, queue)
          FULL JOIN (SELECT bucket, queue, sum(removed) AS removed
                     FROM laneway.period_removals(p_tenant, p_query)
                     WHERE reason = 'partition' GROUP BY 1, 2) removals USING (bucket, queue)) figures
$$;

CREATE OR REPLACE FUNCTION laneway.analytics_parked(p_tenant uuid, p_query jsonb)
RETURNS json LANGUAGE sql STABLE AS $$
    SELECT (laneway.period_json(p_query) || jsonb_build_object(
        'series', coalesce(jsonb_agg(jsonb_build_object(
            'bucket', laneway.iso_time(bucket), 'queueName', queue, 'hostname', broker,
            'workerId', broker_id, 'parkedCount', pops) ORDER BY bucket, queue, broker), '[]'),
        'replicas', coalesce(jsonb_agg(DISTINCT jsonb_build_object('hostname', broker, 'workerId', broker_id)),
                             '[]')))::json
    -- To a tenant, the brokers are one.
    FROM (SELECT bucket, queue, CASE WHEN laneway.sees_cell(p_query) THEN broker ELSE 'cell' END AS broker,
                 CASE WHEN laneway.sees_cell(p_query) THEN broker_id ELSE p_tenant END AS broker_id,
                 sum(pops) AS pops
          FROM laneway.period_waiting(p_tenant, p_query) GROUP BY 1, 2, 3, 4) waiting
$$;

CREATE OR REPLACE FUNCTION laneway.analytics_retention(p_tenant uuid, p_query jsonb)
RETURNS json LANGUAGE sql STABLE AS $$
    SELECT (laneway.period_json(p_query) || jsonb_build_object(
        'totals', jsonb_agg(figures) FILTER (WHERE bucket IS NULL) -> 0,
        'series', coalesce(jsonb_agg(figures || jsonb_build_object('bucket', laneway.iso_time(bucket))
                                     ORDER BY bucket) FILTER (WHERE bucket IS NOT NULL), '[]')))::json
    FROM (SELECT bucket, jsonb_build_object(
              'retentionMsgs', coalesce(sum(removed) FILTER (WHERE reason = 'retention'), 0),
              'completedRetentionMsgs', coalesce(sum(removed) FILTER (WHERE reason = 'completed'), 0),
              'evictionMsgs', coalesce(sum(removed) FILTER (WHERE reason = 'eviction'), 0),
              'totalMsgs', coalesce(sum(removed), 0), 'eventCount', coalesce(sum(events), 0)) AS figures
          FROM laneway.period_removals(p_tenant, p_query) WHERE reason <> 'partition'
          GROUP BY ROLLUP (bucket)) buckets
$$;

CREATE OR REPLACE FUNCTION laneway.analytics_workers(p_tenant uuid, p_query jsonb)
RETURNS json LANGUAGE sql STABLE AS $$
    SELECT (laneway.period_json(p_query) || jsonb_build_object(
        'pointCount', count(bucket),
        'timeSeries', coalesce(jsonb_agg(figures || jsonb_build_object('timestamp', laneway.iso_time(bucket))
                                         ORDER BY bucket) FILTER (WHERE bucket IS NOT NULL), '[]'),
        'summary', jsonb_agg(figures) FILTER (WHERE bucket IS NULL) -> 0,
        'workers', laneway.brokers_json(p_query),
        'queues', (SELECT coalesce(jsonb_agg(entry ORDER BY queue), '[]')
                   FROM (SELECT queue, jsonb_build_object(
                             'queueName', queue, 'popCount', sum(delivered),
                             'avgLagMs', round(sum(wait_ms) / nullif(sum(delivered), 0)),
                             'maxLagMs', max(longest_wait_ms) FILTER (WHERE delivered > 0)) AS entry
                         FROM laneway.queue_traffic(p_tenant, p_query) GROUP BY queue) queues)))::json
    FROM (SELECT bucket, jsonb_build_object(
              'pushRequests', coalesce(sum(n[1]), 0), 'pushMessages', coalesce(sum(n[2]), 0),
              'popRequests', coalesce(sum(n[5]), 0), 'popMessages', coalesce(sum(n[7]), 0),
              'avgLagMs', round(sum(n[8]) / nullif(sum(n[7]), 0)), 'ackRequests', coalesce(sum(n[9]), 0),
              'ackSuccess', coalesce(sum(n[10]), 0), 'ackFailed', coalesce(sum(n[11]), 0),
              'dlqMessages', coalesce(sum(n[13]), 0), 'transactions', coalesce(sum(n[14]), 0),
              'dbErrors', coalesce(sum(n[15]), 0),
              'avgEventLoopLagMs', round(avg((sample).event_loop_lag_us) / 1000, 3)) AS figures
          FROM laneway.period_samples(p_query), LATERAL (SELECT (sample).counts AS n) counts
          GROUP BY ROLLUP (bucket)) buckets
$$;

-- Each gauge of each broker, over the minutes of each bucket.
CREATE OR REPLACE FUNCTION laneway.analytics_system(p_tenant uuid, p_query jsonb)
RETURNS json LANGUAGE sql STABLE AS $$
    WITH gauges AS (
        SELECT s.name, s.broker_id, bucket, g.name AS gauge, jsonb_build_object(
                   'avg', laneway.rounded(avg(g.value)), 'min', laneway.rounded(min(g.value)),
                   'max', laneway.rounded(max(g.value)),
                   'last', laneway.rounded((array_agg(g.value ORDER BY s.minute DESC))[1])) AS spread
        FROM (SELECT bucket, (sample).* FROM laneway.period_samples(p_query)) s,
        LATERAL (VALUES ('cpuUserPercent', 100 * s.user_cpu_us::float8 / greatest(s.elapsed_us, 1)),
                        ('cpuSystemPercent', 100 * s.system_cpu_us::float8 / greatest(s.elapsed_us, 1)),
                        ('memoryBytes', s.memory_bytes), ('poolSize', s.connections),
                        ('poolIdle', s.idle_connections), ('poolActive', s.connections - s.idle_connections),
                        ('eventLoopLagMs', s.event_loop_lag_us / 1000.0)) g (name, value)
        GROUP BY 1, 2, 3, 4
    ), points AS (
        SELECT name, broker_id, bucket, jsonb_object_agg(gauge, spread) AS metrics FROM gauges GROUP BY 1, 2, 3
    ), replicas AS (
        SELECT name, broker_id, jsonb_agg(jsonb_build_object(
                   'timestamp', laneway.iso_time(bucket), 'metrics', metrics) ORDER BY bucket) AS series
        FROM points GROUP BY 1, 2
    )
    SELECT (laneway.period_json(p_query) || jsonb_build_object(
        'replicaCount', count(*),
        'replicas', coalesce(jsonb_agg(jsonb_build_object('hostname', name, 'workerId', broker_id,
                                                          'timeSeries', series) ORDER BY name, broker_id),
                             '[]')))::json
    FROM replicas
$$;

-- Only the brokers' own statements are shown: they hold no data, and another application's may.
CREATE OR REPLACE FUNCTION laneway.analytics_postgres(p_tenant uuid, p_query jsonb)
RETURNS json LANGUAGE sql STABLE AS $$
    SELECT json_build_object(
        'timestamp', laneway.iso_time(now()), 'database', d.datname,
        'sizeBytes', pg_database_size(d.datid), 'connections', d.numbackends, 'commits', d.xact_commit,
        'rollbacks', d.xact_rollback, 'deadlocks', d.deadlocks,
        'cacheHitRatio', round(d.blks_hit::numeric / nullif(d.blks_hit + d.blks_read, 0), 4),
        'activeQueries', (SELECT coalesce(json_agg(json_build_object(
                              'pid', pid, 'application', application_name, 'state', state,
                              'durationSeconds', laneway.rounded(date_part('epoch', clock_timestamp() - query_start)),
                              'waitEventType', wait_event_type, 'waitEvent', wait_event,
                              'query', CASE WHEN application_name IN (SELECT 'laneway ' || id FROM laneway.brokers)
                                            THEN left(query, 200) END) ORDER BY query_start), '[]')
                          FROM pg_stat_activity
                          WHERE datid = d.datid AND state <> 'idle' AND pid <> pg_backend_pid()),
        'tableSizes', (SELECT json_agg(json_build_object(
                           'table', name, 'totalBytes', bytes, 'liveRows', live_rows, 'deadRows', dead_rows,
                           'lastVacuum', laneway.iso_time(vacuumed_at)) ORDER BY bytes DESC, name)
                       FROM laneway.table_sizes()))
    FROM pg_stat_database d WHERE d.datname = current_database()
$$;
