-- The audit log. A record is written by the transaction that makes its change.

CREATE OR REPLACE FUNCTION laneway.record_audit(
    p_tenant uuid, p_actor text, p_action text, p_summary text, p_reason text, p_queue text, p_group text
) RETURNS bigint LANGUAGE sql AS $$
    INSERT INTO laneway.audit (tenant, actor, action, summary, reason, queue, group_name)
    VALUES (CASE WHEN p_action <> 'setSwitch' THEN p_tenant END, p_actor, p_action, p_summary, p_reason,
            p_queue, p_group)
    RETURNING id
$$;

CREATE OR REPLACE FUNCTION laneway.audit_operation(
    o laneway.operations, p_actor text, p_action text, p_summary text, p_reason text
) RETURNS void LANGUAGE sql AS $$
    INSERT INTO laneway.audit (tenant, operation_id, actor, action, summary, reason, queue, group_name)
    VALUES (CASE WHEN NOT o.is_of_cell THEN o.tenant END, o.id, p_actor, p_action, p_summary, p_reason,
            o.queue, o.group_name)
$$;

-- Records an entry that the broker's auditEntry() made, if `p_has_changed`. It belongs in the select
-- list of the statement that makes the change. `p_queue` is for an entry that names none.
CREATE OR REPLACE FUNCTION laneway.audit_if(p_has_changed boolean, p_entry text, p_queue text DEFAULT NULL)
RETURNS bigint LANGUAGE sql AS $$
    SELECT laneway.record_audit(tenant, actor, action, summary, reason, coalesce(queue, p_queue), "group")
    FROM json_to_record(p_entry::json)
        AS (tenant uuid, actor text, action text, summary text, reason text, queue text, "group" text)
    WHERE p_has_changed
$$;

-- The same for a change that shows itself by calling announce(). A request that changes nothing,
-- such as the `configure` of an application that starts, then leaves no record.
CREATE OR REPLACE FUNCTION laneway.audit_announced(p_entry text)
RETURNS bigint LANGUAGE sql AS $$
    SELECT laneway.audit_if(current_setting('laneway.has_announced', true) = 'on', p_entry)
$$;

-- Prepares the record of a change that commit() will make, with a guard on the key that this gives.
CREATE OR REPLACE FUNCTION laneway.audit_pending(p_entry text, p_queue text)
RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    v_id CONSTANT bigint := laneway.audit_if(true, p_entry, p_queue);
BEGIN
    UPDATE laneway.audit SET is_pending = true WHERE id = v_id;
    RETURN v_id;
END $$;

CREATE OR REPLACE FUNCTION laneway.queue_of_partition(p_partition_id bigint)
RETURNS text LANGUAGE sql STABLE AS $$
    SELECT q.name FROM laneway.partitions p JOIN laneway.queues q ON q.id = p.queue_id WHERE p.id = p_partition_id
$$;

-- The total is null if there are too many to count quickly.
CREATE OR REPLACE FUNCTION laneway.list_audit(p_tenant uuid, p_query jsonb)
RETURNS json LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    c_most_counted CONSTANT int := 10000;
    v_queue CONSTANT text := p_query ->> 'queue';
    v_actor CONSTANT text := p_query ->> 'actor';
    v_sees_cell CONSTANT boolean := laneway.sees_cell(p_query);
    v_text CONSTANT text := p_query ->> 'q';
    v_rises CONSTANT boolean := p_query ->> 'order' IS NOT DISTINCT FROM 'asc';
    v_after CONSTANT bigint := (laneway.page_after(p_query)).number;
    v_limit CONSTANT int := laneway.page_limit(p_query);
BEGIN
    RETURN (
        WITH matching AS NOT MATERIALIZED (
            SELECT * FROM laneway.audit
            WHERE (tenant = p_tenant OR v_sees_cell AND tenant IS NULL) AND NOT is_pending AND (v_queue IS NULL OR queue = v_queue)
              AND (v_actor IS NULL OR actor = v_actor)
              AND laneway.has_text(summary || ' ' || action || ' ' || actor || ' ' || coalesce(reason, ''),
                                   v_text)
        ), page AS (
            SELECT *, row_number() OVER (ORDER BY CASE WHEN v_rises THEN id END, id DESC) AS place
            FROM (SELECT * FROM matching
                  WHERE v_after IS NULL OR CASE WHEN v_rises THEN id > v_after ELSE id < v_after END
                  ORDER BY CASE WHEN v_rises THEN id END, id DESC LIMIT v_limit + 1) found
        )
        SELECT laneway.page(
            (SELECT json_agg(json_build_object(
                 'id', id::text, 'at', laneway.iso_time(recorded_at), 'actor', actor, 'action', action,
                 'summary', summary, 'reason', reason, 'queue', queue, 'group', group_name,
                 'operationId', (SELECT o.id FROM laneway.operations o
                                       WHERE o.id = operation_id AND o.tenant = p_tenant))
                 ORDER BY place)
             FROM page WHERE place <= v_limit),
            (SELECT laneway.page_token(id, NULL) FROM page
             WHERE place = v_limit AND place < (SELECT count(*) FROM page)),
            (SELECT nullif(count(*), c_most_counted + 1)
             FROM (SELECT FROM matching LIMIT c_most_counted + 1) counted)));
END $$;

-- A chore's step (see retention.sql): records that are more than a year old.
CREATE OR REPLACE FUNCTION laneway.trim_audit(p_after text, p_limit int)
RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    v_deleted int;
BEGIN
    DELETE FROM laneway.audit
    WHERE id = ANY (ARRAY(SELECT id FROM laneway.audit ORDER BY id LIMIT p_limit))
      AND recorded_at < now() - interval '1 year';
    GET DIAGNOSTICS v_deleted = ROW_COUNT;
    RETURN CASE WHEN v_deleted = p_limit THEN '' END;
END $$;
