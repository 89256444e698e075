-- Previews, and the operations that they become.
--
-- An action `fooBar` is a set of functions that each take its row of `operations` and give it back
-- changed:
--   preview_foo_bar  Describes it, and keeps what it will touch in `plan` or `operation_items`.
--   begin_foo_bar    Optional. Runs once, in the transaction that starts the operation.
--   apply_foo_bar    One bounded step, with the row locked. It finds `state` set to done, and sets
--                    it to running to be called again, or to stopped to give up.
-- The first step commits with the start and the audit record, unless a broker has to carry it.

-- The name of one of an action's functions.
CREATE OR REPLACE FUNCTION laneway.action_function(p_stage text, p_action text)
RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT 'laneway.' || quote_ident(p_stage || '_' || lower(regexp_replace(p_action, '[A-Z]', '_\&', 'g')))
$$;

CREATE OR REPLACE FUNCTION laneway.run_action(p_stage text, INOUT o laneway.operations)
LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('SELECT * FROM %s($1)', laneway.action_function(p_stage, o.action)) INTO o USING o;
END $$;

CREATE OR REPLACE FUNCTION laneway.save_operation(INOUT o laneway.operations)
LANGUAGE plpgsql AS $$
BEGIN
    IF o.state = 'running' THEN
        o.items_expire_at := NULL;
    ELSIF o.state <> 'previewed' THEN
        o.finished_at := coalesce(o.finished_at, clock_timestamp());
        -- A step that was in flight at a cancel still needs them.
        o.items_expire_at := o.finished_at
                             + CASE WHEN o.undoable THEN interval '7 days 1 hour' ELSE '1 min' END;
    END IF;
    UPDATE laneway.operations
    SET state = o.state, title = o.title, summary = o.summary, verb = o.verb, note = o.note,
        place = o.place, queue = o.queue, group_name = o.group_name, effects = o.effects,
        warnings = o.warnings, confirm = o.confirm, destructive = o.destructive,
        undoable = o.undoable, undoes = o.undoes, plan = o.plan, actor = o.actor, reason = o.reason,
        started_at = o.started_at, finished_at = o.finished_at, steps = o.steps, done = o.done,
        total = o.total, detail = o.detail, due_at = o.due_at, items_expire_at = o.items_expire_at,
        is_of_cell = o.is_of_cell
    WHERE id = o.id;
END $$;

CREATE OR REPLACE FUNCTION laneway.open_preview(
    p_tenant uuid, p_id uuid, p_action text, p_request jsonb, p_is_carried boolean
) RETURNS void LANGUAGE sql AS $$
    INSERT INTO laneway.operations (id, tenant, action, request, is_carried)
    VALUES (p_id, p_tenant, p_action, p_request, p_is_carried)
    ON CONFLICT DO NOTHING
$$;

-- `p_plan` is what the broker has prepared. It has called open_preview() already if that took items.
CREATE OR REPLACE FUNCTION laneway.make_preview(
    p_tenant uuid, p_id uuid, p_action text, p_request jsonb, p_is_carried boolean, p_plan jsonb
) RETURNS json LANGUAGE plpgsql AS $$
DECLARE
    o laneway.operations;
BEGIN
    PERFORM laneway.open_preview(p_tenant, p_id, p_action, p_request, p_is_carried);
    SELECT * INTO o FROM laneway.operations WHERE id = p_id;
    o.plan := o.plan || p_plan;
    o := laneway.run_action('preview', o);
    o.destructive := o.destructive OR o.confirm IS NOT NULL;
    o := laneway.save_operation(o);
    RETURN json_build_object(
        'id', o.id, 'action', o.action, 'title', o.title, 'summary', o.summary, 'count', o.total,
        'effects', o.effects, 'warnings', o.warnings, 'verb', o.verb, 'destructive', o.destructive,
        'confirm', o.confirm, 'undoable', o.undoable, 'note', o.note,
        'expiresAt', laneway.iso_time(o.expires_at));
END $$;

-- Applies one step to a locked operation. Unless the action says when to go on, it rests as long
-- as it worked, which leaves the database to the message path half the time.
CREATE OR REPLACE FUNCTION laneway.take_step(INOUT o laneway.operations)
LANGUAGE plpgsql AS $$
DECLARE
    v_began CONSTANT timestamptz := clock_timestamp();
    v_was_cancelled CONSTANT boolean := o.state = 'cancelled';
BEGIN
    o.state := 'done';
    o.due_at := NULL;
    o := laneway.run_action('apply', o);
    IF o.state = 'done' AND o.done = 0 AND o.steps = 0 THEN
        o.done := coalesce(o.total, 0);
    ELSIF o.state = 'running' AND v_was_cancelled THEN
        o.state := 'cancelled';
    END IF;
    o.steps := o.steps + 1;
    o.due_at := coalesce(o.due_at, clock_timestamp() + (clock_timestamp() - v_began));
    o := laneway.save_operation(o);
END $$;

-- Applies a preview, unless it has been applied already, and says whether there is more to do.
CREATE OR REPLACE FUNCTION laneway.start_operation(
    p_tenant uuid, p_actor text, p_request jsonb, OUT id uuid, OUT is_running boolean
) LANGUAGE plpgsql AS $$
DECLARE
    o laneway.operations;
BEGIN
    SELECT * INTO o FROM laneway.operations k
    WHERE k.id = (p_request ->> 'previewId')::uuid AND k.tenant = p_tenant AND k.title IS NOT NULL
      AND (NOT k.is_of_cell OR laneway.sees_cell(p_request))
    FOR NO KEY UPDATE;
    IF NOT FOUND THEN
        PERFORM laneway.refuse(404, 'There is no such preview. It may have expired; preview again.',
                               'no_preview', 'previewId');
    ELSIF o.state = 'previewed' THEN
        IF o.expires_at <= now() THEN
            PERFORM laneway.refuse(409, 'The preview has expired. Preview again.', 'preview_expired');
        ELSIF o.confirm <> coalesce(p_request ->> 'confirm', '') THEN
            PERFORM laneway.refuse(400, format('Type %s to confirm', o.confirm), 'confirm_mismatch',
                                   'confirm');
        END IF;
        o.state := 'running';
        o.actor := p_actor;
        o.reason := nullif(btrim(p_request ->> 'reason'), '');
        o.started_at := clock_timestamp();
        o.due_at := o.started_at;
        PERFORM laneway.audit_operation(o, o.actor, o.action, o.title || '. ' || o.summary, o.reason);
        IF to_regprocedure(laneway.action_function('begin', o.action) || '(laneway.operations)')
           IS NOT NULL THEN
            o := laneway.run_action('begin', o);
        END IF;
        IF o.state = 'running' AND NOT o.is_carried THEN
            o := laneway.take_step(o);
        ELSE
            o := laneway.save_operation(o);
        END IF;
    END IF;
    id := o.id;
    is_running := o.state = 'running';
END $$;

-- How long to leave an operation before its next step; null once it has ended.
CREATE OR REPLACE FUNCTION laneway.rest_ms(o laneway.operations)
RETURNS bigint LANGUAGE sql AS $$
    SELECT CASE WHEN o.state = 'running'
                THEN greatest(ceil(date_part('epoch', o.due_at - clock_timestamp()) * 1000), 0)::bigint END
$$;

-- Takes an operation's next step if it is due. A step that must be carried is only claimed: then
-- `action` is set, and the broker calls settle_step() when it has done its part.
CREATE OR REPLACE FUNCTION laneway.step_operation(
    p_id uuid, OUT rest_ms bigint, OUT action text, OUT tenant uuid, OUT step bigint,
    OUT request text, OUT plan text
) LANGUAGE plpgsql AS $$
DECLARE
    o laneway.operations;
BEGIN
    SELECT * INTO o FROM laneway.operations WHERE id = p_id FOR NO KEY UPDATE;
    IF o.state = 'running' AND o.due_at <= clock_timestamp() THEN
        IF o.is_carried THEN
            UPDATE laneway.operations SET due_at = clock_timestamp() + interval '10 s' WHERE id = p_id;
            SELECT o.action, o.tenant, o.steps, o.request, o.plan INTO action, tenant, step, request, plan;
        ELSE
            o := laneway.take_step(o);
        END IF;
    END IF;
    rest_ms := laneway.rest_ms(o);
END $$;

-- Ends a carried step, unless another broker took it over and was first.
CREATE OR REPLACE FUNCTION laneway.settle_step(p_id uuid, p_step bigint, p_outcome jsonb)
RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    o laneway.operations;
BEGIN
    SELECT * INTO o FROM laneway.operations WHERE id = p_id FOR NO KEY UPDATE;
    IF o.steps = p_step AND o.state IN ('running', 'cancelled') THEN
        o.plan := o.plan || p_outcome;
        o := laneway.take_step(o);
    END IF;
    RETURN laneway.rest_ms(o);
END $$;

CREATE OR REPLACE FUNCTION laneway.fail_operation(p_id uuid, p_detail text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    o laneway.operations;
BEGIN
    SELECT * INTO o FROM laneway.operations WHERE id = p_id AND state = 'running' FOR NO KEY UPDATE;
    IF FOUND THEN
        o.state := 'failed';
        o.detail := p_detail;
        PERFORM laneway.save_operation(o);
    END IF;
END $$;

-- An operation, or a 404. A preview is not one.
CREATE OR REPLACE FUNCTION laneway.named_operation(p_tenant uuid, p_id uuid, p_sees_cell boolean)
RETURNS laneway.operations LANGUAGE plpgsql STABLE AS $$
DECLARE
    o laneway.operations;
BEGIN
    SELECT * INTO o FROM laneway.operations
    WHERE id = p_id AND tenant = p_tenant AND state <> 'previewed' AND (p_sees_cell OR NOT is_of_cell);
    IF NOT FOUND THEN
        PERFORM laneway.refuse(404, format('There is no operation %s', p_id), 'no_operation');
    END IF;
    RETURN o;
END $$;

-- One that has ended stays as it is.
CREATE OR REPLACE FUNCTION laneway.cancel_operation(
    p_tenant uuid, p_id uuid, p_actor text, p_request jsonb
) RETURNS json LANGUAGE plpgsql AS $$
DECLARE
    o laneway.operations;
BEGIN
    PERFORM FROM laneway.operations WHERE id = p_id AND tenant = p_tenant FOR NO KEY UPDATE;
    o := laneway.named_operation(p_tenant, p_id, laneway.sees_cell(p_request));
    IF o.state = 'running' THEN
        o.state := 'cancelled';
        o.detail := format('Cancelled by %s. What was done by then stays done.', p_actor);
        o := laneway.save_operation(o);
        PERFORM laneway.audit_operation(o, p_actor, 'cancel', 'Cancel: ' || o.title,
                                        nullif(btrim(p_request ->> 'reason'), ''));
    END IF;
    RETURN laneway.operation_json(o);
END $$;

CREATE OR REPLACE FUNCTION laneway.operation_json(o laneway.operations)
RETURNS json LANGUAGE sql STABLE AS $$
    SELECT json_build_object(
        'id', o.id, 'action', o.action, 'title', o.title, 'summary', o.summary, 'state', o.state,
        'done', o.done, 'total', o.total, 'detail', o.detail, 'effects', o.effects, 'place', o.place,
        'actor', o.actor, 'reason', o.reason, 'createdAt', laneway.iso_time(o.started_at),
        'finishedAt', laneway.iso_time(o.finished_at), 'cancellable', o.state = 'running',
        'undoable', laneway.undo_obstacle(o) IS NULL, 'undoneBy', laneway.undone_by(o))
$$;

CREATE OR REPLACE FUNCTION laneway.list_operations(p_tenant uuid, p_query jsonb)
RETURNS json LANGUAGE sql STABLE AS $$
    WITH matching AS NOT MATERIALIZED (
        SELECT o AS operation, o.id, laneway.unix_micros(o.started_at) AS micros,
               CASE p_query ->> 'order' WHEN 'asc' THEN 1 ELSE -1 END AS sign
        FROM laneway.operations o
        WHERE o.tenant = p_tenant AND o.started_at IS NOT NULL
          AND (NOT o.is_of_cell OR laneway.sees_cell(p_query))
          AND o.state = coalesce(p_query ->> 'state', o.state)
          AND laneway.has_text(o.title, p_query ->> 'q')
    ), page AS (
        SELECT m.*, row_number() OVER (ORDER BY sign * micros, id::text COLLATE "C") AS place
        FROM matching m, laneway.page_after(p_query) a
        WHERE a.number IS NULL OR (sign * micros, id::text COLLATE "C") > (a.number, a.name)
        ORDER BY place LIMIT laneway.page_limit(p_query) + 1
    )
    SELECT laneway.page(
        (SELECT json_agg(laneway.operation_json(operation) ORDER BY place) FROM page
         WHERE place <= laneway.page_limit(p_query)),
        (SELECT laneway.page_token(sign * micros, id::text) FROM page
         WHERE place = laneway.page_limit(p_query) AND place < (SELECT count(*) FROM page)),
        (SELECT count(*) FROM matching))
$$;

-- A chore's step (see retention.sql): items that are no longer needed, then previews an hour after
-- they expired and operations after 30 days.
CREATE OR REPLACE FUNCTION laneway.trim_operations(p_after text, p_limit int)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    -- An item may hold thousands of keys.
    v_left int := greatest(p_limit / 10, 1);
    v_id uuid;
    v_deleted int;
BEGIN
    -- A form previews at every change, and the set of a large queue takes megabytes.
    UPDATE laneway.operations SET expires_at = now() - interval '1 min', items_expire_at = now() - interval '1 min'
    WHERE state = 'previewed' AND id = ANY (ARRAY(
        SELECT id FROM laneway.operations o
        WHERE expires_at > now() AND state = 'previewed'
          AND EXISTS (SELECT FROM laneway.operation_items WHERE operation_id = o.id AND chunk >= 100)
        ORDER BY expires_at DESC OFFSET 20));

    FOR v_id IN
        SELECT id FROM laneway.operations WHERE items_expire_at < now() FOR NO KEY UPDATE SKIP LOCKED
    LOOP
        DELETE FROM laneway.operation_items WHERE id = ANY (ARRAY(
            SELECT id FROM laneway.operation_items WHERE operation_id = v_id LIMIT v_left));
        GET DIAGNOSTICS v_deleted = ROW_COUNT;
        IF v_deleted < v_left THEN
            UPDATE laneway.operations SET items_expire_at = NULL WHERE id = v_id;
        END IF;
        v_left := v_left - v_deleted - 1;
        IF v_left <= 0 THEN
            RETURN '';
        END IF;
    END LOOP;

    DELETE FROM laneway.operations WHERE id = ANY (ARRAY(
        SELECT id FROM laneway.operations
        WHERE expires_at < now() - interval '1 hour' AND items_expire_at IS NULL
          AND (state = 'previewed' OR finished_at < now() - interval '30 days')
        LIMIT p_limit));
    GET DIAGNOSTICS v_deleted = ROW_COUNT;
    RETURN CASE WHEN v_deleted = p_limit THEN '' END;
END $$;
