-- The actions `pause` and `resume`, of a queue, a partition, a group, or one group's partition.
-- Here a group or partition whose fields are null stands for all.

-- "billing on shop.orders", "partition p-1 of shop.orders"
CREATE OR REPLACE FUNCTION laneway.scope_text(q laneway.queues, g laneway.groups, p laneway.partitions)
RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT concat(laneway.group_title(g.name) || ' on ', 'partition ' || p.name || ' of ', q.name)
$$;

-- The pauses that cover a scope, each with its own scope as a request names it.
CREATE OR REPLACE FUNCTION laneway.pauses_over(q laneway.queues, g laneway.groups, p laneway.partitions)
RETURNS TABLE (what text, scope jsonb) LANGUAGE sql STABLE AS $$
    SELECT what,
           jsonb_strip_nulls(jsonb_build_object('queue', q.name, 'group', group_name, 'partition', partition_name))
    FROM (VALUES ('The queue', NULL, NULL, q.paused), ('The group', g.name, NULL, g.paused),
                 ('The partition', NULL, p.name, p.paused),
                 ('The group''s cursor in this partition', g.name, p.name,
                  (SELECT paused FROM laneway.cursors WHERE group_id = g.id AND partition_id = p.id))
         ) pauses (what, group_name, partition_name, is_paused)
    WHERE is_paused
$$;

-- A warning for each of those, apart from that of `p_except`.
CREATE OR REPLACE FUNCTION laneway.pause_warnings(
    q laneway.queues, g laneway.groups, p laneway.partitions, p_except jsonb DEFAULT NULL
) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT coalesce(jsonb_agg(laneway.warning(what || ' is paused, so nothing is delivered until that is resumed.',
                                              'Resume', scope || '{"action": "resume"}') -> 0), '[]')
    FROM laneway.pauses_over(q, g, p) WHERE scope IS DISTINCT FROM p_except
$$;

-- The messages that wait in a scope, counted once for each group, and the partitions that are leased.
CREATE OR REPLACE FUNCTION laneway.scope_load(
    q laneway.queues, p_group_id bigint, p_partition_id bigint,
    OUT groups bigint, OUT lag numeric, OUT leases bigint
) LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan SET enable_hashjoin = off AS $$
DECLARE
    g laneway.groups;
BEGIN
    SELECT 0, 0, 0 INTO groups, lag, leases;
    FOR g IN SELECT * FROM laneway.groups WHERE queue_id = q.id AND id = coalesce(p_group_id, id) LOOP
        SELECT groups + 1,
               lag + coalesce(sum(laneway.messages_between(id, addressed_end, g.name, next, head)), 0),
               leases + count(*) FILTER (WHERE lease_expires_at > now())
        INTO groups, lag, leases
        FROM (SELECT p.id, p.addressed_end, p.head, c.lease_expires_at,
                     laneway.group_position(g, ROW(p.*)::laneway.partitions, c.next_offset) AS next
              FROM laneway.partitions p
              LEFT JOIN laneway.cursors c ON c.group_id = g.id AND c.partition_id = p.id
              WHERE p.queue_id = q.id AND p.tail < p.head AND (p_partition_id IS NULL OR p.id = p_partition_id)
              OFFSET 0) places;
    END LOOP;
END $$;

-- What the two previews share. The plan's `isPaused` says whether exactly this scope is paused.
CREATE OR REPLACE FUNCTION laneway.describe_pause(INOUT o laneway.operations, p_verb text)
LANGUAGE plpgsql AS $$
DECLARE
    v_scope CONSTANT jsonb := jsonb_strip_nulls(o.request) - '{action,resumeAt,resumeAtDepth}'::text[];
    v_age text := '';
    v_groups bigint;
    v_lag numeric;
    v_leases bigint;
    q laneway.queues;
    g laneway.groups;
    p laneway.partitions;
BEGIN
    o := laneway.aim(o);
    q := laneway.aimed_queue(o);
    g := laneway.aimed_group(o);
    p := laneway.aimed_partition(o);
    IF g.id IS NOT NULL AND p.id IS NOT NULL THEN
        PERFORM laneway.aimed_cursor(o);
    END IF;
    -- Whoever pauses is in a hurry, and counting a wide queue takes seconds.
    IF p.id IS NULL AND laneway.is_wide(q.id) THEN
        SELECT count(*), coalesce(sum(s.lag), 0), coalesce(sum(s.leases), 0),
               format(' (%s ago)', laneway.time_since(coalesce(min(s.as_of), now())))
        INTO v_groups, v_lag, v_leases, v_age
        FROM laneway.groups k LEFT JOIN laneway.survey_groups s ON s.group_id = k.id
        WHERE k.queue_id = q.id AND k.id = coalesce(g.id, k.id);
    ELSE
        SELECT * INTO v_groups, v_lag, v_leases FROM laneway.scope_load(q, g.id, p.id);
    END IF;
    o.verb := p_verb;
    o.title := p_verb || ' ' || laneway.scope_text(q, g, p);
    IF g.id IS NULL THEN
        o.effects := laneway.effect('groups', 'Groups', v_groups);
    END IF;
    o.effects := o.effects
        || laneway.effect('lag', concat('Messages waiting', CASE WHEN v_groups > 1 THEN ', summed over groups' END,
                                        v_age), v_lag)
        || laneway.effect('leases', 'Partitions with a lease' || v_age, v_leases);
    o.warnings := laneway.pause_warnings(q, g, p, v_scope);
    o.plan := o.plan || jsonb_build_object(
        'lag', v_lag, 'isPaused', EXISTS (SELECT FROM laneway.pauses_over(q, g, p) WHERE scope = v_scope));
END $$;

CREATE OR REPLACE FUNCTION laneway.preview_pause(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
DECLARE
    v_time CONSTANT timestamptz := o.request ->> 'resumeAt';
    v_depth CONSTANT bigint := o.request ->> 'resumeAtDepth';
    v_trigger CONSTANT text := CASE WHEN v_time IS NOT NULL THEN 'resumeAt'
                                    WHEN v_depth IS NOT NULL THEN 'resumeAtDepth' END;
    v_options jsonb;
    v_life_s int;
BEGIN
    IF v_trigger IS NOT NULL AND (o.request ->> 'group' IS NULL OR o.request ->> 'partition' IS NOT NULL) THEN
        PERFORM laneway.refuse(400, v_trigger || ' is only for a whole group', NULL, v_trigger);
    ELSIF v_time <= now() THEN
        PERFORM laneway.refuse(400, format('resumeAt (%s) has passed already', laneway.moment_text(v_time)),
                               NULL, 'resumeAt');
    END IF;
    o := laneway.describe_pause(o, 'Pause');
    o.summary := CASE WHEN (o.plan -> 'isPaused')::boolean THEN 'It is paused already. ' ELSE '' END
        || 'Nothing is delivered until ' || concat_ws(', or ', 'it is resumed', laneway.moment_text(v_time),
                                                      'the lag reaches ' || laneway.number_text(v_depth)) || '.';
    o.note := 'Pushes are still accepted, and workers can finish what they have.';
    IF v_depth <= (o.plan -> 'lag')::numeric THEN
        o.warnings := o.warnings || laneway.warning('The lag is that deep already, so it will resume at once.');
    END IF;

    v_options := (laneway.aimed_queue(o)).options;
    v_life_s := least(nullif(greatest((v_options ->> 'maxWaitTimeSeconds')::int, 0), 0),
                      CASE WHEN (v_options -> 'retentionEnabled')::boolean
                           THEN nullif(greatest((v_options ->> 'retentionSeconds')::int, 0), 0) END);
    IF v_life_s IS NOT NULL THEN
        o.warnings := o.warnings || laneway.warning(format(
            'Retention goes on during a pause, and deletes messages after %s, read or not.',
            laneway.duration_text(v_life_s)));
    END IF;
END $$;

CREATE OR REPLACE FUNCTION laneway.preview_resume(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
DECLARE
    g laneway.groups;
BEGIN
    o := laneway.describe_pause(o, 'Resume');
    g := laneway.aimed_group(o);
    IF (o.plan -> 'isPaused')::boolean THEN
        o.summary := 'Delivery goes on from where it stopped.';
    ELSIF g.stop_at IS NOT NULL AND o.request ->> 'partition' IS NULL THEN
        o.summary := format('Delivery goes on past %s, where the replay was to end.',
                            laneway.moment_text(g.stop_at));
        RETURN;
    ELSE
        o.summary := 'It is not paused, so nothing changes.';
        o.total := 0;
    END IF;
    IF g.stop_at IS NOT NULL THEN
        o.warnings := o.warnings || laneway.warning(format(
            'A seek pauses the group again at the messages of %s. '
            'Resuming the group when it is not paused ends that.',
            laneway.moment_text(g.stop_at)));
    END IF;
END $$;

CREATE OR REPLACE FUNCTION laneway.set_pause(o laneway.operations, p_paused boolean)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    q CONSTANT laneway.queues := laneway.aimed_queue(o);
    g CONSTANT laneway.groups := laneway.aimed_group(o);
    p CONSTANT laneway.partitions := laneway.aimed_partition(o);
BEGIN
    IF g.id IS NULL THEN
        PERFORM laneway.pause_queue(o.tenant, q.name, p.name, p_paused);
    ELSIF p.id IS NOT NULL THEN
        PERFORM laneway.pause_cursor(o.tenant, g.name, q.name, p.name, p_paused);
    ELSIF NOT p_paused AND g.stop_at IS NOT NULL AND to_jsonb(g.paused) <> o.plan -> 'isPaused' THEN
        -- Whether this also ends the replay depends on it.
        PERFORM laneway.refuse_stale('The group has been paused or resumed since');
    ELSE
        PERFORM laneway.change_group(
            o.tenant, g.name, q.name, '{resumeAt,resumeAtDepth}', p_paused,
            (o.request ->> 'resumeAt')::timestamptz,
            (o.request ->> 'resumeAtDepth')::bigint, NULL, NULL, NULL, NULL, false);
    END IF;
END $$;

CREATE OR REPLACE FUNCTION laneway.apply_pause(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM laneway.set_pause(o, true);
END $$;

CREATE OR REPLACE FUNCTION laneway.apply_resume(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM laneway.set_pause(o, false);
END $$;
