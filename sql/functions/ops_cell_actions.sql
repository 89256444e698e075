-- The actions on the cell as a whole: its switches, and when findings are raised and shown.

CREATE OR REPLACE FUNCTION laneway.preview_set_switch(INOUT o laneway.operations)
LANGUAGE plpgsql AS $$
DECLARE
    c_word CONSTANT text := CASE WHEN o.request -> 'on' = 'true' THEN 'on' ELSE 'off' END;
    s record;
BEGIN
    SELECT * INTO s FROM laneway.switches() k WHERE k.name = o.request ->> 'name';
    IF NOT FOUND THEN
        PERFORM laneway.refuse(404, format('There is no switch %s; there are %s', o.request ->> 'name',
            (SELECT string_agg(k.name, ', ') FROM laneway.switches() k)), 'no_switch', 'name');
    END IF;
    o.title := format('Turn %s: %s', c_word, s.label);
    o.summary := format('Turns "%s" %s for every broker of the cell.', s.label, c_word);
    o.verb := 'Turn ' || c_word;
    o.place := laneway.place('/cell');
    o.is_of_cell := true;
    o.note := s.help;
    o.effects := o.effects || laneway.effect(
        s.name, s.label, NULL, CASE WHEN s.is_on THEN 'on' ELSE 'off' END || ' → ' || c_word);
END $$;

CREATE OR REPLACE FUNCTION laneway.apply_set_switch(INOUT o laneway.operations)
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM laneway.set_switch(o.request ->> 'name', (o.request ->> 'on')::boolean);
END $$;

CREATE OR REPLACE FUNCTION laneway.preview_set_threshold(INOUT o laneway.operations)
LANGUAGE plpgsql AS $$
DECLARE
    t record;
    v_before float8;
    v_after float8;
BEGIN
    SELECT * INTO t FROM laneway.open_thresholds(o.tenant, o.plan) c WHERE c.name = o.request ->> 'name';
    IF NOT FOUND THEN
        PERFORM laneway.refuse(404, format('There is no threshold %s; there are %s', o.request ->> 'name',
            (SELECT string_agg(c.name, ', ') FROM laneway.open_thresholds(o.tenant, o.plan) c)),
            'no_threshold', 'name');
    END IF;
    SELECT value INTO v_before FROM laneway.finding_thresholds WHERE tenant = o.tenant AND name = t.name;
    v_after := coalesce((o.request ->> 'value')::float8, t.default_value);
    o.title := 'Set a threshold: ' || t.label;
    o.summary := format('Sets "%s" to %s.', t.label, concat_ws(' ', v_after, t.unit));
    o.verb := CASE WHEN o.request ->> 'value' IS NULL THEN 'Use the default' ELSE 'Set the threshold' END;
    o.place := laneway.place('/overview');
    o.note := t.help;
    o.is_of_cell := t.is_of_cell;
    o.effects := o.effects || laneway.effect(t.name, t.label, NULL, concat_ws(
        ' ', coalesce(v_before, t.default_value), '→', v_after, t.unit));
END $$;

CREATE OR REPLACE FUNCTION laneway.apply_set_threshold(INOUT o laneway.operations)
LANGUAGE plpgsql AS $$
BEGIN
    IF o.request ->> 'value' IS NULL THEN
        DELETE FROM laneway.finding_thresholds WHERE tenant = o.tenant AND name = o.request ->> 'name';
    ELSE
        INSERT INTO laneway.finding_thresholds (tenant, name, value)
        VALUES (o.tenant, o.request ->> 'name', (o.request ->> 'value')::float8)
        ON CONFLICT (tenant, name) DO UPDATE SET value = excluded.value;
    END IF;
END $$;

CREATE OR REPLACE FUNCTION laneway.preview_snooze(INOUT o laneway.operations)
LANGUAGE plpgsql AS $$
DECLARE
    c_until CONSTANT timestamptz := o.request ->> 'until';
    f record;
BEGIN
    SELECT * INTO f FROM laneway.current_findings(o.tenant, laneway.sees_cell(o.plan)) c
    WHERE c.id = o.request ->> 'findingId';
    IF NOT FOUND THEN
        PERFORM laneway.refuse(404, 'That finding has cleared', 'no_finding', 'findingId');
    ELSIF c_until <= now() THEN
        PERFORM laneway.refuse(400, 'until must be in the future, such as `in 2 h`', NULL, 'until');
    END IF;
    o.is_of_cell := f.queue IS NULL;
    o.queue := f.queue;
    o.group_name := f.group_name;
    o.place := laneway.place('/overview');
    IF c_until IS NULL THEN
        o.title := 'Wake a finding';
        o.summary := format('Shows "%s" again.', f.title);
        o.verb := 'Wake it';
    ELSE
        o.title := 'Snooze a finding';
        o.verb := 'Snooze for ' || laneway.duration_text(ceil(extract(epoch FROM c_until - now())));
        o.summary := format('Hides "%s" until %s.', f.title,
                            to_char(c_until AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI "UTC"'));
        o.note := 'It is hidden for everyone who watches this cell.';
    END IF;
END $$;

CREATE OR REPLACE FUNCTION laneway.apply_snooze(INOUT o laneway.operations)
LANGUAGE plpgsql AS $$
BEGIN
    IF o.request ->> 'until' IS NULL THEN
        DELETE FROM laneway.finding_snoozes
        WHERE tenant = o.tenant AND finding_id = o.request ->> 'findingId';
    ELSE
        INSERT INTO laneway.finding_snoozes (tenant, finding_id, until)
        VALUES (o.tenant, o.request ->> 'findingId', (o.request ->> 'until')::timestamptz)
        ON CONFLICT (tenant, finding_id) DO UPDATE SET until = excluded.until;
    END IF;
END $$;
