-- The rules that raise findings. `t` holds the thresholds by name. A rule that returns one finding
-- gives null if it has none.

-- The ages at which a queue deletes any message, and one that every group has finished.
CREATE OR REPLACE FUNCTION laneway.retention_limits(q laneway.queues)
RETURNS TABLE (any_s int, completed_s int) LANGUAGE sql IMMUTABLE AS $$
    SELECT least(CASE WHEN enabled AND any_s > 0 THEN any_s END, CASE WHEN wait_s > 0 THEN wait_s END),
           CASE WHEN enabled AND completed_s > 0 THEN completed_s END
    FROM (SELECT (q.options -> 'retentionEnabled')::boolean AS enabled,
                 (q.options -> 'retentionSeconds')::int AS any_s,
                 (q.options -> 'completedRetentionSeconds')::int AS completed_s,
                 (q.options -> 'maxWaitTimeSeconds')::int AS wait_s) o
$$;

-- billing on shop.orders
CREATE OR REPLACE FUNCTION laneway.group_on_queue(q laneway.queues, g laneway.groups)
RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE g.name WHEN '__QUEUE_MODE__' THEN q.name || ' in queue mode' ELSE g.name || ' on ' || q.name END
$$;

-- 12 messages are waiting, the oldest for 5 min
CREATE OR REPLACE FUNCTION laneway.backlog_text(s laneway.survey_groups)
RETURNS text LANGUAGE sql STABLE AS $$
    SELECT laneway.count_text(s.lag, 'message has been waiting', 'messages are waiting, the oldest')
           || ' for ' || laneway.duration_text(laneway.lag_seconds(s.waiting_since, s.as_of))
$$;

CREATE OR REPLACE FUNCTION laneway.severity_of_age(p_seconds float8, t jsonb)
RETURNS laneway.severity LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN p_seconds >= (t -> 'criticalSeconds')::float8 THEN 'critical'
                ELSE 'warning' END::laneway.severity
$$;

-- What would get a cursor moving that is held, leased or failing.
CREATE OR REPLACE FUNCTION laneway.unblocking_fix(
    p_state laneway.cursor_state, q laneway.queues, g laneway.groups, p_partition text, p_lease_id uuid
) RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN p_state = 'working' THEN
            laneway.fix_of('Release the lease', 'releaseLease', 'leaseId', p_lease_id::text)
        WHEN p_state = 'held' THEN laneway.fix_of('Release the hold', 'releaseHold', VARIADIC target)
        WHEN p_state IN ('crashLoop', 'backingOff') THEN
            laneway.fix_of('Dead-letter the head', 'deadLetterHead', VARIADIC target) END
    FROM (SELECT ARRAY['queue', q.name, 'group', g.name, 'partition', p_partition] AS target) cursor
$$;

CREATE OR REPLACE FUNCTION laneway.judge_stuck(
    q laneway.queues, g laneway.groups, s laneway.survey_groups, t jsonb
) RETURNS laneway.survey_findings LANGUAGE plpgsql STABLE AS $$
DECLARE
    c_others CONSTANT bigint := s.partitions - s.stuck_partitions;
    k record;
BEGIN
    SELECT i.* INTO k
    FROM laneway.matching_partitions(q.id, s.stuck_name) p, laneway.inspect_cursor(q, g, p, false) i;
    IF s.stuck_partitions = 1 AND (k.lag > 0) IS NOT true THEN
        RETURN NULL;
    END IF;
    RETURN laneway.finding(q, g, 'stuckPartitions',
        CASE WHEN s.states ? 'crashLoop' THEN 'critical'
             ELSE laneway.severity_of_age(laneway.lag_seconds(k.waiting_since, now()), t) END,
        s.stuck_lag, 'Stuck',
        format('%s has %s', laneway.group_on_queue(q, g),
               laneway.count_text(s.stuck_partitions, 'stuck partition')),
        concat_ws(' ',
            format('%s %s%% of the lag.',
                   laneway.count_text(s.stuck_partitions, 'stuck partition holds', 'stuck partitions hold'),
                   coalesce(nullif(100 * s.stuck_lag / s.lag, 0)::text, 'under 1')),
            s.stuck_name || CASE k.state
                WHEN 'crashLoop' THEN ' is in a crash loop: its ' || (k.why ->> 'detail')
                WHEN 'held' THEN ' is held' || coalesce(': ' || laneway.error_start((k.stored).last_error, 120), '')
                WHEN 'backingOff' THEN ' keeps failing'
                    || coalesce(': ' || laneway.error_start((k.stored).last_error, 120), '')
                WHEN 'working' THEN format(' has been with %s for %s', (k.live_lease).worker,
                                           laneway.time_since((k.live_lease).created_at)) END || '.',
            CASE WHEN c_others > 0 AND NOT s.states ? 'paused'
                      AND laneway.lag_seconds(s.moving_since, s.as_of) < (t -> 'behindSeconds')::float8
                 THEN CASE c_others WHEN 1 THEN 'The other one is keeping up.'
                      ELSE format('The other %s are keeping up.', laneway.number_text(c_others)) END END),
        CASE k.state
            WHEN 'held' THEN 'Mend the cause and release the hold, or dead-letter the blocking message.'
            WHEN 'working' THEN 'If that worker hangs, release its lease so that another can take over.'
            WHEN 'crashLoop' THEN 'Dead-letter the blocking message. With maxDeliveries the queue does so by itself.'
            ELSE 'Read its error, and dead-letter the blocking message if it cannot succeed.' END,
        laneway.unblocking_fix(k.state, q, g, s.stuck_name, (k.live_lease).id));
END $$;

CREATE OR REPLACE FUNCTION laneway.judge_hot(
    q laneway.queues, g laneway.groups, s laneway.survey_groups, t jsonb
) RETURNS laneway.survey_findings LANGUAGE plpgsql STABLE AS $$
DECLARE
    c_worst CONSTANT laneway.page_entry := (laneway.first_partitions(
        laneway.page_order_of('{"limit": 1}', 'lag'), q.id, g.id, NULL, NULL))[1];
    c_lag CONSTANT bigint := -c_worst.key;
BEGIN
    IF c_lag < (t -> 'hotPartitionLag')::float8 OR c_lag * 2 <= s.lag OR c_worst.name = s.stuck_name THEN
        RETURN NULL;
    END IF;
    RETURN laneway.finding(q, g, 'hotPartition', 'warning', c_lag, 'Hot partition',
        format('%s has a hot partition', laneway.group_on_queue(q, g)),
        format('%s, one of %s, holds %s%% of the lag: %s.', c_worst.name,
               laneway.count_text(s.partitions, 'partition'), 100 * c_lag / s.lag,
               laneway.count_text(c_lag, 'message')),
        'A partition has one worker at a time, so more will not help. Pop larger batches, or spread its '
        'messages over more partitions.',
        p_place => laneway.place('/partition', 'queue', q.name, 'partition', c_worst.name, 'group', g.name));
END $$;

CREATE OR REPLACE FUNCTION laneway.judge_behind(
    q laneway.queues, g laneway.groups, s laneway.survey_groups, t jsonb
) RETURNS laneway.survey_findings LANGUAGE plpgsql STABLE AS $$
DECLARE
    c_trend CONSTANT float8 := laneway.lag_trend(q.tenant, q.id, g.id);
    c_label CONSTANT text := CASE WHEN c_trend < 0 THEN 'Catching up' WHEN c_trend > 0 THEN 'Falling behind'
                                  ELSE 'Behind' END;
    c_is_limited CONSTANT boolean := s.states ? 'limited';
    r record;
BEGIN
    SELECT round(pushed::numeric, (pushed < 10)::int) AS pushed,
           round(consumed::numeric, (consumed < 10)::int) AS consumed
    INTO r FROM laneway.rates(q.tenant, q.id, g.id);
    RETURN laneway.finding(q, g, 'fallingBehind',
        CASE WHEN s.lag < -c_trend * (t -> 'criticalSeconds')::float8 THEN 'info'
             ELSE laneway.severity_of_age(laneway.lag_seconds(s.moving_since, s.as_of), t) END,
        s.lag, c_label, format('%s is %s', laneway.group_on_queue(q, g), lower(c_label)),
        format('%s. It finishes %s a second with %s, while %s arrive.%s', laneway.backlog_text(s), r.consumed,
               laneway.count_text(s.workers, 'worker'), r.pushed,
               CASE WHEN c_trend < 0 THEN format(' At this rate it catches up in %s.',
                                                 laneway.duration_text(s.lag / -c_trend)) END),
        CASE WHEN c_is_limited THEN format('It is at its limit of %s. Raise the limit.',
                                           laneway.count_text(g.max_leases, 'lease'))
             WHEN s.workers >= s.lagging_partitions
                 THEN 'It has a worker for every lagging partition, so more will not help. Pop larger '
                      'batches, or make each message faster.'
             ELSE 'Add workers, or pop larger batches.' END,
        CASE WHEN c_is_limited
             THEN laneway.fix_of('Change the limit', 'limitWorkers', 'queue', q.name, 'group', g.name) END);
END $$;

-- Why a group's messages wait, if they have for too long.
CREATE OR REPLACE FUNCTION laneway.judge_lag(
    q laneway.queues, g laneway.groups, s laneway.survey_groups, t jsonb
) RETURNS laneway.survey_findings[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    c_delay_s CONSTANT int := greatest(q.delay_s, q.window_s);
    c_age_s CONSTANT float8 := laneway.lag_seconds(s.waiting_since, s.as_of) - c_delay_s;
    c_seen_at CONSTANT timestamptz := (SELECT max(last_seen) FROM laneway.workers_seen WHERE group_id = g.id);
    c_absent_s CONSTANT float8 :=
        CASE WHEN s.leases = 0 THEN date_part('epoch', now() - coalesce(c_seen_at, g.created_at)) END;
    c_absence CONSTANT text := coalesce('No worker has asked for ' || laneway.time_since(c_seen_at),
                                        'No worker has ever asked');
    c_completed_s CONSTANT int := (SELECT completed_s FROM laneway.retention_limits(q));
    v_found laneway.survey_findings[] := '{}';
BEGIN
    IF c_absent_s >= (t -> 'abandonedSeconds')::float8 AND c_age_s >= c_completed_s THEN
        RETURN ARRAY[laneway.finding(q, g, 'abandonedGroup', 'warning', s.lag, 'Abandoned',
            format('%s seems abandoned, and pins storage', laneway.group_on_queue(q, g)),
            format('%s. Retention must keep its %s, about %s.', c_absence,
                   laneway.count_text(s.lag, 'unread message'),
                   (SELECT laneway.bytes_text(bytes::numeric * s.lag / greatest(messages, s.lag))
                    FROM laneway.survey_queues WHERE queue_id = q.id)),
            'Delete the group if nothing uses it any more.',
            laneway.fix_of('Delete the group', 'deleteGroup', 'queue', q.name, 'group', g.name))];
    ELSIF q.paused OR g.paused THEN
        IF c_age_s >= (t -> 'behindSeconds')::float8 AND NOT q.paused
           AND num_nonnulls(g.resume_at, g.resume_at_depth) = 0 THEN
            v_found := v_found || laneway.finding(q, g, 'paused', 'info', s.lag, 'Paused',
                format('%s is paused', laneway.group_on_queue(q, g)), laneway.backlog_text(s) || '.',
                'Resume it if the pause has served its purpose.',
                laneway.fix_of('Resume', 'resume', 'queue', q.name, 'group', g.name));
        END IF;
        RETURN v_found;
    END IF;

    IF s.stuck_partitions > 0 THEN
        v_found := v_found || laneway.judge_stuck(q, g, s, t);
    END IF;
    IF least(c_age_s, coalesce(c_absent_s, -1)) >= (t -> 'noWorkersSeconds')::float8
       AND s.states ?| '{waiting, crashLoop}' THEN
        RETURN v_found || laneway.finding(q, g, 'noWorkers', laneway.severity_of_age(c_age_s, t), s.lag,
            'No workers', format('%s has no workers', laneway.group_on_queue(q, g)),
            format('%s. %s.', c_absence, laneway.backlog_text(s)),
            'Start its workers, and check that they name this queue and group.');
    END IF;
    -- With only a few partitions, one of them is bound to have most of the lag.
    IF s.partitions > 3 AND s.lag >= (t -> 'hotPartitionLag')::float8 THEN
        v_found := v_found || laneway.judge_hot(q, g, s, t);
    END IF;
    IF date_part('epoch', s.as_of - s.moving_since) - c_delay_s >= (t -> 'behindSeconds')::float8 THEN
        v_found := v_found || laneway.judge_behind(q, g, s, t);
    END IF;
    RETURN v_found;
END $$;

CREATE OR REPLACE FUNCTION laneway.judge_retention(
    q laneway.queues, g laneway.groups, s laneway.survey_groups, p_keep_s int, t jsonb
) RETURNS laneway.survey_findings LANGUAGE plpgsql STABLE AS $$
DECLARE
    c_age_s CONSTANT float8 := laneway.lag_seconds(s.waiting_since, s.as_of);
    c_lost_at CONSTANT timestamptz := (SELECT max(aged_out_at) FROM laneway.unread_losses
                                       WHERE group_id = g.id AND aged_out_at > now() - interval '5 min');
    c_advice CONSTANT text := 'Keep messages longer, or get the group to catch up.';
    c_fix CONSTANT jsonb := laneway.fix_of('Change retention', 'configureQueue', 'queue', q.name);
BEGIN
    IF c_lost_at IS NOT NULL THEN
        RETURN laneway.finding(q, g, 'retentionLoss', 'critical', s.deleted_unread, 'Losing messages',
            format('%s is losing unread messages', laneway.group_on_queue(q, g)),
            format('The queue keeps messages for %s. %s deleted unread, the last %s ago.',
                   laneway.duration_text(p_keep_s),
                   laneway.count_text(s.deleted_unread, 'has been', 'have been'), laneway.time_since(c_lost_at)),
            c_advice, c_fix);
    ELSIF s.lag > 0 AND c_age_s >= p_keep_s * (t -> 'retentionPercent')::float8 / 100 THEN
        RETURN laneway.finding(q, g, 'retentionLoss', 'critical', s.lag, 'About to lose messages',
            format('%s is about to lose unread messages', laneway.group_on_queue(q, g)),
            format('%s. Retention begins to delete them in %s.', laneway.backlog_text(s),
                   laneway.duration_text(p_keep_s - c_age_s)),
            c_advice, c_fix);
    END IF;
    RETURN NULL;
END $$;

-- One for each group, going by the queue's newest letters of the last five minutes.
CREATE OR REPLACE FUNCTION laneway.judge_dead_letters(q laneway.queues, t jsonb)
RETURNS laneway.survey_findings[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    c_least CONSTANT float8 := t -> 'deadLetters';
    c_sample CONSTANT int := least(greatest(c_least * 2, 1000), 100000);
BEGIN
    RETURN ARRAY(
        SELECT laneway.finding(q, g, 'deadLetters', 'warning', a.letters, 'Dead letters arriving',
            format('%s is dead-lettering messages', laneway.group_on_queue(q, g)),
            format('%s%s in the last 5 min%s', CASE WHEN a.sampled = c_sample THEN 'At least ' END,
                   laneway.count_text(a.letters, 'dead letter'),
                   CASE WHEN a.signature = '' THEN '.'
                        WHEN a.alike = a.letters THEN ': ' || left(a.signature, 200)
                        ELSE format(', %s%% of them with: %s', greatest(round(100 * a.alike / a.letters), 1),
                                    left(a.signature, 200)) END),
            'Read a few, mend the cause, then redrive them.',
            p_place => laneway.place('/dead-letters', 'queue', q.name, 'group', g.name,
                                     'cause', to_hex(a.cause)))
        FROM (SELECT DISTINCT ON (group_name) group_name, cause, min(signature) AS signature,
                     count(*) AS alike, sum(count(*)) OVER (PARTITION BY group_name) AS letters,
                     sum(count(*)) OVER () AS sampled
              FROM (SELECT group_name, cause, signature FROM laneway.dead_letters
                    WHERE queue_id = q.id AND failed_at > now() - interval '5 min'
                    ORDER BY failed_at DESC LIMIT c_sample) newest
              GROUP BY group_name, cause ORDER BY group_name, alike DESC, cause) a
        JOIN laneway.groups g ON g.queue_id = q.id AND g.name = a.group_name
        WHERE a.letters >= c_least);
END $$;

CREATE OR REPLACE FUNCTION laneway.judge_growth(q laneway.queues, s laneway.survey_queues, t jsonb)
RETURNS laneway.survey_findings LANGUAGE plpgsql STABLE AS $$
DECLARE
    c_most CONSTANT float8 := t -> 'growthBytesPerDay';
    -- One burst into a small queue says little about a day.
    c_growth CONSTANT float8 := CASE WHEN s.bytes >= c_most / 100 THEN laneway.bytes_per_day(q.tenant, q.id) END;
BEGIN
    IF (c_growth > c_most) IS NOT true THEN
        RETURN NULL;
    END IF;
    RETURN laneway.finding(q, NULL, 'unboundedGrowth', 'warning', c_growth, 'Growing without retention',
        format('%s grows by %s a day, with no retention', q.name, laneway.bytes_text(c_growth::numeric)),
        format('It holds %s in %s, and deletes none, even once they are consumed.',
               laneway.bytes_text(s.bytes), laneway.count_text(s.messages, 'message')),
        'Turn on retention, for example of messages that every group has finished.',
        jsonb_set(laneway.fix_of('Keep consumed messages for a day', 'configureQueue', 'queue', q.name),
                  '{request, options}', '{"retentionEnabled": true, "completedRetentionSeconds": 86400,
                                          "retentionSeconds": 0}'));
END $$;

-- The findings of a queue and its groups, from their latest figures.
CREATE OR REPLACE FUNCTION laneway.judge_queue(q laneway.queues, t jsonb)
RETURNS laneway.survey_findings[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    c_figures CONSTANT laneway.survey_queues := (SELECT s FROM laneway.survey_queues s WHERE s.queue_id = q.id);
    v_found laneway.survey_findings[] := '{}';
    v_limits record;
    v record;
BEGIN
    SELECT * INTO v_limits FROM laneway.retention_limits(q);
    FOR v IN SELECT g, s, s.lag FROM laneway.groups g JOIN laneway.survey_groups s ON s.group_id = g.id
             WHERE g.queue_id = q.id AND (s.lag > 0 OR s.deleted_unread > 0)
    LOOP
        IF v.lag > 0 THEN
            v_found := v_found || laneway.judge_lag(q, v.g, v.s, t);
        END IF;
        IF v_limits.any_s IS NOT NULL THEN
            v_found := v_found || laneway.judge_retention(q, v.g, v.s, v_limits.any_s, t);
        END IF;
    END LOOP;
    IF q.is_encrypted THEN
        v_found := v_found || laneway.judge_encryption(q);
    END IF;
    IF c_figures.dead_letters > 0 THEN
        v_found := v_found || laneway.judge_dead_letters(q, t);
    END IF;
    IF coalesce(v_limits.any_s, v_limits.completed_s) IS NULL THEN
        v_found := v_found || laneway.judge_growth(q, c_figures, t);
    END IF;
    IF q.paused AND date_part('epoch', c_figures.as_of - c_figures.waiting_since) >= (t -> 'behindSeconds')::float8 THEN
        v_found := v_found || laneway.finding(q, NULL, 'paused', 'info', c_figures.lag, 'Paused',
            format('%s is paused', q.name),
            format('%s waiting.', laneway.count_text(c_figures.lag, 'message is', 'messages are')),
            'Resume it if the pause has served its purpose.', laneway.fix_of('Resume', 'resume', 'queue', q.name));
    END IF;
    RETURN array_remove(v_found, NULL);
END $$;

CREATE OR REPLACE FUNCTION laneway.maintenance_fix(p_label text, p_switch text)
RETURNS jsonb LANGUAGE sql IMMUTABLE AS $$
    SELECT jsonb_set(laneway.fix_of(p_label, 'setSwitch', 'name', p_switch),
                     '{request, on}', 'false')
$$;

-- The findings about the brokers and the database, by the default tenant's thresholds.
CREATE OR REPLACE FUNCTION laneway.judge_cell()
RETURNS laneway.survey_findings[] LANGUAGE plpgsql STABLE SET enable_seqscan = on AS $$
DECLARE
    t CONSTANT jsonb := laneway.thresholds_of(laneway.default_tenant());
BEGIN
    RETURN ARRAY(
        (SELECT laneway.finding(NULL, NULL, 'vacuumHeldBack', 'warning', h.age_transactions, 'Vacuum held back',
            format('%s %s is holding back vacuum', CASE h.kind WHEN 'backend' THEN 'The database session'
                   WHEN 'slot' THEN 'The replication slot' ELSE 'The prepared transaction' END, h.name),
            format('It is %s behind%s. Until it ends, dead rows pile up and every push and pop gets slower.',
                   laneway.count_text(h.age_transactions, 'transaction'),
                   ', and began ' || laneway.duration_text(h.age_seconds) || ' ago'),
            'It is ' || h.detail, p_subject => left(md5(h.kind || h.name), 12))
         FROM (SELECT DISTINCT ON (kind, name) * FROM laneway.vacuum_holders()) h
         WHERE h.age_seconds >= (t -> 'vacuumSeconds')::float8
            OR h.age_transactions >= (t -> 'vacuumTransactions')::float8
         ORDER BY h.age_transactions DESC LIMIT 5)
        UNION ALL
        -- A broker that was replaced under another name is soon no news.
        SELECT laneway.finding(NULL, NULL, 'brokerGone', 'warning', 0, 'Broker gone',
            format('The broker %s is gone', b.name),
            format('It was last heard %s ago, and %s.', laneway.time_since(b.last_seen),
                   CASE WHEN (SELECT spool -> 'messages' > '0' FROM laneway.brokers WHERE id = b.id)
                        THEN 'left messages in its spool' ELSE 'did not shut down cleanly' END),
            'Check its host and its log, and start it again. Any other broker can serve its clients.',
            p_subject => b.id::text)
        FROM laneway.broker_list() b
        WHERE NOT b.alive AND b.last_seen > now() - interval '1 hour'
          AND pg_postmaster_start_time() < now() - interval '10 s'
        UNION ALL
        SELECT laneway.finding(NULL, NULL, 'fsyncOff', 'warning', 0, 'fsync is off',
            'PostgreSQL runs with fsync off',
            'Commits are not flushed to disk, so a power cut can lose accepted messages or corrupt the database.',
            'Set fsync = on in the server''s configuration, and reload it.')
        WHERE NOT current_setting('fsync')::boolean
        UNION ALL
        SELECT laneway.finding(NULL, NULL, 'popMaintenance', 'warning', 0, 'Pop maintenance',
            'Pop maintenance is on', 'Every pop is answered as empty, so no group makes progress.',
            'Turn it off when the maintenance is over.', laneway.maintenance_fix('End pop maintenance', 'popMaintenance'))
        FROM laneway.cell WHERE pop_maintenance
        UNION ALL
        SELECT f FROM unnest(laneway.spool_findings() || laneway.key_findings()) f);
END $$;
