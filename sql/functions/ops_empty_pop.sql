-- Why a pop gets nothing. It is worked out live, except in a queue with many partitions.

CREATE OR REPLACE FUNCTION laneway.pop_reason(p_reason text, p_text text, p_fix jsonb DEFAULT NULL)
RETURNS json LANGUAGE sql STABLE AS $$
    SELECT json_build_object('reason', p_reason, 'text', p_text, 'fix', p_fix)
$$;

-- For a group that has messages to read. `p` is one of `p_count` partitions that keep it from them
-- in the same way.
CREATE OR REPLACE FUNCTION laneway.blocked_pop_reason(
    q laneway.queues, g laneway.groups, p laneway.partitions, p_count bigint
) RETURNS json LANGUAGE plpgsql STABLE AS $$
DECLARE
    c_more CONSTANT text := CASE WHEN p_count > 1 THEN
        format(' The same goes for %s.', laneway.count_text(p_count - 1, 'other partition')) ELSE '' END;
    k record;
BEGIN
    SELECT * INTO k FROM laneway.inspect_cursor(q, g, p, laneway.is_at_lease_limit(q, g));
    RETURN CASE
        WHEN k.state = 'held' THEN laneway.pop_reason('held',
            format('%s is held%s.', p.name, ': ' || laneway.error_start((k.stored).last_error, 120)) || c_more,
            laneway.unblocking_fix(k.state, q, g, p.name, NULL))
        WHEN (k.live_lease).id IS NOT NULL THEN laneway.pop_reason('leased',
            format('%s is leased to %s for %s more. A partition gives nothing else until its batch is acked '
                   'or the lease expires.', p.name, (k.live_lease).worker,
                   laneway.time_until((k.stored).lease_expires_at)) || c_more,
            laneway.unblocking_fix('working', q, g, p.name, (k.live_lease).id))
        WHEN k.state = 'backingOff' THEN laneway.pop_reason('backingOff',
            format('%s is backing off: %s.', p.name, k.why ->> 'detail') || c_more,
            laneway.unblocking_fix(k.state, q, g, p.name, NULL))
        WHEN k.state = 'paused' THEN laneway.pop_reason('partitionPaused',
            format('%s is paused %s.', p.name, k.why ->> 'detail') || c_more,
            laneway.fix_of('Resume', 'resume', 'queue', q.name, 'group', CASE WHEN NOT p.paused THEN g.name END,
                           'partition', CASE WHEN p.paused OR (k.stored).paused THEN p.name END))
        WHEN k.state = 'delayed' THEN laneway.pop_reason('delayed',
            format('The queue''s %s keeps messages back. The next of %s is %s.',
                   CASE WHEN q.delay_s > 0 THEN 'delayedProcessing' ELSE 'windowBuffer' END, p.name,
                   k.why ->> 'detail'),
            laneway.fix_of('Configure the queue', 'configureQueue', 'queue', q.name))
        WHEN k.state = 'limited' THEN laneway.pop_reason('limited',
            format('The group is at its limit of %s.', laneway.count_text(g.max_leases, 'lease')),
            laneway.fix_of('Change the limit', 'limitWorkers', 'queue', q.name, 'group', g.name))
        ELSE laneway.pop_reason('ready', 'Messages are waiting, and a pop would get some now.') END;
END $$;

-- For a group that has nothing to read in the partitions from `p_first` to `p_last`.
CREATE OR REPLACE FUNCTION laneway.idle_pop_reason(
    q laneway.queues, g laneway.groups, p_partition text, p_first text, p_last text
) RETURNS json LANGUAGE plpgsql STABLE AS $$
DECLARE
    c_push CONSTANT jsonb := laneway.fix_of('Push a message', 'push', 'queue', q.name, 'partition', p_partition);
    v record;
BEGIN
    SELECT coalesce(sum(p.head - p.tail), 0) AS messages,
           bool_or(p.tail < p.head AND p.name NOT LIKE g.partition_like) AS is_outside,
           bool_or(p.oldest_at < g.start_at AND p.name LIKE coalesce(g.partition_like, '%')
                   AND NOT laneway.has_cursor(g.id, p.id)) AS is_skipped,
           bool_or(p.delayed_at IS NOT NULL AND EXISTS (
               SELECT FROM laneway.timers t WHERE t.partition_id = p.id AND t.id_hash IS NOT NULL)) AS has_delayed
    INTO v FROM laneway.partitions p WHERE p.queue_id = q.id AND p.name BETWEEN p_first AND p_last;

    RETURN CASE
        WHEN v.is_skipped THEN laneway.pop_reason('startedLate',
            'The group starts after messages that were already there. A new group gets only what is pushed '
            'after its first pop, unless that pop has subscriptionMode=all.',
            laneway.fix_of('Seek to the start', 'seek', 'queue', q.name, 'group', g.name,
                           'partition', p_partition, 'to', 'start'))
        WHEN v.is_outside OR (g.header_filter IS NOT NULL AND v.messages > 0) THEN laneway.pop_reason('filtered',
            'The group has read all that its filter lets through.',
            laneway.fix_of('Change the filter', 'filterGroup', 'queue', q.name, 'group', g.name))
        WHEN g.id IS NULL AND v.messages > 0 THEN laneway.pop_reason('newGroup',
            'The group has not popped from this queue yet. It will get only what is pushed after its first '
            'pop, unless that pop has subscriptionMode=all.')
        WHEN v.has_delayed THEN laneway.pop_reason('delayed',
            'The only messages left were pushed with a delay, and are not due yet.')
        WHEN v.messages = 0 THEN
            laneway.pop_reason('empty', format('%s holds no messages.', coalesce(p_partition, q.name)), c_push)
        ELSE laneway.pop_reason('caughtUp', 'The group has finished every message.', c_push) END;
END $$;

CREATE OR REPLACE FUNCTION laneway.ops_empty_pop(p_tenant uuid, p_query jsonb)
RETURNS json LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_bitmapscan = off AS $$
DECLARE
    c_most_live CONSTANT int := 2000;
    c_queue CONSTANT text := p_query ->> 'queue';
    c_group CONSTANT text := coalesce(p_query ->> 'group', '__QUEUE_MODE__');
    c_partition CONSTANT text := p_query ->> 'partition';
    q laneway.queues;
    g laneway.groups;
    v_names text[];
    v_slice laneway.survey_slices;
    v_counts jsonb;
    v_state laneway.cursor_state;
    v_name text;
BEGIN
    SELECT * INTO q FROM laneway.queues WHERE tenant = p_tenant AND name = c_queue;
    SELECT * INTO g FROM laneway.groups WHERE queue_id = q.id AND name = c_group;
    v_names := ARRAY(SELECT name FROM laneway.partitions
                     WHERE queue_id = q.id AND name >= coalesce(c_partition, '') ORDER BY name
                     LIMIT CASE WHEN c_partition IS NULL THEN c_most_live ELSE 1 END);
    IF (SELECT pop_maintenance FROM laneway.cell) THEN
        RETURN laneway.pop_reason('maintenance', 'Pop maintenance is on, so every pop is answered as empty.',
                                  CASE WHEN laneway.sees_cell(p_query)
                 THEN laneway.maintenance_fix('End pop maintenance', 'popMaintenance') END);
    ELSIF q.id IS NULL THEN
        RETURN laneway.pop_reason('noQueue', format('There is no queue %s. Names are case-sensitive.', c_queue),
                                  laneway.fix_of('Push a message', 'push', 'queue', c_queue));
    ELSIF q.paused THEN
        RETURN laneway.pop_reason('queuePaused', format('%s is paused.', q.name),
                                  laneway.fix_of('Resume the queue', 'resume', 'queue', q.name));
    ELSIF g.paused THEN
        RETURN laneway.pop_reason('groupPaused', format('%s is paused.', laneway.group_on_queue(q, g)),
                                  laneway.fix_of('Resume the group', 'resume', 'queue', q.name, 'group', g.name));
    ELSIF c_partition IS NOT NULL AND v_names[1] IS DISTINCT FROM c_partition THEN
        RETURN laneway.pop_reason('noPartition', format('%s has no partition %s.', q.name, c_partition),
            laneway.fix_of('Push a message', 'push', 'queue', q.name, 'partition', c_partition));
    END IF;
    -- Queue mode will start with the oldest message.
    IF c_group = '__QUEUE_MODE__' AND g.mode IS NULL THEN
        g.id := coalesce(g.id, -1);
        g.name := c_group;
        g.mode := 'all';
        g.start_at := '-infinity';
    END IF;

    IF cardinality(v_names) < c_most_live THEN
        v_slice := laneway.count_group_slice(q, g, v_names[1], v_names[cardinality(v_names)],
                                             laneway.thresholds_of(p_tenant));
        v_counts := v_slice.state_counts;
    ELSE
        v_counts := (SELECT states FROM laneway.survey_groups WHERE group_id = g.id);
    END IF;
    -- Any partition that is ready settles it. Otherwise the commonest obstacle is the reason.
    SELECT key INTO v_state FROM jsonb_each(v_counts) WHERE key <> 'caughtUp'
    ORDER BY key = 'waiting' DESC, key = 'limited' DESC, value DESC, key LIMIT 1;
    IF NOT FOUND AND (v_counts IS NOT NULL OR v_slice.first_name IS NOT NULL OR g.mode IS NULL
                      OR cardinality(v_names) = 0) THEN
        IF g.mode IS NULL AND v_counts IS NULL THEN
            g := NULL;
        END IF;
        RETURN laneway.idle_pop_reason(q, g, c_partition, v_names[1], v_names[cardinality(v_names)]);
    ELSIF NOT FOUND THEN
        RETURN laneway.pop_reason('unknown', 'The group is new, and its partitions are still being counted.');
    END IF;

    v_name := coalesce(v_names[array_position(v_slice.states, v_state)], ((laneway.first_partitions(
        laneway.page_order_of('{"limit": 1}', 'name'), q.id, g.id, v_state, NULL))[1]).name);
    RETURN laneway.blocked_pop_reason(q, g, laneway.named_partition(q, v_name), (v_counts -> v_state::text)::bigint);
END $$;
