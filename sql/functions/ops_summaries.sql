-- The cell, its queues and their groups in figures. Names and settings are live, and figures come
-- from the survey, so something that was just made is there with figures that are null.

-- The age of a tenant's oldest figures.
CREATE OR REPLACE FUNCTION laneway.surveyed_at(p_tenant uuid)
RETURNS timestamptz LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT coalesce(min(s.as_of), now())
            FROM laneway.queues q JOIN laneway.survey_queues s ON s.queue_id = q.id WHERE q.tenant = p_tenant);
END $$;

-- The figures, which a broker remembers for when the database is away, and the findings' counts.
CREATE OR REPLACE FUNCTION laneway.ops_summary(
    p_tenant uuid, p_sees_cell boolean, OUT figures json, OUT findings json
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    -- A sum over no queues is 0, but one over queues that are not counted yet is unknown.
    c_nothing CONSTANT int := (SELECT 0 WHERE NOT EXISTS (SELECT FROM laneway.queues WHERE tenant = p_tenant));
BEGIN
    SELECT json_build_object(
        'asOf', laneway.iso_time(coalesce(min(s.as_of), now())), 'queues', count(*),
        'groups', (SELECT count(*) FROM laneway.queues k JOIN laneway.groups g ON g.queue_id = k.id
                   WHERE k.tenant = p_tenant),
        'partitions', coalesce(sum(s.partitions), c_nothing), 'messages', coalesce(sum(s.messages), c_nothing),
        'bytes', coalesce(sum(s.bytes), c_nothing), 'lag', coalesce(sum(s.lag), c_nothing),
        'lagSeconds', coalesce(max(laneway.lag_seconds(s.waiting_since, s.as_of)), c_nothing),
        'deadLetters', coalesce(sum(s.dead_letters), c_nothing), 'leases', coalesce(sum(s.leases), c_nothing),
        -- A timer may be for a queue that does not exist yet, and so is not surveyed.
        'timers', coalesce(sum(s.delayed), 0) + greatest(sum(s.timers), (
            SELECT count(*) FROM (SELECT FROM laneway.timers t
                                  WHERE t.tenant = p_tenant AND t.timer_key IS NOT NULL LIMIT 5000) first)),
        'runningOperations', (SELECT count(*) FROM laneway.operations o
                              WHERE o.state = 'running' AND o.tenant = p_tenant),
        'rates', laneway.rates_json(p_tenant, 0, 0))
    INTO figures
    FROM laneway.queues q LEFT JOIN laneway.survey_queues s ON s.queue_id = q.id
    WHERE q.tenant = p_tenant;

    SELECT json_build_object('critical', count(*) FILTER (WHERE severity = 'critical'),
                             'warning', count(*) FILTER (WHERE severity = 'warning'),
                             'info', count(*) FILTER (WHERE severity = 'info'))
    INTO findings FROM laneway.current_findings(p_tenant, p_sees_cell) WHERE snoozed_until IS NULL;
END $$;

CREATE OR REPLACE FUNCTION laneway.verdict(p_label text, p_tone text, p_detail text)
RETURNS json LANGUAGE sql STABLE AS $$
    SELECT json_build_object('label', p_label, 'detail', p_detail, 'tone', p_tone)
$$;

CREATE OR REPLACE FUNCTION laneway.queue_verdict(q laneway.queues, s laneway.survey_queues, p_groups bigint)
RETURNS json LANGUAGE plpgsql STABLE AS $$
DECLARE
    f laneway.survey_findings;
BEGIN
    SELECT * INTO f FROM laneway.survey_findings k
    WHERE k.queue_id = q.id AND (k.group_id = 0 OR EXISTS (SELECT FROM laneway.groups WHERE id = k.group_id))
    ORDER BY k.rank, k.id LIMIT 1;
    IF q.paused THEN
        RETURN laneway.verdict('Paused', 'muted', 'Nothing is delivered. Pushes are still accepted.');
    ELSIF s.as_of IS NULL THEN
        RETURN laneway.verdict('Counting', 'muted', 'Its first figures are on their way.');
    ELSIF FOUND THEN
        RETURN laneway.verdict(f.label, f.severity::text, f.title || '.');
    ELSIF s.messages = 0 THEN
        RETURN laneway.verdict('Empty', 'muted', 'It holds no messages.');
    ELSIF p_groups = 0 THEN
        RETURN laneway.verdict('No consumers', 'info', 'Nothing has popped from it yet.');
    ELSIF s.lag = 0 THEN
        RETURN laneway.verdict('Caught up', 'ok', 'No group has anything left to read.');
    END IF;
    RETURN laneway.verdict('Healthy', 'ok', format('The slowest group has %s to read, the oldest from %s ago.',
        laneway.count_text(s.lag, 'message'), laneway.duration_text(laneway.lag_seconds(s.waiting_since, s.as_of))));
END $$;

CREATE OR REPLACE FUNCTION laneway.queue_summary(q laneway.queues)
RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    c_groups CONSTANT bigint := (SELECT count(*) FROM laneway.groups WHERE queue_id = q.id);
    s laneway.survey_queues;
BEGIN
    SELECT * INTO s FROM laneway.survey_queues WHERE queue_id = q.id;
    RETURN jsonb_build_object(
        'queue', q.name, 'namespace', q.namespace, 'task', q.task, 'partitions', s.partitions,
        'groups', c_groups, 'messages', s.messages, 'bytes', s.bytes, 'lag', s.lag,
        'lagSeconds', laneway.lag_seconds(s.waiting_since, s.as_of), 'deadLetters', s.dead_letters,
        'timers', s.timers + s.delayed, 'leases', s.leases, 'paused', q.paused,
        'rates', laneway.rates_json(q.tenant, q.id, 0), 'bytesPerDay', laneway.bytes_per_day(q.tenant, q.id),
        'verdict', laneway.queue_verdict(q, s, c_groups), 'asOf', laneway.iso_time(s.as_of));
END $$;

CREATE OR REPLACE FUNCTION laneway.ops_queues(p_tenant uuid, p_query jsonb)
RETURNS json LANGUAGE plpgsql STABLE SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    o CONSTANT laneway.page_order := laneway.page_order_of(p_query, 'name');
    c_matching CONSTANT laneway.page_entry[] := ARRAY(
        SELECT laneway.entry_of(o, CASE o.sort
                   WHEN 'messages' THEN s.messages WHEN 'bytes' THEN s.bytes WHEN 'lag' THEN s.lag
                   WHEN 'lagSeconds' THEN laneway.age_key(s.waiting_since)
                   WHEN 'deadLetters' THEN s.dead_letters WHEN 'partitions' THEN s.partitions
                   WHEN 'pushed' THEN (SELECT (pushed * 1000)::bigint FROM laneway.rates(p_tenant, q.id, 0))
               END, CASE o.sort WHEN 'namespace' THEN concat_ws(E'\t', q.namespace, q.task, q.name)
                                ELSE q.name END, q.id)
        FROM laneway.matching_queues(p_tenant, NULL, p_query ->> 'namespace', p_query ->> 'task') q
        LEFT JOIN laneway.survey_queues s ON s.queue_id = q.id
        WHERE laneway.has_text(q.name, p_query ->> 'q'));
    c_entries CONSTANT laneway.page_entry[] := laneway.first_entries(o, c_matching);
BEGIN
    RETURN (SELECT laneway.page(json_agg(laneway.queue_summary(q) ORDER BY e.ordinality),
                                laneway.token_after(o, c_entries), cardinality(c_matching),
                                coalesce(min(s.as_of), now()))
            FROM unnest(c_entries[:o.size]) WITH ORDINALITY e JOIN laneway.queues q ON q.id = e.id
            LEFT JOIN laneway.survey_queues s ON s.queue_id = q.id);
END $$;

CREATE OR REPLACE FUNCTION laneway.ops_queue(p_tenant uuid, p_query jsonb)
RETURNS json LANGUAGE plpgsql STABLE AS $$
DECLARE
    q CONSTANT laneway.queues := laneway.named_queue(p_tenant, p_query ->> 'queue');
BEGIN
    RETURN laneway.queue_summary(q) || jsonb_build_object(
        'options', q.options, 'createdAt', laneway.iso_time(q.created_at),
        'retention', (SELECT words FROM laneway.retention_of(q)),
        'shovel', (SELECT jsonb_build_object(
                       'intervalSeconds', q.options -> 'shovelIntervalSeconds',
                       'ratePerSecond', q.options -> 'shovelRatePerSecond',
                       'maxRedrives', q.options -> 'shovelMaxRedrives', 'running', s.last_id IS NOT NULL,
                       'nextRunAt', CASE WHEN s.last_id IS NULL THEN laneway.iso_time(k.due_at) END)
                   FROM laneway.shovel_schedule() k LEFT JOIN laneway.shovels s USING (queue_id)
                   WHERE k.queue_id = q.id));
END $$;

CREATE OR REPLACE FUNCTION laneway.group_verdict(
    q laneway.queues, g laneway.groups, s laneway.survey_groups, p_trend float8
) RETURNS json LANGUAGE plpgsql STABLE AS $$
DECLARE
    -- The lag of a healthy group swings with every batch, so a trend counts only once messages wait.
    c_has_trend CONSTANT boolean := abs(p_trend) >= 0.1
        AND date_part('epoch', s.as_of - s.moving_since) - greatest(q.delay_s, q.window_s) >= 15;
    f laneway.survey_findings;
BEGIN
    SELECT * INTO f FROM laneway.survey_findings WHERE queue_id = q.id AND group_id = g.id
    ORDER BY rank, id LIMIT 1;
    IF q.paused THEN
        RETURN laneway.verdict('Paused', 'muted', 'Its whole queue is paused.');
    ELSIF g.paused THEN
        RETURN laneway.verdict('Paused', 'muted', coalesce('It starts again ' || nullif(concat_ws(', or ',
            'in ' || laneway.time_until(g.resume_at),
            'when its lag reaches ' || laneway.number_text(g.resume_at_depth)), '') || '.',
            'It gets nothing until it is resumed.'));
    ELSIF s.as_of IS NULL THEN
        RETURN laneway.verdict('Counting', 'muted', 'Its first figures are on their way.');
    ELSIF FOUND THEN
        RETURN laneway.verdict(f.label, f.severity::text, f.cause);
    ELSIF s.lag = 0 THEN
        RETURN laneway.verdict('Caught up', 'ok', 'It has nothing left to read.');
    END IF;
    RETURN CASE
        WHEN NOT s.states ?| '{working, waiting, limited, backingOff, delayed}'
            THEN laneway.verdict('Partitions paused', 'muted', laneway.backlog_text(s) || '.')
        WHEN s.workers = 0 THEN laneway.verdict('No workers', 'info', laneway.backlog_text(s) || '.')
        WHEN c_has_trend THEN laneway.verdict(
            CASE WHEN p_trend > 0 THEN 'Falling behind' ELSE 'Catching up' END, 'info',
            format('%s. The lag %s by %s a minute.', laneway.backlog_text(s),
                   CASE WHEN p_trend > 0 THEN 'grows' ELSE 'shrinks' END,
                   laneway.number_text(round(abs(p_trend) * 60)::bigint)))
        ELSE laneway.verdict('Keeping up', 'ok', laneway.backlog_text(s) || '.') END;
END $$;

CREATE OR REPLACE FUNCTION laneway.group_summary(q laneway.queues, g laneway.groups)
RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    c_trend CONSTANT float8 := laneway.lag_trend(q.tenant, q.id, g.id);
    s laneway.survey_groups;
BEGIN
    SELECT * INTO s FROM laneway.survey_groups WHERE group_id = g.id;
    RETURN jsonb_build_object(
        'queue', q.name, 'group', g.name, 'partitions', s.partitions, 'lag', s.lag,
        'lagIsUpperBound', g.header_filter IS NOT NULL OR q.has_expiry,
        'lagSeconds', laneway.lag_seconds(s.waiting_since, s.as_of),
        'laggingPartitions', s.lagging_partitions, 'deletedUnread', s.deleted_unread,
        'retentionInSeconds', (SELECT round(greatest(any_s - laneway.lag_seconds(s.waiting_since, s.as_of), 0))
                               FROM laneway.retention_limits(q) WHERE any_s IS NOT NULL AND s.lag > 0),
        'trend', laneway.rounded(c_trend),
        'drainSeconds', CASE WHEN s.lag = 0 THEN 0
                             WHEN c_trend < 0 AND s.stuck_partitions = 0 THEN ceil(s.lag / -c_trend) END,
        'rates', laneway.rates_json(q.tenant, q.id, g.id), 'workers', s.workers, 'leases', s.leases,
        'deadLetters', s.dead_letters, 'paused', g.paused, 'states', coalesce(s.states, '{}'),
        'verdict', laneway.group_verdict(q, g, s, c_trend), 'asOf', laneway.iso_time(s.as_of));
END $$;

CREATE OR REPLACE FUNCTION laneway.ops_groups(p_tenant uuid, p_query jsonb)
RETURNS json LANGUAGE plpgsql STABLE SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    o CONSTANT laneway.page_order := laneway.page_order_of(p_query, 'lag');
    -- No name holds a control character, so the tab sorts by group and then by queue.
    c_matching CONSTANT laneway.page_entry[] := ARRAY(
        SELECT laneway.entry_of(o, CASE o.sort
                   WHEN 'lag' THEN s.lag WHEN 'lagSeconds' THEN laneway.age_key(s.waiting_since)
                   WHEN 'deadLetters' THEN s.dead_letters WHEN 'workers' THEN s.workers
               END, g.name || E'\t' || q.name, g.id)
        FROM laneway.matching_queues(p_tenant, p_query ->> 'queue', NULL, NULL) q
        JOIN laneway.groups g ON g.queue_id = q.id
        LEFT JOIN laneway.survey_groups s ON s.group_id = g.id
        WHERE laneway.has_text(laneway.group_title(g.name), p_query ->> 'q')
           OR (NOT p_query ? 'queue' AND laneway.has_text(q.name, p_query ->> 'q')));
    c_entries CONSTANT laneway.page_entry[] := laneway.first_entries(o, c_matching);
BEGIN
    PERFORM laneway.named_queue(p_tenant, p_query ->> 'queue') WHERE p_query ? 'queue';
    RETURN (SELECT laneway.page(json_agg(laneway.group_summary(q, g) ORDER BY e.ordinality),
                                laneway.token_after(o, c_entries), cardinality(c_matching),
                                coalesce(min(s.as_of), now()))
            FROM unnest(c_entries[:o.size]) WITH ORDINALITY e JOIN laneway.groups g ON g.id = e.id
            JOIN laneway.queues q ON q.id = g.queue_id
            LEFT JOIN laneway.survey_groups s ON s.group_id = g.id);
END $$;

CREATE OR REPLACE FUNCTION laneway.ops_group(p_tenant uuid, p_query jsonb)
RETURNS json LANGUAGE plpgsql STABLE AS $$
DECLARE
    q CONSTANT laneway.queues := laneway.named_queue(p_tenant, p_query ->> 'queue');
    g CONSTANT laneway.groups := laneway.named_group(q, p_query ->> 'group');
    c_holders CONSTANT jsonb := coalesce((SELECT holders FROM laneway.survey_groups WHERE group_id = g.id), '{}');
BEGIN
    RETURN laneway.group_summary(q, g) || jsonb_build_object(
        'workerList', ARRAY(
            SELECT jsonb_build_object('worker', worker, 'leases', leases, 'lastSeen', laneway.iso_time(last_seen))
            FROM laneway.present_workers(g.id, c_holders) ORDER BY worker LIMIT 200),
        'settings', jsonb_build_object(
            'maxLeases', g.max_leases, 'filter', laneway.filter_json(g),
            'resumeAt', laneway.iso_time(g.resume_at), 'resumeAtDepth', g.resume_at_depth,
            'subscriptionMode', g.mode, 'subscribedAt', laneway.iso_time(g.subscribed_at),
            'subscriptionFrom', CASE WHEN g.mode <> 'all' THEN laneway.iso_time(g.start_at) END,
            'replayUntil', laneway.iso_time(g.stop_at), 'queuePaused', q.paused));
END $$;
