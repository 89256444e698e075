-- Findings as they are kept and shown. survey_findings.sql has the rules that raise them.

CREATE OR REPLACE FUNCTION laneway.threshold_catalogue()
RETURNS TABLE (name text, label text, help text, unit text, default_value float8)
LANGUAGE sql IMMUTABLE AS $$
    VALUES
    ('noWorkersSeconds', 'No workers',
     'How long a group may have messages waiting and no worker asking for them.', 'seconds', 60::float8),
    ('behindSeconds', 'Falling behind',
     'How long a message may wait for a group''s workers, beyond the queue''s own delay.', 'seconds', 60),
    ('stuckSeconds', 'Stuck backing off',
     'How old a message that keeps failing may be before its partition counts as stuck.', 'seconds', 60),
    ('longLeaseSeconds', 'Long lease',
     'How long a worker may hold one batch before its partition counts as stuck.', 'seconds', 120),
    ('criticalSeconds', 'Critical age',
     'The age of the oldest unread message at which a warning about lag becomes critical.', 'seconds', 900),
    ('hotPartitionLag', 'Hot partition',
     'The lag at which a partition with over half of its group''s lag counts as hot.', 'messages', 1000),
    ('deadLetters', 'Dead letters arriving',
     'How many dead letters of one group in five minutes raise a finding.', 'messages', 1),
    ('retentionPercent', 'Unread near retention',
     'How much of its retention time an unread message may use up.', 'percent', 80),
    ('growthBytesPerDay', 'Growth without retention',
     'How fast a queue that never deletes its messages may grow.', 'bytes a day', 1e9),
    ('abandonedSeconds', 'Abandoned group',
     'How long a group that keeps messages from being deleted may go without a worker.', 'seconds', 86400),
    ('vacuumSeconds', 'Old transaction',
     'How long a transaction may hold back vacuum.', 'seconds', 300),
    ('vacuumTransactions', 'Vacuum held back',
     'By how many transactions a backend or replication slot may hold back vacuum.', 'transactions', 1e6)
$$;

-- Every threshold's value, by name.
CREATE OR REPLACE FUNCTION laneway.thresholds_of(p_tenant uuid)
RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT jsonb_object_agg(k.name, coalesce(t.value, k.default_value))
            FROM laneway.threshold_catalogue() k
            LEFT JOIN laneway.finding_thresholds t ON t.tenant = p_tenant AND t.name = k.name);
END $$;

-- Those that a caller may see and set. The cell is judged by the default tenant's.
CREATE OR REPLACE FUNCTION laneway.open_thresholds(p_tenant uuid, p_inputs jsonb)
RETURNS TABLE (name text, label text, help text, unit text, default_value float8, is_of_cell boolean)
LANGUAGE sql STABLE AS $$
    SELECT * FROM laneway.threshold_catalogue() k, starts_with(k.name, 'vacuum') is_of_cell
    WHERE NOT is_of_cell OR p_tenant = laneway.default_tenant() AND laneway.sees_cell(p_inputs)
$$;

CREATE OR REPLACE FUNCTION laneway.ops_thresholds(p_tenant uuid, p_query jsonb)
RETURNS json LANGUAGE sql STABLE AS $$
    SELECT json_build_object('items', json_agg(json_build_object(
        'name', name, 'label', label, 'help', help, 'unit', unit, 'value', chosen -> name,
        'default', default_value)))
    FROM laneway.open_thresholds(p_tenant, p_query), laneway.thresholds_of(p_tenant) chosen
$$;

-- A suggested action: fix_of('Resume', 'resume', 'queue', q.name). Its values are all text.
CREATE OR REPLACE FUNCTION laneway.fix_of(p_label text, p_action text, VARIADIC p_pairs text[])
RETURNS jsonb LANGUAGE sql IMMUTABLE AS $$
    SELECT jsonb_build_object('label', p_label, 'request',
                              jsonb_strip_nulls(jsonb_object(ARRAY['action', p_action] || p_pairs)))
$$;

-- A finding about a group, a queue (`g` is null) or the cell (`q` is too). Among those of one
-- severity, a cause ranks above its symptoms, and then the heavier first. `p_subject` tells apart
-- those of one kind about the cell.
CREATE OR REPLACE FUNCTION laneway.finding(
    q laneway.queues, g laneway.groups, p_kind text, p_severity laneway.severity, p_weight float8,
    p_label text, p_title text, p_cause text, p_suggestion text, p_fix jsonb DEFAULT NULL,
    p_place text DEFAULT NULL, p_subject text DEFAULT NULL
) RETURNS laneway.survey_findings LANGUAGE plpgsql STABLE AS $$
DECLARE
    c_kinds CONSTANT text[] := '{missingEncryptionKey, noEncryptionKey, spooling, spoolUnreplayable, spoolUnusable, pushMaintenance,
        popMaintenance, retentionLoss, noWorkers, stuckPartitions, hotPartition,
        fallingBehind, deadLetters, vacuumHeldBack, brokerGone, abandonedGroup, unboundedGrowth, paused,
        fsyncOff, keyRotation}';
BEGIN
    RETURN ROW(
        concat_ws(':', p_kind, q.id, g.id, p_subject), q.tenant, coalesce(q.id, 0), coalesce(g.id, 0),
        now(), p_severity,
        array_position(enum_range(p_severity), p_severity) * 10000 + array_position(c_kinds, p_kind) * 100
            - floor(ln(greatest(p_weight, 1))),
        p_kind, p_label, p_title, p_cause, p_suggestion,
        coalesce(p_place, laneway.place(
            CASE WHEN g.id IS NOT NULL THEN '/group' WHEN q.id IS NOT NULL THEN '/queue' ELSE '/cell' END,
            'queue', q.name, 'group', g.name)),
        p_fix)::laneway.survey_findings;
END $$;

-- Replaces the findings of a queue and its groups, or (0) of the cell. One that stays keeps its `since`.
CREATE OR REPLACE FUNCTION laneway.keep_findings(p_queue_id bigint, p_findings laneway.survey_findings[])
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM laneway.survey_findings
    WHERE queue_id = p_queue_id AND id <> ALL (ARRAY(SELECT id FROM unnest(p_findings)));
    INSERT INTO laneway.survey_findings SELECT * FROM unnest(p_findings)
    ON CONFLICT (id) DO UPDATE
    SET severity = excluded.severity, rank = excluded.rank, label = excluded.label, title = excluded.title,
        cause = excluded.cause, suggestion = excluded.suggestion, place = excluded.place, fix = excluded.fix;
END $$;

-- Those of a tenant and, for one who sees it, of the whole cell.
-- `snoozed_until` is null unless it is snoozed now.
CREATE OR REPLACE FUNCTION laneway.current_findings(p_tenant uuid, p_sees_cell boolean)
RETURNS TABLE (id text, kind text, severity laneway.severity, rank int, queue text, group_name text,
               since timestamptz, snoozed_until timestamptz, title text, cause text, suggestion text,
               place text, fix jsonb)
LANGUAGE sql STABLE AS $$
    SELECT f.id, f.kind, f.severity, f.rank, q.name, g.name, f.since, z.until, f.title, f.cause,
           f.suggestion, f.place, f.fix
    FROM laneway.survey_findings f
    LEFT JOIN laneway.queues q ON q.id = f.queue_id
    LEFT JOIN laneway.groups g ON g.id = f.group_id
    LEFT JOIN laneway.finding_snoozes z ON z.tenant = p_tenant AND z.finding_id = f.id AND z.until > now()
    WHERE (f.queue_id = 0 AND p_sees_cell OR q.tenant = p_tenant) AND (f.group_id = 0 OR g.id IS NOT NULL)
$$;

-- `snoozed` adds those that are snoozed.
CREATE OR REPLACE FUNCTION laneway.ops_findings(p_tenant uuid, p_query jsonb)
RETURNS json LANGUAGE plpgsql STABLE AS $$
DECLARE
    o CONSTANT laneway.page_order := laneway.page_order_of(p_query, 'rank');
    c_matching CONSTANT laneway.page_entry[] := ARRAY(
        SELECT laneway.entry_of(o, f.rank, f.id, NULL)
        FROM laneway.current_findings(p_tenant, laneway.sees_cell(p_query)) f
        WHERE (f.snoozed_until IS NULL OR (p_query -> 'snoozed')::boolean)
          AND (NOT p_query ? 'queue' OR f.queue = p_query ->> 'queue')
          AND (NOT p_query ? 'group' OR f.group_name = p_query ->> 'group')
          AND laneway.has_text(f.title, p_query ->> 'q'));
    c_entries CONSTANT laneway.page_entry[] := laneway.first_entries(o, c_matching);
BEGIN
    RETURN laneway.page(
        (SELECT json_agg(json_build_object(
                    'id', f.id, 'kind', f.kind, 'severity', f.severity, 'title', f.title, 'cause', f.cause,
                    'suggestion', f.suggestion, 'queue', f.queue, 'group', f.group_name,
                    'since', laneway.iso_time(f.since), 'snoozedUntil', laneway.iso_time(f.snoozed_until),
                    'place', f.place, 'fix', f.fix) ORDER BY e.ordinality)
         FROM unnest(c_entries[:o.size]) WITH ORDINALITY e
         JOIN laneway.current_findings(p_tenant, laneway.sees_cell(p_query)) f ON f.id COLLATE "C" = e.name),
        laneway.token_after(o, c_entries), cardinality(c_matching), laneway.surveyed_at(p_tenant));
END $$;
