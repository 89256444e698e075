-- Rates and trends of one subject; sql/migrations/008_meters.sql says what that is.

-- Every broker has recorded the seconds before this.
CREATE OR REPLACE FUNCTION laneway.recorded_until() RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT laneway.bucket_of(now() - interval '1 s', 1)
$$;

-- A subject's rows of one step, from `p_from` to just before `p_before`.
CREATE OR REPLACE FUNCTION laneway.traffic_of(
    p_tenant uuid, p_queue_id bigint, p_group_id bigint, p_step_s int, p_from timestamptz,
    p_before timestamptz
) RETURNS SETOF laneway.traffic LANGUAGE sql STABLE AS $$
    SELECT * FROM laneway.traffic
    WHERE step_s = p_step_s AND queue_id = p_queue_id AND group_id = p_group_id AND tenant = p_tenant
      AND bucket >= p_from AND bucket < p_before
$$;

-- The last gauges of the last step that began before `p_before`; no row if there is none.
CREATE OR REPLACE FUNCTION laneway.gauges_before(
    p_tenant uuid, p_queue_id bigint, p_group_id bigint, p_step_s int, p_before timestamptz
) RETURNS SETOF laneway.gauge_history LANGUAGE sql STABLE AS $$
    SELECT * FROM laneway.gauge_history
    WHERE step_s = p_step_s AND queue_id = p_queue_id AND group_id = p_group_id AND tenant = p_tenant
      AND bucket < p_before
    ORDER BY bucket DESC LIMIT 1
$$;

-- Seconds that the oldest message has waited. Where the lag moves, that is as of the last reading.
CREATE OR REPLACE FUNCTION laneway.lag_age(k laneway.gauges) RETURNS float8 LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN k.lag IS NOT NULL THEN greatest(date_part(
        'epoch', CASE WHEN k.is_standing THEN now() ELSE k.changed_at END - k.waiting_since), 0) END
$$;

-- When a subject came to be.
CREATE OR REPLACE FUNCTION laneway.subject_since(p_queue_id bigint, p_group_id bigint)
RETURNS timestamptz LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF p_group_id <> 0 THEN
        RETURN (SELECT created_at FROM laneway.groups WHERE id = p_group_id);
    ELSIF p_queue_id <> 0 THEN
        RETURN (SELECT created_at FROM laneway.queues WHERE id = p_queue_id);
    END IF;
    RETURN (SELECT min(applied_at) FROM laneway.schema_versions);
END $$;

-- A second, over the last `p_window_s` (900 at most) or the subject's life if that is shorter. What
-- is pushed to a group is what is pushed to its queue.
CREATE OR REPLACE FUNCTION laneway.rates(
    p_tenant uuid, p_queue_id bigint, p_group_id bigint, p_window_s int DEFAULT 30
) RETURNS TABLE (pushed float8, consumed float8, dead_lettered float8, bytes_in float8,
                 delivered float8, failed float8) LANGUAGE sql STABLE AS $$
    SELECT inward.pushed / span.seconds, own.consumed / span.seconds, own.dead_lettered / span.seconds,
           inward.bytes_in / span.seconds, own.delivered / span.seconds, own.failed / span.seconds
    FROM (SELECT since, until, greatest(date_part('epoch', until - since), 1) AS seconds
          FROM laneway.recorded_until() until,
               greatest(until - make_interval(secs => p_window_s),
                        laneway.bucket_of(laneway.subject_since(p_queue_id, p_group_id), 1)) since
          OFFSET 0) span,
    LATERAL (SELECT coalesce(sum(t.pushed), 0)::float8 AS pushed,
                    coalesce(sum(t.bytes_in), 0)::float8 AS bytes_in
             FROM laneway.traffic_of(p_tenant, p_queue_id, 0, 1, since, until) t) inward,
    LATERAL (SELECT coalesce(sum(t.consumed), 0)::float8 AS consumed,
                    coalesce(sum(t.dead_lettered), 0)::float8 AS dead_lettered,
                    coalesce(sum(t.delivered), 0)::float8 AS delivered,
                    coalesce(sum(t.failed), 0)::float8 AS failed
             FROM laneway.traffic_of(p_tenant, p_queue_id, p_group_id, 1, since, until) t) own
$$;

-- Three decimal places, without trailing zeros.
CREATE OR REPLACE FUNCTION laneway.rounded(p_number float8) RETURNS numeric LANGUAGE sql IMMUTABLE AS $$
    SELECT trim_scale(round(p_number::numeric, 3))
$$;

CREATE OR REPLACE FUNCTION laneway.rates_json(p_tenant uuid, p_queue_id bigint, p_group_id bigint)
RETURNS json LANGUAGE plpgsql STABLE SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN (SELECT json_build_object(
                'pushed', laneway.rounded(pushed), 'consumed', laneway.rounded(consumed),
                'deadLettered', laneway.rounded(dead_lettered), 'bytesIn', laneway.rounded(bytes_in))
            FROM laneway.rates(p_tenant, p_queue_id, p_group_id));
END $$;

-- How the gauges changed over the last `p_window_s`, or since they were first read, and in how long.
-- The step must be one that is kept for that long.
CREATE OR REPLACE FUNCTION laneway.gauge_change(
    p_tenant uuid, p_queue_id bigint, p_group_id bigint, p_step_s int, p_window_s int,
    OUT lag bigint, OUT bytes bigint, OUT seconds float8
) LANGUAGE plpgsql STABLE SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    SELECT k.lag - earlier.lag, k.bytes - earlier.bytes, date_part('epoch', now() - since)
    INTO lag, bytes, seconds
    FROM laneway.gauges k,
         greatest(laneway.bucket_of(now() - make_interval(secs => p_window_s), p_step_s),
                  laneway.bucket_of(k.first_at, p_step_s) + make_interval(secs => p_step_s)) since,
         laneway.gauges_before(p_tenant, p_queue_id, p_group_id, p_step_s, since) earlier
    WHERE (k.queue_id, k.group_id, k.tenant) = (p_queue_id, p_group_id, p_tenant);
END $$;

-- The change of lag a second, over at most 900; null until it has been watched for five.
CREATE OR REPLACE FUNCTION laneway.lag_trend(
    p_tenant uuid, p_queue_id bigint, p_group_id bigint, p_window_s int DEFAULT 60
) RETURNS float8 LANGUAGE sql STABLE AS $$
    SELECT lag / seconds FROM laneway.gauge_change(p_tenant, p_queue_id, p_group_id, 1, p_window_s)
    WHERE seconds >= 5
$$;

-- The growth of what is stored, going by the last hour; null until it has been watched for 30 s.
CREATE OR REPLACE FUNCTION laneway.bytes_per_day(p_tenant uuid, p_queue_id bigint)
RETURNS float8 LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN round(coalesce(
        (SELECT bytes / seconds FROM laneway.gauge_change(p_tenant, p_queue_id, 0, 60, 3600)
         WHERE seconds > 900),
        (SELECT bytes / seconds FROM laneway.gauge_change(p_tenant, p_queue_id, 0, 1, 900)
         WHERE seconds >= 30)) * 86400);
END $$;
