-- Reports on groups, as the JSON that the API serves. A group is listed where it has a cursor.

CREATE OR REPLACE FUNCTION laneway.list_groups(p_tenant uuid)
RETURNS json LANGUAGE sql STABLE SET enable_seqscan = off AS $$
    SELECT coalesce(json_agg(json_build_object(
        'name', g.name, 'topics', json_build_array(q.name), 'queueName', q.name,
        'members', s.cursors, 'partitionCursors', s.cursors, 'partitionsWithLag', s.lagging,
        'totalLag', s.lag, 'maxTimeLag', s.lag_s,
        'state', CASE WHEN s.lag_s > 300 THEN 'Lagging' WHEN s.consumed > 0 THEN 'Stable'
                      ELSE 'Dead' END,
        'storage', 'segments', 'subscriptionMode', g.mode,
        'subscriptionTimestamp', laneway.iso_time(g.start_at),
        'subscriptionCreatedAt', laneway.iso_time(g.subscribed_at), 'conflation', false,
        'queue', q.name, 'lagMessages', s.lag, 'lagSeconds', s.lag_s, 'partitions', s.cursors,
        'paused', g.paused, 'queuePaused', q.paused, 'maxLeases', g.max_leases,
        'filter', laneway.filter_json(g), 'heldCount', s.held, 'expired', s.expired
    ) ORDER BY g.name, q.name), '[]')
    FROM laneway.queues q JOIN laneway.groups g ON g.queue_id = q.id,
    LATERAL (SELECT count(*) AS cursors, count(*) FILTER (WHERE k.lag > 0) AS lagging,
                    sum(k.lag) AS lag, sum(k.consumed) AS consumed,
                    count(*) FILTER (WHERE k.held) AS held, sum(k.expired) AS expired,
                    laneway.age_seconds(min(laneway.waiting_since(p, k.next_offset))) AS lag_s
             FROM laneway.partitions p, laneway.group_place(g, p) k
             WHERE p.queue_id = q.id) s
    WHERE q.tenant = p_tenant AND s.cursors > 0
$$;

-- The cursors whose oldest unfinished message is older than `p_min_lag_s`, worst first.
CREATE OR REPLACE FUNCTION laneway.list_lagging(
    p_tenant uuid, p_min_lag_s bigint, p_limit bigint, p_offset bigint
) RETURNS json LANGUAGE sql STABLE SET enable_seqscan = off AS $$
    SELECT coalesce(json_agg(json_build_object(
        'consumer_group', group_name, 'queue_name', queue_name, 'partition_name', name,
        'partition_id', laneway.partition_uuid(id), 'worker_id', lease_id, 'offset_lag', lag,
        'time_lag_seconds', laneway.age_seconds(since),
        'lag_hours', round(laneway.age_seconds(since) / 3600.0, 2),
        'oldest_unconsumed_at', laneway.iso_time(since), 'last_consumed_at', NULL)), '[]')
    FROM (
        SELECT g.name AS group_name, q.name AS queue_name, c.*
        FROM laneway.queues q JOIN laneway.groups g ON g.queue_id = q.id,
        LATERAL (SELECT p.id, p.name, k.lease_id, k.lag,
                        laneway.waiting_since(p, k.next_offset) AS since
                 FROM laneway.partitions p, laneway.group_place(g, p) k
                 WHERE p.queue_id = q.id AND laneway.age_seconds(p.oldest_at) > p_min_lag_s
                 OFFSET 0) c
        WHERE q.tenant = p_tenant AND laneway.age_seconds(c.since) > p_min_lag_s
        ORDER BY c.since, g.id, c.id LIMIT p_limit OFFSET p_offset) worst
$$;

CREATE OR REPLACE FUNCTION laneway.describe_group(p_tenant uuid, p_group text)
RETURNS json LANGUAGE sql STABLE SET enable_seqscan = off AS $$
    SELECT coalesce(json_object_agg(
        q.name, json_build_object('conflation', false, 'paused', g.paused,
                                  'partitions', s.partitions)
        ORDER BY q.name), '{}')
    FROM laneway.queues q JOIN laneway.groups g ON g.queue_id = q.id AND g.name = p_group,
    LATERAL (SELECT json_agg(json_build_object(
                 'partition', p.name, 'workerId', k.lease_id, 'lastConsumedAt', NULL,
                 'totalConsumed', k.consumed, 'offsetLag', k.lag,
                 'timeLagSeconds', laneway.age_seconds(laneway.waiting_since(p, k.next_offset)),
                 'leaseActive', k.leased_until IS NOT NULL, 'paused', k.paused, 'held', k.held,
                 'notBefore', laneway.iso_time(k.not_before)) ORDER BY p.name) AS partitions
             FROM laneway.partitions p, laneway.group_place(g, p) k
             WHERE p.queue_id = q.id) s
    WHERE q.tenant = p_tenant AND s.partitions IS NOT NULL
$$;
