-- The actions that create, configure and delete queues and groups.

-- An effect for each option or label that would change, and a warning for each that would not work.
CREATE OR REPLACE FUNCTION laneway.describe_options(INOUT o laneway.operations, p_before jsonb)
LANGUAGE plpgsql AS $$
DECLARE
    c_changes CONSTANT jsonb := (o.plan -> 'changes') || jsonb_strip_nulls(
        jsonb_build_object('namespace', o.plan -> 'namespace', 'task', o.plan -> 'task'));
    v_change record;
    v_warning text;
BEGIN
    PERFORM laneway.check_options(p_before || c_changes);
    o.total := 0;
    FOR v_change IN
        SELECT key, coalesce(nullif(p_before ->> key, ''), 'none') AS before,
               coalesce(nullif(value #>> '{}', ''), 'none') AS after
        FROM jsonb_each(c_changes) WHERE value IS DISTINCT FROM p_before -> key ORDER BY key
    LOOP
        o.total := o.total + 1;
        o.effects := o.effects || laneway.effect(v_change.key, v_change.key, NULL,
                                                 v_change.before || ' → ' || v_change.after);
    END LOOP;
    FOR v_warning IN SELECT jsonb_array_elements_text(o.plan -> 'warnings') LOOP
        o.warnings := o.warnings || laneway.warning(v_warning || '.');
    END LOOP;
    o.queue := o.request ->> 'queue';
    o.place := laneway.place('/queue', 'queue', o.queue);
END $$;

CREATE OR REPLACE FUNCTION laneway.preview_create_queue(INOUT o laneway.operations)
LANGUAGE plpgsql AS $$
BEGIN
    o := laneway.describe_options(o, (o.plan -> 'defaults') || '{"namespace": "", "task": ""}');
    IF EXISTS (SELECT FROM laneway.queues WHERE tenant = o.tenant AND name = o.queue) THEN
        PERFORM laneway.refuse(409, format('There is already a queue %s', o.queue), 'queue_exists',
                               'queue');
    END IF;
    o.title := 'Create ' || o.queue;
    o.summary := format('Creates the queue %s, with %s.', o.queue, CASE o.total
        WHEN 0 THEN 'the default options' ELSE laneway.count_text(o.total, 'setting') || ' of its own' END);
    o.verb := 'Create the queue';
    o.total := 1;
END $$;

CREATE OR REPLACE FUNCTION laneway.apply_create_queue(INOUT o laneway.operations)
LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM laneway.queues WHERE tenant = o.tenant AND name = o.queue) THEN
        PERFORM laneway.refuse_stale('The queue has been created meanwhile');
    END IF;
    PERFORM laneway.configure_queue(o.tenant, o.queue, o.plan ->> 'namespace', o.plan ->> 'task',
                                    o.plan -> 'defaults', o.plan -> 'changes');
END $$;

-- How many retained messages are older than the options' limits on age.
CREATE OR REPLACE FUNCTION laneway.messages_too_old(p_queue_id bigint, p_options jsonb)
RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT coalesce(sum(laneway.offset_at(p, kept.since) - p.tail), 0)
    FROM (SELECT now() - make_interval(secs => least(
              CASE WHEN p_options -> 'retentionEnabled' = 'true'
                   THEN nullif(greatest((p_options ->> 'retentionSeconds')::int, 0), 0) END,
              nullif(greatest((p_options ->> 'maxWaitTimeSeconds')::int, 0), 0))) AS since) kept
    JOIN laneway.partitions p ON p.queue_id = p_queue_id AND p.oldest_at < kept.since
$$;

CREATE OR REPLACE FUNCTION laneway.preview_configure_queue(INOUT o laneway.operations)
LANGUAGE plpgsql AS $$
DECLARE
    q CONSTANT laneway.queues := laneway.named_queue(o.tenant, o.request ->> 'queue');
    v_doomed bigint := 0;
BEGIN
    o := laneway.describe_options(
        o, (o.plan -> 'defaults') || q.options
           || jsonb_build_object('namespace', q.namespace, 'task', q.task));
    IF o.total = 0 THEN
        PERFORM laneway.refuse(400, 'No option would change', 'no_change', 'options');
    END IF;
    o.plan := o.plan || jsonb_build_object('queueId', q.id);
    o.title := 'Configure ' || q.name;
    o.summary := format('Changes %s of %s: %s.', laneway.count_text(o.total, 'option'), q.name, (
        SELECT string_agg(format('%s %s', e ->> 'name', e ->> 'text'), ', ')
        FROM jsonb_array_elements(to_jsonb(o.effects)) e));
    o.verb := 'Change ' || laneway.count_text(o.total, 'option');

    IF o.plan -> 'changes' ?| '{retentionEnabled,retentionSeconds,maxWaitTimeSeconds}' THEN
        v_doomed := laneway.messages_too_old(q.id, q.options || (o.plan -> 'changes'))
                    - laneway.messages_too_old(q.id, q.options);
    END IF;
    IF v_doomed > 0 THEN
        o.confirm := q.name;
        o.effects := o.effects || laneway.effect('deleted', 'Deleted by retention', v_doomed);
        o.warnings := o.warnings || laneway.warning(format(
            'Retention will then delete %s at once, read or not.',
            laneway.count_text(v_doomed, 'message')));
    END IF;
END $$;

CREATE OR REPLACE FUNCTION laneway.apply_configure_queue(INOUT o laneway.operations)
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM laneway.configure_queue(o.tenant, (laneway.hold_aimed(o)).name,
                                    o.plan ->> 'namespace', o.plan ->> 'task', o.plan -> 'defaults',
                                    o.plan -> 'changes');
END $$;

CREATE OR REPLACE FUNCTION laneway.preview_delete_queue(INOUT o laneway.operations)
LANGUAGE plpgsql AS $$
DECLARE
    q CONSTANT laneway.queues := laneway.named_queue(o.tenant, o.request ->> 'queue');
    v_partitions bigint;
    v_is_in_use boolean;
    v_timers bigint;
BEGIN
    SELECT count(*), coalesce(sum(head - tail), 0),
           bool_or(head > 0 AND newest_at > now() - interval '5 min')
    INTO v_partitions, o.total, v_is_in_use FROM laneway.partitions WHERE queue_id = q.id;
    SELECT count(*) INTO v_timers FROM laneway.timers
    WHERE tenant = o.tenant AND queue = q.name AND timer_key IS NOT NULL;

    o.plan := jsonb_build_object('queueId', q.id);
    o.title := 'Delete ' || q.name;
    o.summary := format('Deletes the queue %s with %s.', q.name, laneway.count_text(o.total, 'message'));
    o.verb := 'Delete the queue';
    o.confirm := q.name;
    o.queue := q.name;
    o.place := laneway.place('/queues');
    o.note := 'This cannot be undone. Whatever arrives before you confirm goes with the queue.';
    o.effects := o.effects
        || laneway.effect('messages', 'Messages', o.total)
        || laneway.effect('partitions', 'Partitions', v_partitions)
        || laneway.effect('groups', 'Groups', (SELECT count(*) FROM laneway.groups WHERE queue_id = q.id))
        || laneway.effect('deadLetters', 'Dead letters',
                          (SELECT count(*) FROM laneway.dead_letters WHERE queue_id = q.id));
    IF v_is_in_use THEN
        o.warnings := o.warnings || laneway.warning(
            'It was pushed to in the last five minutes. The next push creates it again, with the '
            'default options.');
    END IF;
    IF v_timers > 0 THEN
        o.warnings := o.warnings || laneway.warning(format(
            'Its %s will still fire, and create it again.', laneway.count_text(v_timers, 'timer')));
    END IF;
END $$;

CREATE OR REPLACE FUNCTION laneway.apply_delete_queue(INOUT o laneway.operations)
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM laneway.delete_queue(o.tenant, (laneway.hold_aimed(o)).name);
END $$;

CREATE OR REPLACE FUNCTION laneway.preview_delete_group(INOUT o laneway.operations)
LANGUAGE plpgsql AS $$
DECLARE
    c_aimed CONSTANT laneway.operations := laneway.aim(o);
    g CONSTANT laneway.groups := laneway.aimed_group(c_aimed);
    v_lag bigint;
    v_leases bigint;
BEGIN
    o := c_aimed;
    SELECT count(*), coalesce(sum(k.lag), 0), count(k.leased_until) INTO o.total, v_lag, v_leases
    FROM laneway.partitions p, laneway.group_place(g, p) k WHERE p.queue_id = g.queue_id;
    o.confirm := laneway.group_title(g.name);
    o.title := 'Delete ' || o.confirm;
    o.summary := format('Deletes the group %s on %s, with its place in %s.', o.confirm, o.queue,
                        laneway.count_text(o.total, 'partition'));
    o.verb := 'Delete the group';
    o.place := laneway.place('/queue', 'queue', o.queue);
    o.note := 'This cannot be undone. Its dead letters stay. Retention no longer waits for it.';
    o.effects := o.effects || laneway.effect('partitions', 'Partitions', o.total)
                           || laneway.effect('lag', 'Messages it has not read', v_lag);
    IF v_leases > 0 THEN
        o.warnings := o.warnings || laneway.warning(format(
            'Workers hold %s. Their next pop creates the group again, at its subscription''s start.',
            laneway.count_text(v_leases, 'lease')));
    END IF;
END $$;

CREATE OR REPLACE FUNCTION laneway.apply_delete_group(INOUT o laneway.operations)
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM laneway.hold_aimed(o);
    PERFORM laneway.delete_group(o.tenant, o.group_name, o.queue, false);
END $$;

CREATE OR REPLACE FUNCTION laneway.preview_limit_workers(INOUT o laneway.operations)
LANGUAGE plpgsql AS $$
DECLARE
    c_aimed CONSTANT laneway.operations := laneway.aim(o);
    g CONSTANT laneway.groups := laneway.aimed_group(c_aimed);
    c_limit CONSTANT int := o.request ->> 'maxLeases';
    c_live CONSTANT bigint := (SELECT count(DISTINCT lease_id) FROM laneway.cursors
                               WHERE group_id = g.id AND lease_expires_at > now());
BEGIN
    o := c_aimed;
    o.title := 'Limit the workers of ' || laneway.group_title(g.name);
    o.summary := format('Lets %s on %s hold %s at once.', laneway.group_title(g.name), o.queue,
                        coalesce('at most ' || laneway.count_text(c_limit, 'lease'),
                                 'any number of leases'));
    o.verb := CASE WHEN c_limit IS NULL THEN 'Remove the limit' ELSE 'Limit to ' || c_limit END;
    o.effects := o.effects
        || laneway.effect('maxLeases', 'Limit', c_limit,
                          coalesce(g.max_leases::text, 'none') || ' → ' || coalesce(c_limit::text, 'none'))
        || laneway.effect('leases', 'Live leases now', c_live);
    IF c_live > c_limit THEN
        o.note := 'Leases above the limit run to their end.';
    END IF;
END $$;

CREATE OR REPLACE FUNCTION laneway.apply_limit_workers(INOUT o laneway.operations)
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM laneway.hold_aimed(o);
    PERFORM laneway.change_group(o.tenant, o.group_name, o.queue, '{maxLeases}', NULL, NULL, NULL,
                                 (o.request ->> 'maxLeases')::int, NULL, NULL, NULL, false);
END $$;

CREATE OR REPLACE FUNCTION laneway.preview_filter_group(INOUT o laneway.operations)
LANGUAGE plpgsql AS $$
DECLARE
    c_aimed CONSTANT laneway.operations := laneway.aim(o);
    g CONSTANT laneway.groups := laneway.aimed_group(c_aimed);
    c_conditions CONSTANT text := nullif(concat_ws(' and ',
        'partitions like ' || (o.plan ->> 'pattern'), 'headers ' || (o.plan ->> 'headers')), '');
    v_matching bigint;
BEGIN
    o := c_aimed;
    SELECT count(*), count(*) FILTER (WHERE name LIKE coalesce(o.plan ->> 'like', '%'))
    INTO o.total, v_matching FROM laneway.partitions WHERE queue_id = g.queue_id;
    o.title := 'Filter ' || laneway.group_title(g.name);
    o.summary := format('Delivers to %s on %s %s.', laneway.group_title(g.name), o.queue,
                        coalesce('only messages with ' || c_conditions, 'every message'));
    o.verb := CASE WHEN c_conditions IS NULL THEN 'Remove the filter' ELSE 'Set the filter' END;
    o.effects := o.effects || laneway.effect(
        'partitions', 'Partitions that match', v_matching,
        laneway.number_text(v_matching) || ' of ' || laneway.number_text(o.total));
    o.total := v_matching;
    IF c_conditions IS NOT NULL THEN
        o.warnings := o.warnings || laneway.warning(
            'The group passes over messages that do not match. Only a seek brings them back.');
    END IF;
END $$;

CREATE OR REPLACE FUNCTION laneway.apply_filter_group(INOUT o laneway.operations)
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM laneway.hold_aimed(o);
    PERFORM laneway.change_group(o.tenant, o.group_name, o.queue, '{filter}', NULL, NULL, NULL, NULL,
                                 o.plan ->> 'headers', o.plan ->> 'pattern', o.plan ->> 'like', false);
END $$;
