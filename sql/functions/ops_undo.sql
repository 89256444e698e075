-- The action `undo`. An action that sets `undoable` has the functions preview_undo_<action> and
-- apply_undo_<action>, which also get the original operation.

-- An undo that was cancelled or failed does not count, so that it can be tried again.
CREATE OR REPLACE FUNCTION laneway.undone_by(o laneway.operations)
RETURNS uuid LANGUAGE sql STABLE AS $$
    SELECT id FROM laneway.operations WHERE undoes = o.id AND state IN ('running', 'done')
$$;

-- Why an operation cannot be undone now; null if it can.
CREATE OR REPLACE FUNCTION laneway.undo_obstacle(o laneway.operations)
RETURNS text LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN NOT o.undoable THEN 'This operation cannot be undone'
                WHEN o.state = 'running' THEN 'It is still running. Cancel it or let it finish first'
                WHEN o.finished_at < now() - interval '7 days' THEN 'It ended more than 7 days ago'
                WHEN laneway.undone_by(o) IS NOT NULL THEN 'It has been undone already' END
$$;

CREATE OR REPLACE FUNCTION laneway.run_undo(
    p_stage text, INOUT o laneway.operations, original laneway.operations
) LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE format('SELECT * FROM %s($1, $2)', laneway.action_function(p_stage || '_undo', original.action))
    INTO o USING o, original;
END $$;

CREATE OR REPLACE FUNCTION laneway.preview_undo(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
DECLARE
    original CONSTANT laneway.operations :=
        laneway.named_operation(o.tenant, (o.request ->> 'operationId')::uuid, laneway.sees_cell(o.plan));
    v_obstacle CONSTANT text := laneway.undo_obstacle(original);
BEGIN
    IF v_obstacle IS NOT NULL THEN
        PERFORM laneway.refuse(409, v_obstacle, 'not_undoable', 'operationId');
    END IF;
    o.undoes := original.id;
    o.title := 'Undo: ' || original.title;
    o.verb := 'Undo';
    o.queue := original.queue;
    o.group_name := original.group_name;
    o.place := original.place;
    o := laneway.run_undo('preview', o, original);
END $$;

CREATE OR REPLACE FUNCTION laneway.begin_undo(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
DECLARE
    v_obstacle text;
BEGIN
    PERFORM FROM laneway.operations WHERE id = o.undoes FOR NO KEY UPDATE;
    v_obstacle := laneway.undo_obstacle(laneway.named_operation(o.tenant, o.undoes, true));
    IF v_obstacle IS NOT NULL THEN
        PERFORM laneway.refuse(409, v_obstacle, 'preview_stale');
    END IF;
END $$;

CREATE OR REPLACE FUNCTION laneway.apply_undo(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
BEGIN
    o := laneway.run_undo('apply', o, laneway.named_operation(o.tenant, o.undoes, true));
END $$;
