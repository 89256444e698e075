-- Metering, and the quotas that follow from it.

-- Adds a batch of usage, unless it has been added before. The arrays are parallel; a minute is counted
-- from the Unix epoch. Rows are written in key order, so that two gateways cannot deadlock.
CREATE OR REPLACE FUNCTION laneway_gateway.add_usage(
    p_batch uuid, p_clusters uuid[], p_minutes bigint[], p_ops text[],
    p_reqs bigint[], p_msgs bigint[], p_bytes_in bigint[], p_bytes_out bigint[]
) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO laneway_gateway.usage_batches (id) VALUES (p_batch) ON CONFLICT DO NOTHING;
    IF NOT FOUND THEN
        RETURN;
    END IF;

    INSERT INTO laneway_gateway.usage_days AS u
    SELECT cluster_id, (to_timestamp(minute * 60) AT TIME ZONE 'UTC')::date, op,
           sum(reqs), sum(msgs), sum(bytes_in), sum(bytes_out)
    FROM unnest(p_clusters, p_minutes, p_ops, p_reqs, p_msgs, p_bytes_in, p_bytes_out)
         AS b (cluster_id, minute, op, reqs, msgs, bytes_in, bytes_out)
    GROUP BY 1, 2, 3 ORDER BY 1, 2, 3
    ON CONFLICT (cluster_id, day, op) DO UPDATE
    SET reqs = u.reqs + excluded.reqs, msgs = u.msgs + excluded.msgs,
        bytes_in = u.bytes_in + excluded.bytes_in, bytes_out = u.bytes_out + excluded.bytes_out;

    INSERT INTO laneway_gateway.usage_minutes AS u
    SELECT cluster_id, to_timestamp(minute * 60), op, reqs, msgs, bytes_in, bytes_out
    FROM unnest(p_clusters, p_minutes, p_ops, p_reqs, p_msgs, p_bytes_in, p_bytes_out)
         AS b (cluster_id, minute, op, reqs, msgs, bytes_in, bytes_out)
    ORDER BY 1, 2, 3
    ON CONFLICT (cluster_id, minute, op) DO UPDATE
    SET reqs = u.reqs + excluded.reqs, msgs = u.msgs + excluded.msgs,
        bytes_in = u.bytes_in + excluded.bytes_in, bytes_out = u.bytes_out + excluded.bytes_out;
END $$;

-- Deletes some of what is older than 90 days, and returns whether more may be left.
CREATE OR REPLACE FUNCTION laneway_gateway.trim_usage()
RETURNS boolean LANGUAGE sql AS $$
    WITH minutes AS (
        DELETE FROM laneway_gateway.usage_minutes WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM laneway_gateway.usage_minutes WHERE minute < now() - interval '90 days'
            LIMIT 5000 FOR UPDATE SKIP LOCKED))
        RETURNING 1
    ), batches AS (
        DELETE FROM laneway_gateway.usage_batches WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM laneway_gateway.usage_batches WHERE added_at < now() - interval '90 days'
            LIMIT 5000 FOR UPDATE SKIP LOCKED))
        RETURNING 1
    )
    SELECT (SELECT count(*) FROM minutes) + (SELECT count(*) FROM batches) >= 5000
$$;

-- A cluster is blocked above its limit, and free again at 90% of it.
CREATE OR REPLACE FUNCTION laneway_gateway.is_over_storage(p_bytes bigint, p_limit bigint, p_was_over boolean)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce(p_bytes > p_limit OR (p_was_over AND p_bytes > p_limit * 0.9), false)
$$;

-- Where a cluster stands against its plan as that is now. `retained_bytes` is null until measured.
CREATE OR REPLACE FUNCTION laneway_gateway.standing(p_cluster uuid)
RETURNS TABLE (month text, month_msgs bigint, retained_bytes bigint, over_storage boolean, over_monthly boolean)
LANGUAGE sql STABLE AS $$
    SELECT to_char(now() AT TIME ZONE 'UTC', 'YYYY-MM'), used.msgs,
           CASE WHEN c.max_retained_bytes IS NOT NULL THEN s.retained_bytes END,
           laneway_gateway.is_over_storage(s.retained_bytes, c.max_retained_bytes, s.was_over),
           coalesce(used.msgs >= c.monthly_msgs_quota, false)
    FROM laneway_gateway.resolve_cluster(p_cluster::text) c
    LEFT JOIN laneway_gateway.storage s ON s.cluster_id = c.id,
    (SELECT coalesce(sum(d.msgs), 0)::bigint AS msgs FROM laneway_gateway.usage_days d
     WHERE d.cluster_id = p_cluster AND d.day >= date_trunc('month', now() AT TIME ZONE 'UTC')::date) used
$$;

-- Stores a measurement, and tells every gateway if it blocks or frees the cluster.
CREATE OR REPLACE FUNCTION laneway_gateway.record_storage(p_cluster uuid, p_bytes bigint)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    c_was_over constant boolean := coalesce((SELECT over_storage FROM laneway_gateway.standing(p_cluster)), false);
    c_is_over constant boolean := laneway_gateway.is_over_storage(
        p_bytes, (SELECT max_retained_bytes FROM laneway_gateway.resolve_cluster(p_cluster::text)), c_was_over);
BEGIN
    INSERT INTO laneway_gateway.storage VALUES (p_cluster, p_bytes, c_is_over)
    ON CONFLICT (cluster_id) DO UPDATE SET retained_bytes = p_bytes, was_over = c_is_over, measured_at = now();
    IF c_is_over <> c_was_over THEN
        NOTIFY laneway_gateway;
    END IF;
END $$;
