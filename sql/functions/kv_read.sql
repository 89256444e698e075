-- Key/value reads. They are STABLE, so all the reads of one call share a snapshot.

-- An entry as clients see it.
CREATE OR REPLACE FUNCTION laneway.kv_row(e laneway.kv, p_keys_only boolean)
RETURNS json LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN p_keys_only
        THEN json_build_object('key', e.key, 'version', e.version,
                               'expiresAt', e.expires_at, 'updatedAt', e.updated_at)
        ELSE json_build_object('key', e.key, 'value', e.value::json, 'version', e.version,
                               'expiresAt', e.expires_at, 'updatedAt', e.updated_at) END
$$;

-- All nulls if the key is absent.
CREATE OR REPLACE FUNCTION laneway.live_kv(
    p_tenant uuid, p_namespace text, p_key text, p_now timestamptz, OUT entry laneway.kv
) LANGUAGE plpgsql STABLE AS $$
BEGIN
    SELECT * INTO entry FROM laneway.kv
    WHERE tenant = p_tenant AND namespace = p_namespace AND key = p_key
      AND coalesce(expires_at > p_now, true);
END $$;

CREATE OR REPLACE FUNCTION laneway.kv_get_outcome(e laneway.kv)
RETURNS json LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN e.key IS NULL THEN '{}' ELSE laneway.kv_row(e, false) END
$$;

-- `budget` is the bytes of values that the call may still return. The row that crosses it is the
-- last, here and in the next function.
CREATE OR REPLACE FUNCTION laneway.get_many_kv(
    p_tenant uuid, p_op laneway.kv_op, p_now timestamptz, INOUT budget bigint, OUT outcome json
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_rows json[] := '{}';
    v_found text[] := '{}';
    v_truncated boolean := false;
    v_entry laneway.kv;
BEGIN
    FOR v_entry IN
        SELECT e.* FROM (SELECT DISTINCT unnest(p_op.keys) COLLATE "C" AS key ORDER BY 1) wanted,
            LATERAL (SELECT * FROM laneway.kv
                     WHERE tenant = p_tenant AND namespace = p_op.namespace AND key = wanted.key
                       AND coalesce(expires_at > p_now, true) OFFSET 0) e
        ORDER BY wanted.key
    LOOP
        v_found := v_found || v_entry.key;
        v_truncated := budget <= 0;
        CONTINUE WHEN v_truncated;
        v_rows := v_rows || laneway.kv_row(v_entry, false);
        budget := budget - octet_length(v_entry.value);
    END LOOP;
    outcome := json_build_object(
        'rows', v_rows,
        'missing', ARRAY(SELECT key FROM unnest(p_op.keys) WITH ORDINALITY wanted (key, place)
                         WHERE key NOT IN (SELECT unnest(v_found)) ORDER BY place),
        'truncated', v_truncated);
END $$;

CREATE OR REPLACE FUNCTION laneway.get_kv_prefix(
    p_tenant uuid, p_op laneway.kv_op, p_now timestamptz, INOUT budget bigint, OUT outcome json
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_rows json[] := '{}';
    v_last text := p_op.after;
    v_truncated boolean := false;
    v_entry laneway.kv;
BEGIN
    FOR v_entry IN
        SELECT * FROM laneway.kv
        WHERE tenant = p_tenant AND namespace = p_op.namespace
          AND key >= p_op.key AND key > p_op.after
        ORDER BY key
    LOOP
        EXIT WHEN NOT starts_with(v_entry.key, p_op.key);
        CONTINUE WHEN v_entry.expires_at <= p_now;
        v_truncated := cardinality(v_rows) = p_op.row_limit OR (budget <= 0 AND NOT p_op.keys_only);
        EXIT WHEN v_truncated;
        v_rows := v_rows || laneway.kv_row(v_entry, p_op.keys_only);
        v_last := v_entry.key;
        IF NOT p_op.keys_only THEN
            budget := budget - octet_length(v_entry.value);
        END IF;
    END LOOP;
    outcome := json_build_object('rows', v_rows, 'truncated', v_truncated,
                                 'nextAfter', CASE WHEN v_truncated THEN v_last END);
END $$;

-- Fills in the outcomes that are still null, which are those of reads.
CREATE OR REPLACE FUNCTION laneway.read_kv(
    p_tenant uuid, p_ops laneway.kv_op[], p_now timestamptz, INOUT outcomes json[]
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_budget bigint := 4 * 1024 * 1024;
    v_op laneway.kv_op;
    v_entry laneway.kv;
    v_read record;
BEGIN
    FOR i IN 1 .. cardinality(p_ops) LOOP
        CONTINUE WHEN outcomes[i] IS NOT NULL;
        v_op := p_ops[i];
        CONTINUE WHEN v_op.kind <> 'get';
        v_entry := laneway.live_kv(p_tenant, v_op.namespace, v_op.key, p_now);
        outcomes[i] := laneway.kv_get_outcome(v_entry);
        v_budget := v_budget - coalesce(octet_length(v_entry.value), 0);
    END LOOP;
    FOR i IN 1 .. cardinality(p_ops) LOOP
        CONTINUE WHEN outcomes[i] IS NOT NULL;
        v_op := p_ops[i];
        IF v_op.kind = 'getMany' THEN
            v_read := laneway.get_many_kv(p_tenant, v_op, p_now, v_budget);
        ELSE
            v_read := laneway.get_kv_prefix(p_tenant, v_op, p_now, v_budget);
        END IF;
        outcomes[i] := v_read.outcome;
        v_budget := v_read.budget;
    END LOOP;
END $$;
