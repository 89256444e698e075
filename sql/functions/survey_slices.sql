-- Counting a slice of a queue's partitions, and adding up a queue's slices.

CREATE OR REPLACE FUNCTION laneway.count_group_slice(
    q laneway.queues, g laneway.groups, p_first text, p_last text, p_thresholds jsonb,
    OUT s laneway.survey_slices
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    c_is_limited CONSTANT boolean := laneway.is_at_lease_limit(q, g);
    c_stuck_s CONSTANT float8 := p_thresholds -> 'stuckSeconds';
    c_long_lease_s CONSTANT float8 := p_thresholds -> 'longLeaseSeconds';
    v_workers text[];
    v_stuck_lags bigint[];
    v_stuck_names text[];
BEGIN
    SELECT count(state), coalesce(sum(lag), 0), count(*) FILTER (WHERE lag > 0), count(lease_id),
           min(waiting_since),
           min(waiting_since) FILTER (WHERE state IN ('working', 'waiting', 'limited') AND NOT is_stuck),
           array_agg(lag) FILTER (WHERE is_stuck), array_agg(name) FILTER (WHERE is_stuck),
           array_agg(worker) FILTER (WHERE worker IS NOT NULL),
           array_agg(lag), array_agg(laneway.age_key(waiting_since)), array_agg(state)
    INTO s.partitions, s.lag, s.lagging_partitions, s.leases, s.waiting_since, s.moving_since,
         v_stuck_lags, v_stuck_names, v_workers, s.lags, s.times, s.states
    FROM (SELECT p.name, k.*,
                 CASE WHEN k.lease_id IS NOT NULL
                      THEN (SELECT l.worker FROM laneway.leases l WHERE l.id = k.lease_id) END AS worker,
                 CASE k.state
                     WHEN 'crashLoop' THEN true
                     WHEN 'held' THEN k.lag > 0
                     WHEN 'backingOff' THEN date_part('epoch', now() - k.waiting_since) >= c_stuck_s
                     WHEN 'working' THEN (SELECT date_part('epoch', now() - l.created_at) >= c_long_lease_s
                                          FROM laneway.leases l WHERE l.id = k.lease_id)
                     ELSE false END AS is_stuck
          FROM laneway.partitions p
          LEFT JOIN LATERAL laneway.cursor_standing(q, g, p, c_is_limited) k ON true
          WHERE p.queue_id = q.id AND p.name BETWEEN p_first AND p_last
          ORDER BY p.name) counted;

    SELECT count(*), coalesce(sum(lag), 0), max(lag), (array_agg(name ORDER BY lag DESC, name))[1],
           (SELECT jsonb_object_agg(worker, n)
            FROM (SELECT worker, count(*) AS n FROM unnest(v_workers) worker GROUP BY worker) by_worker)
    INTO s.stuck_partitions, s.stuck_lag, s.stuck_top_lag, s.stuck_name, s.holders
    FROM unnest(v_stuck_lags, v_stuck_names) stuck (lag, name);

    SELECT jsonb_object_agg(state, n),
           jsonb_object_agg(state, ARRAY[low_lag, high_lag, low_age, high_age])
           || jsonb_build_object('all', ARRAY[min(low_lag), max(high_lag), min(low_age), max(high_age)])
    INTO s.state_counts, s.bounds
    FROM (SELECT state, count(*) AS n, min(lag) AS low_lag, max(lag) AS high_lag, min(age) AS low_age,
                 max(age) AS high_age
          FROM (SELECT unnest(s.states) AS state, unnest(s.lags) AS lag, unnest(s.times) AS age) listed
          WHERE state IS NOT NULL GROUP BY state) by_state;
    s.queue_id := q.id;
    s.group_id := g.id;
    s.first_name := p_first;
    s.last_name := p_last;
END $$;

-- The rows of one slice, the queue's first. Being stable, it reads them all at one moment, so their
-- arrays are parallel. `p_last` is null for a slice without partitions.
CREATE OR REPLACE FUNCTION laneway.count_slice(
    q laneway.queues, p_first text, p_last text, p_thresholds jsonb
) RETURNS laneway.survey_slices[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    s laneway.survey_slices;
    v_groups CONSTANT laneway.survey_slices[] := ARRAY(
        SELECT laneway.count_group_slice(q, g, p_first, p_last, p_thresholds)
        FROM laneway.groups g WHERE g.queue_id = q.id);
    v_group laneway.survey_slices;
    v_bounds bigint[];
BEGIN
    SELECT count(*), coalesce(sum(size), 0), coalesce(sum(stored_bytes), 0), coalesce(sum(delayed), 0),
           ARRAY[min(pushed), max(pushed), min(size), max(size)],
           array_agg(0::bigint), array_agg(pushed), array_agg(size), array_agg(name)
    INTO s.partitions, s.messages, s.bytes, s.delayed, v_bounds, s.lags, s.times, s.sizes, s.names
    FROM (SELECT p.name, p.head - p.tail AS size, p.stored_bytes,
                 laneway.unix_micros(p.newest_at) AS pushed,
                 CASE WHEN p.delayed_at IS NOT NULL THEN (
                     SELECT count(*) FROM laneway.timers t
                     WHERE t.partition_id = p.id AND t.id_hash IS NOT NULL) END AS delayed
          FROM laneway.partitions p
          WHERE p.queue_id = q.id AND p.name BETWEEN p_first AND p_last
          ORDER BY p.name) counted;

    FOREACH v_group IN ARRAY v_groups LOOP
        CONTINUE WHEN v_group.lag = 0;
        s.lags := ARRAY(SELECT greatest(a, b) FROM (SELECT unnest(s.lags) AS a, unnest(v_group.lags) AS b) pair);
    END LOOP;
    SELECT jsonb_build_object('all', ARRAY[min(lag), max(lag)] || v_bounds) INTO s.bounds
    FROM unnest(s.lags) lag;
    s.queue_id := q.id;
    s.group_id := 0;
    s.first_name := p_first;
    s.last_name := p_last;
    RETURN s || v_groups;
END $$;

-- Counts the slice that begins at `p_first`, and returns where the next begins, or null. A slice
-- keeps its bounds from pass to pass, until it grows too long and is cut, or is emptied.
CREATE OR REPLACE FUNCTION laneway.survey_slice(q laneway.queues, p_first text, p_thresholds jsonb)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    c_cursors CONSTANT int := 3000;
    c_size CONSTANT int := least(greatest(
        c_cursors / (SELECT greatest(count(*), 1) FROM laneway.groups WHERE queue_id = q.id), 50), 1000);
    v_next text COLLATE "C" := (SELECT min(first_name) FROM laneway.survey_slices
                                WHERE queue_id = q.id AND first_name > p_first);
    v_names text[];
    v_rows laneway.survey_slices[] := '{}';
BEGIN
    v_names := ARRAY(
        SELECT name FROM (SELECT name FROM laneway.partitions WHERE queue_id = q.id AND name >= p_first
                          ORDER BY name LIMIT c_size * 3 / 2) ahead
        WHERE v_next IS NULL OR name < v_next);
    IF cardinality(v_names) = c_size * 3 / 2 THEN
        v_next := v_names[c_size + 1];
        v_names := v_names[:c_size];
    END IF;
    IF cardinality(v_names) > 0 OR p_first = '' THEN
        v_rows := laneway.count_slice(q, p_first, v_names[cardinality(v_names)], p_thresholds);
    END IF;

    -- A row that has not changed is not written again.
    DELETE FROM laneway.survey_slices s
    WHERE s.queue_id = q.id AND s.first_name = p_first AND s <> ALL (v_rows);
    INSERT INTO laneway.survey_slices SELECT * FROM unnest(v_rows) ON CONFLICT DO NOTHING;
    RETURN v_next;
END $$;

-- The workers that popped in the last minute or hold one of the leases in `p_holders`.
CREATE OR REPLACE FUNCTION laneway.present_workers(p_group_id bigint, p_holders jsonb)
RETURNS TABLE (worker text, leases bigint, last_seen timestamptz) LANGUAGE sql STABLE AS $$
    SELECT w.worker, coalesce((p_holders -> w.worker)::bigint, 0), w.last_seen
    FROM laneway.workers_seen w
    WHERE w.group_id = p_group_id AND w.last_seen > now() - interval '1 min' AND NOT p_holders ? w.worker
    UNION ALL
    SELECT h.key, h.value::bigint,
           (SELECT w.last_seen FROM laneway.workers_seen w WHERE w.group_id = p_group_id AND w.worker = h.key)
    FROM jsonb_each(p_holders) h
$$;

-- Adds up a group's slices. A group that is newer than the pass lacks some, and waits for the next.
CREATE OR REPLACE FUNCTION laneway.tally_group(g laneway.groups, p_slices bigint, p_as_of timestamptz)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    t laneway.survey_groups;
    v_slices bigint;
    v_losses bigint;
BEGIN
    WITH slices AS MATERIALIZED (
        SELECT * FROM laneway.survey_slices WHERE queue_id = g.queue_id AND group_id = g.id
    )
    SELECT count(*), sum(partitions), sum(lag), sum(lagging_partitions), min(waiting_since),
           min(moving_since), sum(stuck_partitions), sum(stuck_lag), sum(leases),
           (array_agg(stuck_name ORDER BY stuck_top_lag DESC) FILTER (WHERE stuck_partitions > 0))[1],
           (SELECT coalesce(jsonb_object_agg(key, n), '{}')
            FROM (SELECT key, sum(value::bigint) AS n FROM slices, jsonb_each(state_counts) GROUP BY key) e),
           (SELECT coalesce(jsonb_object_agg(key, n), '{}')
            FROM (SELECT key, sum(value::bigint) AS n FROM slices, jsonb_each(holders) GROUP BY key) e)
    INTO v_slices, t.partitions, t.lag, t.lagging_partitions, t.waiting_since, t.moving_since,
         t.stuck_partitions, t.stuck_lag, t.leases, t.stuck_name, t.states, t.holders
    FROM slices;
    IF v_slices < p_slices THEN
        RETURN;
    END IF;

    SELECT count(*), coalesce(sum(messages), 0) INTO v_losses, t.deleted_unread
    FROM laneway.unread_losses WHERE group_id = g.id;
    IF v_losses > 1 THEN
        WITH merged AS (DELETE FROM laneway.unread_losses WHERE group_id = g.id RETURNING *)
        INSERT INTO laneway.unread_losses SELECT g.id, sum(messages), max(aged_out_at) FROM merged;
    END IF;
    t.workers := (SELECT count(*) FROM laneway.present_workers(g.id, t.holders));
    t.dead_letters := (SELECT coalesce(sum(letters), 0) FROM laneway.letter_tallies
                       WHERE queue_id = g.queue_id AND NOT is_binned AND group_name = g.name);

    INSERT INTO laneway.survey_groups VALUES (
        g.id, g.queue_id, p_as_of, t.partitions, t.lag, t.lagging_partitions, t.waiting_since,
        t.moving_since, t.stuck_partitions, t.stuck_lag, t.leases, t.workers, t.deleted_unread,
        t.dead_letters, t.stuck_name, t.states, t.holders)
    ON CONFLICT (group_id) DO UPDATE
    SET (as_of, partitions, lag, lagging_partitions, waiting_since, moving_since, stuck_partitions,
         stuck_lag, leases, workers, deleted_unread, dead_letters, stuck_name, states, holders)
      = (p_as_of, t.partitions, t.lag, t.lagging_partitions, t.waiting_since, t.moving_since,
         t.stuck_partitions, t.stuck_lag, t.leases, t.workers, t.deleted_unread, t.dead_letters,
         t.stuck_name, t.states, t.holders);
END $$;

-- Adds up a queue's slices, none of which is older than `p_as_of`, and returns the figures that its
-- history is to keep.
CREATE OR REPLACE FUNCTION laneway.tally_queue(q laneway.queues, p_as_of timestamptz)
RETURNS laneway.gauge_reading[] LANGUAGE plpgsql AS $$
DECLARE
    t laneway.survey_queues;
    v_slices bigint;
BEGIN
    SELECT count(*), sum(partitions), sum(messages), sum(bytes), sum(delayed)
    INTO v_slices, t.partitions, t.messages, t.bytes, t.delayed
    FROM laneway.survey_slices WHERE queue_id = q.id AND group_id = 0;
    PERFORM laneway.tally_group(g, v_slices, p_as_of) FROM laneway.groups g WHERE g.queue_id = q.id;

    UPDATE laneway.survey_queues
    SET tallied_at = now(), as_of = p_as_of, partitions = t.partitions, messages = t.messages,
        bytes = t.bytes, delayed = t.delayed,
        (lag, waiting_since, leases) = (
            SELECT coalesce(max(s.lag), 0), min(s.waiting_since), coalesce(sum(s.leases), 0)
            FROM laneway.groups g JOIN laneway.survey_groups s ON s.group_id = g.id
            WHERE g.queue_id = q.id),
        dead_letters = (SELECT coalesce(sum(letters), 0) FROM laneway.letter_tallies
                        WHERE queue_id = q.id AND NOT is_binned),
        timers = (SELECT count(*) FROM laneway.timers
                  WHERE tenant = q.tenant AND queue = q.name AND timer_key IS NOT NULL)
    WHERE queue_id = q.id
    RETURNING * INTO t;

    -- History takes ages from the present, and a message must not seem older for a long pass.
    RETURN ROW(q.id, 0, t.lag, t.waiting_since + (now() - p_as_of), t.messages, t.bytes, t.dead_letters,
               t.partitions)::laneway.gauge_reading
        || ARRAY(SELECT ROW(q.id, g.id, s.lag, s.waiting_since + (now() - p_as_of), NULL, NULL,
                            s.dead_letters, NULL)::laneway.gauge_reading
                 FROM laneway.groups g JOIN laneway.survey_groups s ON s.group_id = g.id
                 WHERE g.queue_id = q.id);
END $$;
