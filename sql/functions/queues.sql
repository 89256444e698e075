-- Finds a queue. Given `p_options`, it makes a missing one, labelled by the parts of its name.
CREATE OR REPLACE FUNCTION laneway.open_queue(p_tenant uuid, p_name text, p_options jsonb)
RETURNS SETOF laneway.queues LANGUAGE plpgsql AS $$
DECLARE
    v_id bigint;
BEGIN
    RETURN QUERY SELECT * FROM laneway.queues WHERE tenant = p_tenant AND name = p_name;
    IF FOUND OR p_options IS NULL THEN
        RETURN;
    END IF;
    INSERT INTO laneway.queues (tenant, name, namespace, task, options)
    VALUES (p_tenant, p_name, split_part(p_name, '.', 1), split_part(p_name, '.', 2), p_options)
    ON CONFLICT DO NOTHING
    RETURNING id INTO v_id;
    IF FOUND THEN
        PERFORM laneway.announce('queue_created', v_id);
    END IF;
    RETURN QUERY SELECT * FROM laneway.queues WHERE tenant = p_tenant AND name = p_name;
END $$;

-- Refuses options that contradict each other.
CREATE OR REPLACE FUNCTION laneway.check_options(p_options jsonb)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF (p_options -> 'retryBackoffMaxMs')::int < (p_options -> 'retryBackoffMs')::int THEN
        RAISE 'retryBackoffMaxMs (%) must not be below retryBackoffMs (%)',
            p_options -> 'retryBackoffMaxMs', p_options -> 'retryBackoffMs' USING ERRCODE = 'LW400';
    END IF;
    IF p_options -> 'dedupByContent' = 'true' AND p_options -> 'dedupWindowSeconds' = '0' THEN
        RAISE 'dedupByContent needs a dedupWindowSeconds above 0' USING ERRCODE = 'LW400';
    END IF;
END $$;

-- Lays `p_changes` over a queue's options, or over `p_defaults` for a new queue. A null label
-- stays as it is.
CREATE OR REPLACE FUNCTION laneway.configure_queue(
    p_tenant uuid, p_name text, p_namespace text, p_task text, p_defaults jsonb, p_changes jsonb
) RETURNS laneway.queues LANGUAGE plpgsql AS $$
DECLARE
    v_queue laneway.queues;
    v_has_changed boolean;
BEGIN
    INSERT INTO laneway.queues AS q (tenant, name, namespace, task, options)
    VALUES (p_tenant, p_name, coalesce(p_namespace, ''), coalesce(p_task, ''),
            p_defaults || p_changes)
    ON CONFLICT (tenant, name) DO UPDATE
    SET namespace = coalesce(p_namespace, q.namespace), task = coalesce(p_task, q.task),
        options = p_defaults || q.options || p_changes
    WHERE (q.namespace, q.task, q.options) IS DISTINCT FROM
          (coalesce(p_namespace, q.namespace), coalesce(p_task, q.task),
           p_defaults || q.options || p_changes)
    RETURNING * INTO v_queue;
    v_has_changed := FOUND;
    PERFORM laneway.check_options(v_queue.options);
    -- Applications configure their queues at every start; only a change costs brokers a rescan.
    IF v_has_changed THEN
        PERFORM laneway.announce('queue_changed', v_queue.id);
    ELSE
        SELECT * INTO v_queue FROM laneway.queues WHERE tenant = p_tenant AND name = p_name;
    END IF;
    RETURN v_queue;
END $$;
