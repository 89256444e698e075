-- Checks each guard and locks its row. A row that another session has locked counts as busy.
CREATE OR REPLACE FUNCTION laneway.check_guards(
    p_guards laneway.guard[], OUT verdicts bigint[], OUT failed_units int[]
) LANGUAGE plpgsql AS $$
DECLARE
    c_done CONSTANT int := 0;
    c_busy CONSTANT int := 2;
    c_gone CONSTANT int := 3;
BEGIN
    WITH checked AS MATERIALIZED (
        SELECT g.unit, g.ordinality, CASE g.row_table
            WHEN 1 THEN coalesce(
                (SELECT c_done FROM laneway.dead_letters d
                 WHERE d.id = g.row_id AND EXISTS (SELECT FROM laneway.queues WHERE id = d.queue_id)
                 FOR UPDATE SKIP LOCKED),
                (SELECT c_busy FROM laneway.dead_letters d
                 WHERE d.id = g.row_id AND EXISTS (SELECT FROM laneway.queues WHERE id = d.queue_id)))
            WHEN 2 THEN (SELECT c_done FROM laneway.timers WHERE id = g.row_id FOR UPDATE SKIP LOCKED)
            WHEN 3 THEN (SELECT c_done FROM laneway.inbox WHERE id = g.row_id FOR UPDATE SKIP LOCKED)
            WHEN 4 THEN (SELECT c_done FROM laneway.operation_items WHERE id = g.row_id
                         FOR UPDATE SKIP LOCKED)
            WHEN 5 THEN (SELECT c_done FROM laneway.audit WHERE id = g.row_id FOR UPDATE SKIP LOCKED)
            WHEN 6 THEN (SELECT c_done FROM laneway.spool_tickets WHERE id = g.row_id
                         FOR UPDATE SKIP LOCKED)
            ELSE (SELECT c_done FROM laneway.leased_cursors(g.tenant, g.lease_id) c
                  WHERE c.lease_expires_at > clock_timestamp() LIMIT 1)
            END AS verdict
        FROM unnest(p_guards) WITH ORDINALITY g
    )
    SELECT array_agg(coalesce(verdict, c_gone) ORDER BY ordinality),
           array_agg(DISTINCT unit) FILTER (WHERE verdict IS DISTINCT FROM c_done)
    INTO verdicts, failed_units
    FROM checked;
END $$;

-- Deletes the guards' rows, for the units that have not failed. A pending audit record is
-- confirmed instead.
CREATE OR REPLACE FUNCTION laneway.spend_rows(p_guards laneway.guard[], p_failed int[])
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_spent record;
BEGIN
    FOR v_spent IN
        SELECT row_table, array_agg(row_id) AS ids FROM unnest(p_guards)
        WHERE lease_id IS NULL AND unit <> ALL (p_failed) GROUP BY row_table
    LOOP
        CASE v_spent.row_table
            WHEN 1 THEN DELETE FROM laneway.dead_letters WHERE id = ANY (v_spent.ids);
            WHEN 2 THEN DELETE FROM laneway.timers WHERE id = ANY (v_spent.ids);
            WHEN 3 THEN DELETE FROM laneway.inbox WHERE id = ANY (v_spent.ids);
            WHEN 4 THEN DELETE FROM laneway.operation_items WHERE id = ANY (v_spent.ids);
            WHEN 5 THEN UPDATE laneway.audit SET is_pending = false WHERE id = ANY (v_spent.ids);
            WHEN 6 THEN DELETE FROM laneway.spool_tickets WHERE id = ANY (v_spent.ids);
        END CASE;
    END LOOP;
END $$;
