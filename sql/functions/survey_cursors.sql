-- Why a group is moving in a partition or not. The survey counts by these rules, and pages apply
-- them again to each row that they show.

-- Whether a group holds as many leases as it may.
CREATE OR REPLACE FUNCTION laneway.is_at_lease_limit(q laneway.queues, g laneway.groups)
RETURNS boolean LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF g.max_leases IS NULL THEN
        RETURN false;
    END IF;
    RETURN g.max_leases <= (
        SELECT count(*) FROM unnest(g.lease_ids) id
        WHERE EXISTS (SELECT FROM laneway.leased_cursors(q.tenant, id) c
                      WHERE c.group_id = g.id AND c.lease_expires_at > now()));
END $$;

-- How many leases in a row have expired on a cursor, its outstanding one included.
CREATE OR REPLACE FUNCTION laneway.expired_leases(c laneway.cursors)
RETURNS int LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN c.lease_id IS NULL THEN 0 ELSE c.expiries + (c.lease_expires_at <= now())::int END
$$;

-- No row if the group has no place in the partition. `lease_id` is that of a live lease.
CREATE OR REPLACE FUNCTION laneway.cursor_standing(
    q laneway.queues, g laneway.groups, p laneway.partitions, p_is_limited boolean
) RETURNS TABLE (next_offset bigint, lag bigint, waiting_since timestamptz, lease_id uuid,
                 state laneway.cursor_state)
LANGUAGE sql STABLE AS $$
    SELECT k.next_offset, k.lag, laneway.waiting_since(p, k.next_offset),
           CASE WHEN k.leased > 0 THEN k.lease_id END,
           CASE WHEN k.held THEN 'held'
                WHEN k.leased = 0
                     AND (k.paused OR p.paused OR (k.lag > 0 AND (g.paused OR q.paused))) THEN 'paused'
                WHEN k.lag = 0 THEN 'caughtUp'
                WHEN k.lease_id IS NOT NULL
                     AND (SELECT laneway.expired_leases(c) >= 2 FROM laneway.cursors c
                          WHERE c.group_id = g.id AND c.partition_id = p.id) THEN 'crashLoop'
                WHEN k.leased > 0 THEN 'working'
                WHEN k.next_offset >= laneway.group_stop(g, p) THEN 'paused'
                WHEN k.not_before IS NOT NULL THEN 'backingOff'
                WHEN greatest(q.delay_s, q.window_s) > 0
                     AND laneway.due_time(p.id, k.next_offset, p.head, p.newest_at, q.delay_s,
                                          q.window_s, true) > now() THEN 'delayed'
                WHEN p_is_limited THEN 'limited'
                ELSE 'waiting' END::laneway.cursor_state
    FROM laneway.group_place(g, p) k
    OFFSET 0
$$;

-- The age of the oldest waiting message when it was seen; 0 if none was waiting.
CREATE OR REPLACE FUNCTION laneway.lag_seconds(p_waiting_since timestamptz, p_seen_at timestamptz)
RETURNS float8 LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN p_seen_at IS NOT NULL
                THEN round(greatest(date_part('epoch', p_seen_at - p_waiting_since), 0) * 10) / 10 END
$$;

-- A number that sorts as that age does, but does not change as time passes.
CREATE OR REPLACE FUNCTION laneway.age_key(p_waiting_since timestamptz)
RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce((1::bigint << 62) - laneway.unix_micros(p_waiting_since), 0)
$$;

-- The start of a stored error, with a space for each NUL.
CREATE OR REPLACE FUNCTION laneway.error_start(p_error bytea, p_bytes int)
RETURNS text LANGUAGE plpgsql IMMUTABLE STRICT AS $$
DECLARE
    v_end int := least(length(p_error), p_bytes);
    v_start bytea;
BEGIN
    WHILE v_end < length(p_error) AND get_byte(p_error, v_end) BETWEEN 128 AND 191 LOOP
        v_end := v_end - 1;
    END LOOP;
    v_start := substring(p_error FOR v_end);
    WHILE position('\x00'::bytea IN v_start) > 0 LOOP
        v_start := set_byte(v_start, position('\x00'::bytea IN v_start) - 1, 32);
    END LOOP;
    RETURN convert_from(v_start, 'UTF8') || CASE WHEN v_end < length(p_error) THEN '…' ELSE '' END;
END $$;

CREATE OR REPLACE FUNCTION laneway.time_until(p_time timestamptz)
RETURNS text LANGUAGE sql STABLE AS $$
    SELECT laneway.duration_text(ceil(date_part('epoch', p_time - now())))
$$;

CREATE OR REPLACE FUNCTION laneway.time_since(p_time timestamptz)
RETURNS text LANGUAGE sql STABLE AS $$
    SELECT laneway.duration_text(date_part('epoch', now() - p_time))
$$;

-- A state in words. `c` and `l` are all null where there is no stored cursor or lease.
CREATE OR REPLACE FUNCTION laneway.why_json(
    p_state laneway.cursor_state, p_offset bigint, q laneway.queues, g laneway.groups,
    p laneway.partitions, c laneway.cursors, l laneway.leases
) RETURNS json LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_words text[];
BEGIN
    CASE p_state
    WHEN 'caughtUp' THEN
        v_words := ARRAY['Caught up', 'muted',
            CASE WHEN p.name NOT LIKE g.partition_like THEN 'outside its filter' ELSE 'nothing to read' END];
    WHEN 'working' THEN
        v_words := ARRAY['Working', 'ok',
            concat_ws(', ', l.worker, laneway.time_until(c.lease_expires_at) || ' left')];
    WHEN 'waiting' THEN
        v_words := ARRAY['Waiting', 'info', CASE
            WHEN c.lease_id IS NOT NULL THEN 'for a worker; the last lease expired'
            WHEN c.failures > 0 THEN 'for a worker, after ' || laneway.count_text(c.failures, 'failure')
            ELSE 'for a worker' END];
    WHEN 'backingOff' THEN
        v_words := ARRAY['Backing off', 'warning',
            CASE WHEN c.failures = 0 THEN 'next try'
                 ELSE format('try %s of %s', c.failures + 1,
                             greatest((q.options ->> 'retryLimit')::bigint, c.failures) + 1) END
            || ' in ' || laneway.time_until(c.not_before)];
    WHEN 'crashLoop' THEN
        v_words := ARRAY['Crash loop', 'critical',
            'lease expired ' || laneway.count_text(laneway.expired_leases(c), 'time')];
    WHEN 'held' THEN
        v_words := ARRAY['Held', 'warning',
            coalesce(nullif(laneway.error_start(c.last_error, 120), ''), 'until it is released')];
    WHEN 'paused' THEN
        v_words := ARRAY['Paused', 'muted', CASE
            WHEN q.paused THEN 'with the whole queue'
            WHEN g.paused THEN 'with the whole group'
                               || coalesce(', for ' || laneway.time_until(g.resume_at) || ' more', '')
            WHEN p.paused THEN 'for every group'
            WHEN c.paused THEN 'for this group'
            ELSE 'at the end of its replay' END];
    WHEN 'delayed' THEN
        v_words := ARRAY['Delayed', 'info', 'due in ' || laneway.time_until(laneway.due_time(
            p.id, p_offset, p.head, p.newest_at, q.delay_s, q.window_s, true))];
    WHEN 'limited' THEN
        v_words := ARRAY['Limited', 'info',
            'the group is at its limit of ' || laneway.count_text(g.max_leases, 'lease')];
    END CASE;
    RETURN json_build_object('state', p_state, 'label', v_words[1], 'detail', v_words[3],
                             'tone', v_words[2]);
END $$;

-- A cursor as it is now, with all that is shown of it. The state is null if the group has no place
-- in the partition.
CREATE OR REPLACE FUNCTION laneway.inspect_cursor(
    q laneway.queues, g laneway.groups, p laneway.partitions, p_is_limited boolean,
    OUT next_offset bigint, OUT lag bigint, OUT waiting_since timestamptz,
    OUT state laneway.cursor_state, OUT why json, OUT stored laneway.cursors,
    OUT live_lease laneway.leases
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_lease_id uuid;
BEGIN
    SELECT k.next_offset, k.lag, k.waiting_since, k.state, k.lease_id
    INTO next_offset, lag, waiting_since, state, v_lease_id
    FROM laneway.cursor_standing(q, g, p, p_is_limited) k;
    IF FOUND THEN
        SELECT * INTO stored FROM laneway.cursors WHERE group_id = g.id AND partition_id = p.id;
        SELECT * INTO live_lease FROM laneway.leases WHERE id = v_lease_id;
        why := laneway.why_json(state, next_offset, q, g, p, stored, live_lease);
    END IF;
END $$;
