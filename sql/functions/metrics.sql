-- The Prometheus series that every broker of a cell agrees on. `labels` alternates names and values.

-- The default tenant has no label.
CREATE OR REPLACE FUNCTION laneway.tenant_label(p_tenant uuid) RETURNS text[] LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE p_tenant WHEN '00000000-0000-0000-0000-000000000001' THEN '{}'
                         ELSE ARRAY['tenant', p_tenant::text] END
$$;

CREATE OR REPLACE FUNCTION laneway.cell_series()
RETURNS TABLE (family text, help text, labels text[], value float8) LANGUAGE sql STABLE AS $$
    SELECT family, help, '{scope,cluster}' || labels, coalesce(value, 0)
    FROM (SELECT sum(push_requests) AS push_requests, sum(pushed) AS pushed,
                 sum(pop_requests) AS pop_requests, sum(delivered) AS delivered,
                 sum(ack_requests) AS ack_requests, sum(completed) AS completed, sum(failed) AS failed,
                 sum(transactions) AS transactions, sum(database_errors) AS database_errors,
                 sum(dead_lettered) AS dead_lettered
          FROM laneway.traffic WHERE step_s = 0 AND queue_id = 0) t,
    LATERAL (VALUES
        ('queen_cluster_push_requests_total', 'Push requests.', '{}'::text[], push_requests),
        ('queen_cluster_push_messages_total', 'Messages stored.', '{}', pushed),
        ('queen_cluster_pop_requests_total', 'Pop requests.', '{}', pop_requests),
        ('queen_cluster_pop_messages_total', 'Messages delivered.', '{}', delivered),
        ('queen_cluster_ack_requests_total', 'Ack requests.', '{}', ack_requests),
        ('queen_cluster_ack_messages_total', 'Acks that took effect.', '{}', completed + failed),
        ('queen_cluster_ack_total', 'Acks that took effect.', '{result,success}', completed),
        ('queen_cluster_ack_total', 'Acks that took effect.', '{result,failed}', failed),
        ('queen_cluster_transactions_total', 'Transactions committed.', '{}', transactions),
        ('queen_cluster_db_errors_total', 'Commits that failed.', '{}', database_errors),
        ('queen_cluster_dlq_total', 'Messages dead-lettered.', '{}', dead_lettered),
        ('queen_dlq_depth', 'Dead letters.', '{}',
         (SELECT sum(dead_letters) FROM laneway.gauges WHERE queue_id = 0))) s (family, help, labels, value)
    UNION ALL
    SELECT family, help, '{}', value
    FROM (SELECT count(*), min(expires_at) FROM laneway.kv WHERE expires_at <= now()) kv (expired, since),
         (SELECT count(*), min(deliver_at) FROM laneway.timers WHERE deliver_at <= now()) timers (due, since),
    LATERAL (VALUES
        ('queen_kv_expired_not_pruned', 'Expired key/value entries not yet deleted.', kv.expired),
        ('queen_kv_expiry_lag_seconds', 'How long ago the first of those expired.', laneway.age_seconds(kv.since)),
        ('queen_timers_due', 'Timers and delayed pushes that are due.', timers.due),
        ('queen_timers_oldest_late_seconds', 'How long the first of those has been due.',
         laneway.age_seconds(timers.since))) s (family, help, value)
    UNION ALL
    SELECT 'laneway_brokers', 'Brokers of the cell.', ARRAY['state', state],
           (SELECT count(*) FROM laneway.broker_list() WHERE alive = (state = 'alive'))
    FROM unnest('{alive,gone}'::text[]) state
    UNION ALL
    SELECT 'laneway_switch_on', 'Whether a maintenance switch is on.', ARRAY['switch', name], is_on::int
    FROM laneway.switches()
$$;

-- Queen's rates of the last minute, for the queues that had traffic in the last five.
CREATE OR REPLACE FUNCTION laneway.minute_series()
RETURNS TABLE (family text, help text, labels text[], value float8) LANGUAGE sql STABLE AS $$
    WITH waiting AS (
        SELECT w.tenant, w.queue, sum(w.pops) AS pops
        FROM (SELECT DISTINCT ON (broker_id) waiting FROM laneway.broker_samples
              WHERE minute > now() - interval '2 min'
                AND broker_id IN (SELECT id FROM laneway.broker_list() WHERE alive)
              ORDER BY broker_id, minute DESC) latest, unnest(latest.waiting) w
        GROUP BY 1, 2
    )
    SELECT family, help, laneway.tenant_label(q.tenant) || ARRAY['queue', q.name] || labels, coalesce(value, 0)
    FROM laneway.queues q LEFT JOIN waiting ON (waiting.tenant, waiting.queue) = (q.tenant, q.name),
    LATERAL (SELECT max(bucket) AS at
             FROM laneway.traffic_of(q.tenant, q.id, 0, 1, now() - interval '5 min', 'infinity')) last,
    LATERAL (SELECT sum(push_requests) AS push_requests, sum(pushed) AS pushed, sum(delivered) AS delivered,
                    sum(empty_pops) AS empty_pops, sum(transactions) AS transactions,
                    sum(completed) AS completed, sum(failed) AS failed, sum(wait_ms) AS wait_ms,
                    max(longest_wait_ms) AS longest_wait_ms
             FROM laneway.traffic_of(q.tenant, q.id, 0, 1, laneway.recorded_until() - interval '1 min',
                                     laneway.recorded_until())) t,
    LATERAL (VALUES
        ('queen_queue_push_requests_per_minute', 'Push requests.', '{}'::text[], push_requests::float8),
        ('queen_queue_push_messages_per_minute', 'Messages stored.', '{}', pushed),
        ('queen_queue_pop_messages_per_minute', 'Messages delivered.', '{}', delivered),
        ('queen_queue_pop_empty_per_minute', 'Pops that found nothing.', '{}', empty_pops),
        ('queen_queue_transactions_per_minute', 'Transactions committed.', '{}', transactions),
        ('queen_queue_ack_per_minute', 'Acks that took effect.', '{result,success}', completed),
        ('queen_queue_ack_per_minute', 'Acks that took effect.', '{result,failed}', failed),
        ('queen_queue_pop_lag_milliseconds', 'From push to delivery.', '{stat,avg}',
         round(wait_ms / nullif(delivered, 0))),
        ('queen_queue_pop_lag_milliseconds', 'From push to delivery.', '{stat,max}', longest_wait_ms),
        ('queen_queue_parked_consumers', 'Pops that wait, on all brokers.', '{}', waiting.pops),
        ('queen_queue_metrics_age_seconds', 'Since the queue last had traffic.', '{}',
         laneway.age_seconds(last.at))) s (family, help, labels, value)
    WHERE last.at IS NOT NULL OR waiting.pops > 0
$$;

-- Of each queue and each group. A gauge is left out until the survey has read it.
CREATE OR REPLACE FUNCTION laneway.subject_series()
RETURNS TABLE (family text, help text, labels text[], value float8) LANGUAGE sql STABLE AS $$
    SELECT s.family, s.help, laneway.tenant_label(q.tenant) || ARRAY['queue', q.name] || subject.labels, s.value
    FROM laneway.queues q
    CROSS JOIN LATERAL (SELECT 0, '{}'::text[]
                        UNION ALL SELECT id, ARRAY['group', name] FROM laneway.groups WHERE queue_id = q.id
                       ) subject (group_id, labels)
    LEFT JOIN laneway.gauges k ON k.queue_id = q.id AND k.group_id = subject.group_id
    LEFT JOIN LATERAL laneway.traffic_of(q.tenant, q.id, subject.group_id, 0, '-infinity', 'infinity') t ON true,
    LATERAL (SELECT laneway.rounded(laneway.lag_age(k)) AS lag_s) age,
    LATERAL (VALUES
        (true, 'laneway_queue_messages', 'Messages retained, consumed or not.', k.messages::float8),
        (true, 'laneway_queue_bytes', 'Bytes stored.', k.bytes),
        (true, 'laneway_queue_partitions', 'Partitions.', k.partitions),
        (true, 'laneway_queue_lag', 'Messages that the slowest group has still to finish.', k.lag),
        (true, 'laneway_queue_lag_seconds', 'Age of the oldest message that a group waits for.', age.lag_s),
        (true, 'queen_dlq_depth_by_queue', 'Dead letters.', k.dead_letters),
        (true, 'laneway_queue_pushed_total', 'Messages stored.', coalesce(t.pushed, 0)),
        (true, 'laneway_queue_pushed_bytes_total', 'Bytes pushed, before compression.', coalesce(t.bytes_in, 0)),
        (false, 'laneway_group_lag', 'Messages still to finish.', k.lag),
        (false, 'laneway_group_lag_seconds', 'Age of the oldest message still to finish.', age.lag_s),
        (false, 'laneway_group_dead_letters', 'Dead letters.', k.dead_letters),
        (false, 'laneway_group_consumed_total', 'Messages finished.', coalesce(t.consumed, 0)),
        (false, 'laneway_group_failed_total', 'Acks other than completed.', coalesce(t.failed, 0)),
        (false, 'laneway_group_dead_lettered_total', 'Messages dead-lettered.', coalesce(t.dead_lettered, 0))
    ) s (is_of_queue, family, help, value)
    WHERE s.is_of_queue = (subject.group_id = 0) AND s.value IS NOT NULL
$$;

CREATE OR REPLACE FUNCTION laneway.finding_series()
RETURNS TABLE (family text, help text, labels text[], value float8) LANGUAGE sql STABLE AS $$
    WITH findings AS (
        SELECT t.tenant, f.kind, f.severity::text, coalesce(f.queue, '') AS queue,
               coalesce(f.group_name, '') AS group_name
        FROM (SELECT tenant FROM laneway.queues UNION SELECT '00000000-0000-0000-0000-000000000001') t,
             laneway.current_findings(t.tenant, t.tenant = laneway.default_tenant()) f
        WHERE f.snoozed_until IS NULL
    )
    SELECT 'laneway_finding', 'Findings of one kind that are not snoozed.',
           laneway.tenant_label(tenant)
           || ARRAY['kind', kind, 'severity', severity, 'queue', queue, 'group', group_name], count(*)
    FROM findings GROUP BY tenant, kind, severity, queue, group_name
    UNION ALL
    SELECT 'laneway_findings', 'Findings that are not snoozed.', ARRAY['severity', s.severity],
           (SELECT count(*) FROM findings f WHERE f.severity = s.severity)
    FROM unnest('{critical,warning,info}'::text[]) s (severity)
$$;

-- Each family's rows are together. A value is text, since the broker only passes it on.
CREATE OR REPLACE FUNCTION laneway.metric_series()
RETURNS TABLE (family text, help text, labels text[], value text) LANGUAGE sql STABLE AS $$
    SELECT family, help, labels, value::text
    FROM (SELECT * FROM laneway.cell_series() UNION ALL SELECT * FROM laneway.minute_series()
          UNION ALL SELECT * FROM laneway.subject_series() UNION ALL SELECT * FROM laneway.finding_series()) series
    ORDER BY family COLLATE "C", labels COLLATE "C"
$$;
