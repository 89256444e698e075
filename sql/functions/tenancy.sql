-- What a tenant may see of its cell, and how much state it keeps.

-- Whether the caller may see and change what all tenants share. The broker says so among the
-- inputs that it has checked: a query, a request, or the plan that a preview starts with.
CREATE OR REPLACE FUNCTION laneway.sees_cell(p_inputs jsonb) RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT p_inputs ? 'seesCell'
$$;

CREATE OR REPLACE FUNCTION laneway.kv_usage(p_tenant uuid, OUT entries bigint, OUT bytes bigint)
LANGUAGE sql STABLE AS $$
    SELECT count(*), coalesce(sum(octet_length(key) + octet_length(value)), 0) FROM laneway.kv
    WHERE tenant = p_tenant AND coalesce(expires_at > now(), true)
$$;

CREATE OR REPLACE FUNCTION laneway.timer_usage(p_tenant uuid, OUT entries bigint, OUT bytes bigint)
LANGUAGE sql STABLE AS $$
    SELECT count(*), coalesce(sum(size), 0) FROM (
        SELECT length(body) AS size FROM laneway.timers WHERE tenant = p_tenant AND timer_key IS NOT NULL
        UNION ALL
        -- Delayed pushes, which only their partitions index.
        SELECT length(t.body) FROM laneway.queues q
        JOIN laneway.partitions p ON p.queue_id = q.id
        JOIN laneway.timers t ON t.partition_id = p.id AND t.id_hash IS NOT NULL
        WHERE q.tenant = p_tenant) pending
$$;
