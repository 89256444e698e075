-- Writing and trimming the history. Brokers record without waiting for a flush: a crash of the
-- database may lose the last moment of it.

-- Each figure goes into every step at once, so a late one needs no second roll-up.
CREATE OR REPLACE FUNCTION laneway.history_steps()
RETURNS TABLE (step_s int, kept interval) LANGUAGE sql IMMUTABLE AS $$
    VALUES (1, interval '16 min'), (60, interval '49 hours'), (3600, interval '745 hours')
$$;

-- The start of the step that holds a time.
CREATE OR REPLACE FUNCTION laneway.bucket_of(p_time timestamptz, p_step_s int)
RETURNS timestamptz LANGUAGE sql IMMUTABLE AS $$
    SELECT date_bin(make_interval(secs => p_step_s), p_time, timestamptz 'epoch')
$$;

-- `p_sent_at` is the broker's clock. One that is close is taken as right, since a correction that
-- wavered would put two seconds into one bucket.
CREATE OR REPLACE FUNCTION laneway.record_traffic(p_sent_at timestamptz, p_counted laneway.counted[])
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('synchronous_commit', 'off', true);
    PERFORM laneway.add_traffic(p_counted, CASE WHEN abs(date_part('epoch', now() - p_sent_at)) < 1.5 THEN 0
                                                ELSE round(date_part('epoch', now() - p_sent_at))::bigint END);
END $$;

-- Counts a message that an operator moved a group past, which no broker's meters saw.
CREATE OR REPLACE FUNCTION laneway.count_passed(g laneway.groups, p_is_dead_letter boolean)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    c_consumed CONSTANT int := 12;
    c_dead_lettered CONSTANT int := 13;
    v_counts bigint[] := array_fill(0, '{15}');
BEGIN
    v_counts[c_consumed] := 1;
    v_counts[c_dead_lettered] := p_is_dead_letter::int;
    PERFORM laneway.add_traffic(ARRAY[
        (floor(date_part('epoch', now())), NULL, g.queue_id, g.id, v_counts, 0)::laneway.counted], 0);
END $$;

CREATE OR REPLACE FUNCTION laneway.add_traffic(p_counted laneway.counted[], p_skew_s bigint)
RETURNS void LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    INSERT INTO laneway.traffic AS t
    SELECT subject.*, step.*,
           sum(n[1]), sum(n[2]), sum(n[3]), sum(n[4]), sum(n[5]), sum(n[6]), sum(n[7]), sum(n[8]),
           sum(n[9]), sum(n[10]), sum(n[11]), sum(n[12]), sum(n[13]), sum(n[14]), sum(n[15]),
           max(c.longest_wait_ms)
    FROM unnest(p_counted) c (unix_second, tenant, queue_id, group_id, n, longest_wait_ms)
    LEFT JOIN laneway.groups g ON g.id = c.group_id
    LEFT JOIN laneway.queues q ON q.id = coalesce(g.queue_id, c.queue_id),
    LATERAL (SELECT q.tenant, q.id, g.id WHERE g.id IS NOT NULL AND q.id IS NOT NULL
             UNION ALL SELECT q.tenant, q.id, 0 WHERE q.id IS NOT NULL
             UNION ALL SELECT coalesce(q.tenant, c.tenant), 0, 0
                       WHERE q.id IS NOT NULL OR c.tenant <> '00000000-0000-0000-0000-000000000000'
            ) subject (tenant, queue_id, group_id),
    LATERAL (SELECT laneway.bucket_of(to_timestamp(c.unix_second + p_skew_s), s.step_s), s.step_s
             FROM laneway.history_steps() s
             UNION ALL SELECT 'epoch', 0) step (bucket, step_s)
    GROUP BY 1, 2, 3, 4, 5
    -- Every broker locks the rows in one order.
    ORDER BY 1, 2, 3, 4, 5
    ON CONFLICT (step_s, queue_id, group_id, tenant, bucket) DO UPDATE
    SET push_requests = t.push_requests + excluded.push_requests,
        pushed = t.pushed + excluded.pushed,
        bytes_in = t.bytes_in + excluded.bytes_in,
        partitions_created = t.partitions_created + excluded.partitions_created,
        pop_requests = t.pop_requests + excluded.pop_requests,
        empty_pops = t.empty_pops + excluded.empty_pops,
        delivered = t.delivered + excluded.delivered,
        wait_ms = t.wait_ms + excluded.wait_ms,
        ack_requests = t.ack_requests + excluded.ack_requests,
        completed = t.completed + excluded.completed,
        failed = t.failed + excluded.failed,
        consumed = t.consumed + excluded.consumed,
        dead_lettered = t.dead_lettered + excluded.dead_lettered,
        transactions = t.transactions + excluded.transactions,
        database_errors = t.database_errors + excluded.database_errors,
        longest_wait_ms = greatest(t.longest_wait_ms, excluded.longest_wait_ms);
END $$;

CREATE OR REPLACE FUNCTION laneway.record_workers(p_sightings laneway.sighting[])
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO laneway.workers_seen AS w
    SELECT group_id, worker, now() - make_interval(secs => age_ms / 1000.0)
    FROM unnest(p_sightings) ORDER BY 1, 2
    ON CONFLICT (group_id, worker) DO UPDATE SET last_seen = greatest(w.last_seen, excluded.last_seen);
END $$;

-- Adds to the broker's minute, and says how many connections it has.
CREATE OR REPLACE FUNCTION laneway.record_sample(
    p_broker_id uuid, p_name text, p_elapsed_us bigint, p_user_cpu_us bigint, p_system_cpu_us bigint,
    p_memory_bytes bigint, p_event_loop_lag_us bigint, p_counts bigint[],
    p_waiting laneway.waiting_pops[], OUT connections bigint, OUT idle_connections bigint
) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM set_config('synchronous_commit', 'off', true);
    SELECT count(*), count(*) FILTER (WHERE a.state = 'idle' OR a.pid = pg_backend_pid())
    INTO connections, idle_connections
    FROM pg_stat_get_activity(NULL) a WHERE a.application_name = 'laneway ' || p_broker_id;

    UPDATE laneway.brokers SET memory_bytes = p_memory_bytes WHERE id = p_broker_id;
    INSERT INTO laneway.broker_samples AS s
    VALUES (laneway.bucket_of(now(), 60), p_broker_id, p_elapsed_us, p_user_cpu_us, p_system_cpu_us,
            p_memory_bytes, p_event_loop_lag_us, connections, idle_connections, p_name, p_counts,
            p_waiting)
    ON CONFLICT (minute, broker_id) DO UPDATE
    SET elapsed_us = s.elapsed_us + excluded.elapsed_us,
        user_cpu_us = s.user_cpu_us + excluded.user_cpu_us,
        system_cpu_us = s.system_cpu_us + excluded.system_cpu_us,
        memory_bytes = excluded.memory_bytes, event_loop_lag_us = excluded.event_loop_lag_us,
        connections = excluded.connections, idle_connections = excluded.idle_connections,
        counts = ARRAY(SELECT a + b FROM unnest(s.counts, excluded.counts) pair (a, b)),
        waiting = excluded.waiting;
END $$;

CREATE OR REPLACE FUNCTION laneway.record_removal(p_queue_id bigint, p_reason text, p_removed bigint)
RETURNS void LANGUAGE sql AS $$
    INSERT INTO laneway.removals AS r
    SELECT laneway.bucket_of(now(), 60), p_queue_id, p_reason, p_removed, 1 WHERE p_removed > 0
    ON CONFLICT (minute, queue_id, reason) DO UPDATE
    SET removed = r.removed + excluded.removed, events = r.events + 1
$$;

-- Keeps those of a tenant's readings that say something new, and returns whether any did.
CREATE OR REPLACE FUNCTION laneway.store_gauges(p_tenant uuid, p_readings laneway.gauge_reading[])
RETURNS boolean LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    WITH changed AS (
        INSERT INTO laneway.gauges AS k (tenant, queue_id, group_id, lag, waiting_since, messages,
                                         bytes, dead_letters, partitions, is_standing)
        SELECT p_tenant, r.*, coalesce(r.waiting_since = known.waiting_since, false)
        FROM unnest(p_readings) r
        LEFT JOIN laneway.gauges known
               ON (known.queue_id, known.group_id, known.tenant) = (r.queue_id, r.group_id, p_tenant)
        WHERE (r.lag, r.waiting_since, r.messages, r.bytes, r.dead_letters, r.partitions,
               r.waiting_since IS NOT NULL)
              IS DISTINCT FROM (known.lag, known.waiting_since, known.messages, known.bytes,
                                known.dead_letters, known.partitions, known.is_standing)
        ON CONFLICT (queue_id, group_id, tenant) DO UPDATE
        SET changed_at = now(), lag = excluded.lag, waiting_since = excluded.waiting_since,
            messages = excluded.messages, bytes = excluded.bytes,
            dead_letters = excluded.dead_letters, partitions = excluded.partitions,
            is_standing = excluded.is_standing
        RETURNING k.*, greatest(date_part('epoch', now() - k.waiting_since), 0) AS lag_s
    )
    INSERT INTO laneway.gauge_history AS h
    SELECT tenant, queue_id, group_id, laneway.bucket_of(now(), step_s), step_s, is_standing, lag,
           lag_s, waiting_since, messages, bytes, dead_letters, partitions, lag, lag_s
    FROM changed, laneway.history_steps()
    ON CONFLICT (step_s, queue_id, group_id, tenant, bucket) DO UPDATE
    SET is_standing = excluded.is_standing, lag = excluded.lag, lag_s = excluded.lag_s,
        waiting_since = excluded.waiting_since, messages = excluded.messages, bytes = excluded.bytes,
        dead_letters = excluded.dead_letters, partitions = excluded.partitions,
        peak_lag = greatest(h.peak_lag, excluded.lag),
        peak_lag_s = greatest(h.peak_lag_s, excluded.lag_s,
                              CASE WHEN h.is_standing THEN date_part('epoch', now() - h.waiting_since) END);
    RETURN FOUND;
END $$;

-- Sums a tenant's queues into its own gauges.
CREATE OR REPLACE FUNCTION laneway.total_gauges(p_tenant uuid) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM laneway.store_gauges(p_tenant, ARRAY[(
        0, 0, coalesce(sum(k.lag), 0), min(k.waiting_since), coalesce(sum(k.messages), 0),
        coalesce(sum(k.bytes), 0), coalesce(sum(k.dead_letters), 0), coalesce(sum(k.partitions), 0)
    )::laneway.gauge_reading])
    FROM laneway.queues q JOIN laneway.gauges k ON k.queue_id = q.id AND k.group_id = 0
    WHERE q.tenant = p_tenant;
END $$;

-- Only one transaction at a time writes gauges, so none can deadlock or total stale ones.
CREATE OR REPLACE FUNCTION laneway.lock_gauges() RETURNS void LANGUAGE sql AS $$
    SELECT pg_advisory_xact_lock(x'4c57'::int, 8)
$$;

-- Takes the survey's readings of any queues and groups. Figures that stand still write nothing.
CREATE OR REPLACE FUNCTION laneway.record_gauges(p_readings laneway.gauge_reading[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v record;
BEGIN
    PERFORM laneway.lock_gauges();
    FOR v IN SELECT q.tenant, array_agg(r) AS readings
             FROM unnest(p_readings) r JOIN laneway.queues q ON q.id = r.queue_id GROUP BY q.tenant
    LOOP
        IF laneway.store_gauges(v.tenant, v.readings) THEN
            PERFORM laneway.total_gauges(v.tenant);
        END IF;
    END LOOP;
END $$;

-- A chore. Each subject keeps its last gauges from before the history begins, as they still hold.
CREATE OR REPLACE FUNCTION laneway.expire_history(p_after text, p_limit int)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    v_step record;
    v_deleted bigint;
BEGIN
    FOR v_step IN SELECT step_s, now() - kept AS kept_from FROM laneway.history_steps() LOOP
        WITH traffic AS (
            DELETE FROM laneway.traffic WHERE ctid = ANY (ARRAY(
                SELECT ctid FROM laneway.traffic
                WHERE step_s = v_step.step_s AND bucket < v_step.kept_from LIMIT p_limit))
            RETURNING 1
        ), gauges AS (
            DELETE FROM laneway.gauge_history WHERE ctid = ANY (ARRAY(
                SELECT h.ctid FROM laneway.gauge_history h
                WHERE h.step_s = v_step.step_s AND h.bucket < v_step.kept_from
                  AND (EXISTS (SELECT FROM laneway.gauge_history later
                               WHERE (later.step_s, later.queue_id, later.group_id, later.tenant)
                                     = (h.step_s, h.queue_id, h.group_id, h.tenant)
                                 AND later.bucket > h.bucket AND later.bucket < v_step.kept_from
                               OFFSET 0)
                       OR NOT EXISTS (SELECT FROM laneway.gauges k
                                      WHERE (k.queue_id, k.group_id) = (h.queue_id, h.group_id) OFFSET 0))
                LIMIT p_limit))
            RETURNING 1)
        SELECT count(*) INTO v_deleted FROM (TABLE traffic UNION ALL TABLE gauges) deleted;
        IF v_deleted >= p_limit THEN
            RETURN '';
        END IF;
    END LOOP;

    DELETE FROM laneway.removals WHERE minute < now() - interval '31 days';
    DELETE FROM laneway.broker_samples WHERE minute < now() - interval '31 days';
    DELETE FROM laneway.workers_seen w
    WHERE NOT EXISTS (SELECT FROM laneway.groups WHERE id = w.group_id)
       OR w.last_seen < now() - interval '1 day'
          AND EXISTS (SELECT FROM laneway.workers_seen later
                      WHERE later.group_id = w.group_id AND later.last_seen > w.last_seen);
    DELETE FROM laneway.traffic t WHERE step_s = 0 AND laneway.is_subject_gone(t.queue_id, t.group_id);

    PERFORM laneway.lock_gauges();
    DELETE FROM laneway.gauges k WHERE laneway.is_subject_gone(k.queue_id, k.group_id);
    PERFORM laneway.total_gauges(tenant) FROM laneway.gauges WHERE queue_id = 0;
    RETURN NULL;
END $$;

CREATE OR REPLACE FUNCTION laneway.is_subject_gone(p_queue_id bigint, p_group_id bigint)
RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN p_group_id <> 0 THEN NOT EXISTS (SELECT FROM laneway.groups WHERE id = p_group_id)
                ELSE p_queue_id <> 0 AND NOT EXISTS (SELECT FROM laneway.queues WHERE id = p_queue_id) END
$$;
