-- The series of a tenant, a queue or a group. Counters are rates a second. Gauges are as they stood
-- at a point's end, but lag and its age are the peak, so that a wide step hides no spike.
CREATE OR REPLACE FUNCTION laneway.ops_history(p_tenant uuid, p_query jsonb)
RETURNS json LANGUAGE plpgsql STABLE SET enable_seqscan = off AS $$
DECLARE
    v_until timestamptz := laneway.recorded_until();
    q laneway.queues;
    v_queue_id bigint := 0;
    v_group_id bigint := 0;
    v_points int;
    v_step_s int;
    v_stored_s int;
    v_step interval;
    v_last timestamptz;
    v_first timestamptz;
    v_since timestamptz;
BEGIN
    IF p_query ? 'queue' THEN
        q := laneway.named_queue(p_tenant, p_query ->> 'queue');
        v_queue_id := q.id;
    ELSIF p_query ? 'group' THEN
        PERFORM laneway.refuse(400, 'group needs queue', NULL, 'queue');
    END IF;
    IF p_query ? 'group' THEN
        v_group_id := (laneway.named_group(q, p_query ->> 'group')).id;
    END IF;
    SELECT points, step_s, stored_s INTO STRICT v_points, v_step_s, v_stored_s
    FROM (VALUES ('15m', 900, 1, 1), ('1h', 60, 60, 60), ('6h', 360, 60, 60), ('24h', 288, 300, 60),
                 ('7d', 168, 3600, 3600), ('30d', 720, 3600, 3600)) ranges (name, points, step_s, stored_s)
    WHERE name = coalesce(p_query ->> 'range', '15m');
    -- The current minute or hour already holds the second that has just ended.
    IF v_stored_s > 1 THEN
        v_until := laneway.bucket_of(now(), 1);
    END IF;
    v_step := make_interval(secs => v_step_s);
    v_last := laneway.bucket_of(v_until - interval '1 s', v_step_s);
    v_first := v_last - (v_points - 1) * v_step;
    v_since := laneway.bucket_of(laneway.subject_since(v_queue_id, v_group_id), 1);

    RETURN (
        WITH inward AS (
            SELECT laneway.bucket_of(bucket, v_step_s) AS at, sum(pushed) AS pushed,
                   sum(bytes_in) AS bytes_in
            FROM laneway.traffic_of(p_tenant, v_queue_id, 0, v_stored_s, v_first, v_until) GROUP BY 1
        ), own AS (
            SELECT laneway.bucket_of(bucket, v_step_s) AS at, sum(consumed) AS consumed,
                   sum(dead_lettered) AS dead_lettered
            FROM laneway.traffic_of(p_tenant, v_queue_id, v_group_id, v_stored_s, v_first, v_until)
            GROUP BY 1
        ), peaks AS (
            SELECT laneway.bucket_of(bucket, v_step_s) AS at, max(peak_lag) AS lag,
                   max(peak_lag_s) AS lag_s
            FROM laneway.gauge_history
            WHERE (step_s, queue_id, group_id, tenant) = (v_stored_s, v_queue_id, v_group_id, p_tenant)
              AND bucket >= v_first
            GROUP BY 1
        )
        SELECT json_build_object(
            'stepSeconds', v_step_s,
            'times', array_agg(date_part('epoch', at)::bigint ORDER BY at),
            'series', json_build_object(
                'pushed', array_agg(laneway.rounded(coalesce(inward.pushed, 0) / seconds) ORDER BY at),
                'consumed', array_agg(laneway.rounded(coalesce(own.consumed, 0) / seconds) ORDER BY at),
                'deadLettered',
                array_agg(laneway.rounded(coalesce(own.dead_lettered, 0) / seconds) ORDER BY at),
                'bytesIn', array_agg(laneway.rounded(coalesce(inward.bytes_in, 0) / seconds) ORDER BY at),
                'lag', array_agg(coalesce(peaks.lag, held.lag) ORDER BY at),
                'lagSeconds', array_agg(laneway.rounded(greatest(
                    peaks.lag_s, held.lag_s,
                    CASE WHEN held.is_standing THEN date_part('epoch', ends_at - held.waiting_since) END
                )) ORDER BY at),
                'messages', array_agg(stored.messages ORDER BY at),
                'bytes', array_agg(stored.bytes ORDER BY at),
                'deadLetters', array_agg(held.dead_letters ORDER BY at)),
            'asOf', laneway.iso_time(v_until))
        FROM (SELECT at, ends_at,
                     CASE WHEN ends_at > v_since
                          THEN date_part('epoch', ends_at - greatest(at, v_since)) END AS seconds
              FROM generate_series(v_first, v_last, v_step) at, least(at + v_step, v_until) ends_at) points
        LEFT JOIN inward USING (at) LEFT JOIN own USING (at) LEFT JOIN peaks USING (at)
        LEFT JOIN LATERAL laneway.gauges_before(p_tenant, v_queue_id, v_group_id, v_stored_s,
                                                ends_at) held ON true
        LEFT JOIN LATERAL laneway.gauges_before(p_tenant, v_queue_id, 0, v_stored_s,
                                                ends_at) stored ON true);
END $$;
