-- Scheduling, cancelling and reading timers. No two ops of a call name the same timer.

-- Locks those of the timers that exist. Unless it is patient it waits for none, and returns false
-- if another transaction holds one.
CREATE OR REPLACE FUNCTION laneway.lock_timers(
    p_tenant uuid, p_ops laneway.timer_op[], p_patient boolean
) RETURNS boolean LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    IF p_patient THEN
        PERFORM FROM (SELECT queue, timer_key FROM unnest(p_ops)
                      ORDER BY queue COLLATE "C", timer_key COLLATE "C") o,
            LATERAL (SELECT FROM laneway.timers t
                     WHERE t.tenant = p_tenant AND t.queue = o.queue AND t.timer_key = o.timer_key
                     FOR UPDATE) held;
        RETURN true;
    END IF;
    RETURN NOT EXISTS (
        SELECT FROM unnest(p_ops) o,
        LATERAL (SELECT id FROM laneway.timers t
                 WHERE t.tenant = p_tenant AND t.queue = o.queue AND t.timer_key = o.timer_key
                 OFFSET 0) pending
        WHERE NOT EXISTS (SELECT FROM laneway.timers WHERE id = pending.id FOR UPDATE SKIP LOCKED));
END $$;

-- Applies the ops after lock_timers(), and returns an array of their results as clients see them.
-- It waits only for a transaction that is making one of the same timers.
CREATE OR REPLACE FUNCTION laneway.apply_timers(p_tenant uuid, p_ops laneway.timer_op[])
RETURNS json LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    c_now CONSTANT timestamptz := clock_timestamp();
    v_results json;
BEGIN
    -- Ids follow the request, since they order timers that are due together. Rows are written in
    -- key order, so that two calls cannot deadlock.
    WITH ops AS MATERIALIZED (
        SELECT *, CASE WHEN body IS NOT NULL THEN nextval('laneway.timers_id_seq') END AS id
        FROM unnest(p_ops) WITH ORDINALITY
    ), cancelled AS (
        DELETE FROM laneway.timers WHERE id = ANY (ARRAY(
            SELECT pending.id FROM ops o,
            LATERAL (SELECT id FROM laneway.timers t
                     WHERE t.tenant = p_tenant AND t.queue = o.queue AND t.timer_key = o.timer_key
                     FOR UPDATE) pending
            WHERE o.id IS NULL))
        RETURNING queue, timer_key, transaction_id, 'cancelled' AS status
    ), scheduled AS (
        INSERT INTO laneway.timers (id, tenant, queue, timer_key, partition, transaction_id,
                                    producer_sub, message_id, body, created_at, deliver_at)
        SELECT id, p_tenant, queue, timer_key, partition, transaction_id, producer_sub, message_id,
               body, c_now, c_now + delay_us * interval '1 microsecond'
        FROM ops WHERE id IS NOT NULL
        ORDER BY queue COLLATE "C", timer_key COLLATE "C"
        ON CONFLICT (tenant, queue, timer_key) WHERE timer_key IS NOT NULL DO UPDATE
        SET id = excluded.id, partition = excluded.partition, deliver_at = excluded.deliver_at,
            transaction_id = excluded.transaction_id, producer_sub = excluded.producer_sub,
            message_id = excluded.message_id, body = excluded.body,
            updated_at = c_now, attempts = 0, last_error = NULL
        RETURNING queue, timer_key, transaction_id,
                  CASE WHEN updated_at IS NULL THEN 'scheduled' ELSE 'rescheduled' END AS status
    )
    SELECT json_agg(CASE WHEN o.id IS NULL
        THEN json_build_object(
            'ok', done.status IS NOT NULL, 'status', coalesce(done.status, 'absent'),
            'queue', o.queue, 'timerKey', o.timer_key,
            'txn', coalesce(done.transaction_id, o.transaction_id))
        ELSE json_build_object(
            'ok', true, 'status', done.status, 'queue', o.queue, 'timerKey', o.timer_key,
            'txn', o.transaction_id, 'messageId', o.message_id,
            'deliverAt', laneway.timer_time(c_now + o.delay_us * interval '1 microsecond'))
        END ORDER BY o.ordinality)
    INTO v_results
    FROM ops o
    -- A full join cannot be planned as a nested loop, which would be quadratic here.
    FULL JOIN (TABLE cancelled UNION ALL TABLE scheduled) done USING (queue, timer_key);
    RETURN coalesce(v_results, '[]');
END $$;

-- Ops that are a transaction of their own. There are no results if one is a schedule and scheduling
-- is paused, or if one has a plain body for the flagged queue `plain_for`.
CREATE OR REPLACE FUNCTION laneway.change_timers(
    p_tenant uuid, p_ops laneway.timer_op[], OUT results json, OUT plain_for text
) LANGUAGE plpgsql AS $$
BEGIN
    IF NOT (SELECT timers_schedule_enabled FROM laneway.cell)
       AND EXISTS (SELECT FROM unnest(p_ops) WHERE body IS NOT NULL) THEN
        RETURN;
    END IF;
    plain_for := laneway.plain_timer_queue(p_tenant, p_ops);
    IF plain_for IS NULL THEN
        PERFORM laneway.lock_timers(p_tenant, p_ops, true);
        results := laneway.apply_timers(p_tenant, p_ops);
    END IF;
END $$;

CREATE OR REPLACE FUNCTION laneway.timer_time(p_time timestamptz)
RETURNS text LANGUAGE sql STABLE AS $$
    SELECT to_char(p_time AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.US"Z"')
$$;

-- A payload is given back as plain JSON however it was sent or is stored, and firing takes no claim.
CREATE OR REPLACE FUNCTION laneway.timer_record(t laneway.timers)
RETURNS json LANGUAGE sql STABLE AS $$
    SELECT json_build_object(
        'queue', t.queue, 'timerKey', t.timer_key, 'partition', t.partition,
        'deliverAt', laneway.timer_time(t.deliver_at), 'txn', t.transaction_id,
        'messageId', t.message_id, 'payloadZstd', false, 'encrypted', false,
        'producerSub', t.producer_sub, 'attempts', t.attempts, 'lastError', t.last_error,
        'claimed', false, 'createdAt', laneway.timer_time(t.created_at),
        'updatedAt', laneway.timer_time(coalesce(t.updated_at, t.created_at)))
$$;

CREATE OR REPLACE FUNCTION laneway.peek_timer(p_tenant uuid, p_queue text, p_key text)
RETURNS TABLE (record json, body bytea) LANGUAGE sql STABLE
SET enable_seqscan = off SET enable_bitmapscan = off AS $$
    SELECT laneway.timer_record(t), t.body FROM laneway.timers t
    WHERE t.tenant = p_tenant AND t.queue = p_queue AND t.timer_key = p_key
$$;

CREATE OR REPLACE FUNCTION laneway.list_timers(p_tenant uuid, p_queue text, p_after text, p_limit int)
RETURNS TABLE (timer_key text, record json) LANGUAGE sql STABLE
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off AS $$
    SELECT t.timer_key, laneway.timer_record(t) FROM laneway.timers t
    WHERE t.tenant = p_tenant AND t.queue = p_queue AND t.timer_key > p_after
    ORDER BY t.timer_key LIMIT p_limit
$$;
