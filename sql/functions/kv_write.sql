-- Key/value calls. The broker has checked their operations, and no call writes a key twice.

-- Locks state by the hashes of its names, so that a key that has no row yet can be locked too.
-- Names share 1,024 locks, which bounds their part of the server's lock table. Without
-- `p_patient` it gives up, and returns false, at the first that another session holds.
CREATE OR REPLACE FUNCTION laneway.lock_state(p_names text[], p_patient boolean)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    c_class CONSTANT int := x'4c4b'::int;
    v_stripe int;
BEGIN
    FOR v_stripe IN SELECT DISTINCT hashtext(name) & 1023 FROM unnest(p_names) name ORDER BY 1 LOOP
        IF p_patient THEN
            PERFORM pg_advisory_xact_lock(c_class, v_stripe);
        ELSIF NOT pg_try_advisory_xact_lock(c_class, v_stripe) THEN
            RETURN false;
        END IF;
    END LOOP;
    RETURN true;
END $$;

-- The names to give lock_state() before apply_kv().
CREATE OR REPLACE FUNCTION laneway.written_keys(p_tenant uuid, p_ops laneway.kv_op[])
RETURNS text[] LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN ARRAY(SELECT p_tenant::text || o.namespace || '/' || o.key FROM unnest(p_ops) o
                 WHERE o.kind IN ('put', 'delete', 'incr'));
END $$;

-- JSON as a number; null if it is none, or so large that arithmetic could overflow. The twin of
-- the broker's isDecimal().
CREATE OR REPLACE FUNCTION laneway.decimal_of(p_json text)
RETURNS numeric LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN octet_length(p_json) <= 4096
                 AND p_json ~ '^-?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]{1,3})?$'
                THEN p_json::numeric END
$$;

-- Decides one write, given the live entry `e`, which is all nulls if there is none.
CREATE OR REPLACE FUNCTION laneway.plan_kv_write(
    p_op laneway.kv_op, e laneway.kv, p_now timestamptz, OUT plan laneway.kv_plan
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_is_absent CONSTANT boolean := e.key IS NULL;
    v_expiry CONSTANT timestamptz := p_now + make_interval(secs => p_op.ttl_s);
    v_number numeric;
    v_sum numeric;
BEGIN
    plan := ROW(NULL, e.value, coalesce(e.version, 0), e.expires_at);
    IF p_op.kind = 'incr' THEN
        v_number := laneway.decimal_of(coalesce(e.value, '0'));
        v_sum := laneway.decimal_of(trim_scale(v_number + p_op.value::numeric)::text);
        IF v_number IS NULL THEN
            plan.reason := 'type';
            plan.value := '0';
        ELSIF v_sum IS NULL OR v_sum < p_op.minimum::numeric OR v_sum > p_op.maximum::numeric THEN
            plan.reason := 'limit';
            plan.value := coalesce(e.value, '0');
        ELSE
            plan.value := v_sum::text;
            plan.expires_at := CASE WHEN v_is_absent THEN v_expiry ELSE e.expires_at END;
        END IF;
    ELSIF p_op.expect <> plan.version THEN
        plan.reason := CASE WHEN v_is_absent THEN 'absent'
                            WHEN p_op.expect = 0 THEN 'exists' ELSE 'version' END;
    ELSIF p_op.kind = 'put' THEN
        -- The broker has the value, and the outcome may be journalled.
        plan.value := NULL;
        plan.expires_at := v_expiry;
    ELSIF v_is_absent AND p_op.expect IS NULL THEN
        plan.reason := 'absent';
    END IF;
END $$;

-- Runs a call whose written keys are locked. It gives an array with each operation's outcome, or
-- else writes nothing and gives `{"lost": index, "outcome": …}` for a required write that was
-- refused.
CREATE OR REPLACE FUNCTION laneway.apply_kv(
    p_tenant uuid, p_ops laneway.kv_op[], OUT is_applied boolean, OUT outcomes json
) LANGUAGE plpgsql AS $$
DECLARE
    v_now CONSTANT timestamptz := clock_timestamp();
    v_outcomes json[] := array_fill(NULL::json, ARRAY[cardinality(p_ops)]);
    v_plans laneway.kv_plan[] := array_fill(NULL::laneway.kv_plan, ARRAY[cardinality(p_ops)]);
    v_accepted int[] := '{}';
    v_earlier_gets int[];
    v_op laneway.kv_op;
    v_entry laneway.kv;
    v_plan laneway.kv_plan;
    i int;
    j int;
BEGIN
    FOR i, v_earlier_gets IN
        SELECT place, gets FROM (
            SELECT kind, namespace, key, ordinality AS place,
                   array_agg(ordinality) FILTER (WHERE kind = 'get')
                       OVER (PARTITION BY namespace, key ORDER BY ordinality) AS gets
            FROM unnest(p_ops) WITH ORDINALITY) o
        WHERE kind IN ('put', 'delete', 'incr')
        ORDER BY namespace COLLATE "C", key COLLATE "C"
    LOOP
        v_op := p_ops[i];
        v_entry := laneway.live_kv(p_tenant, v_op.namespace, v_op.key, v_now);
        FOREACH j IN ARRAY coalesce(v_earlier_gets, '{}') LOOP
            v_outcomes[j] := laneway.kv_get_outcome(v_entry);
        END LOOP;

        v_plan := laneway.plan_kv_write(v_op, v_entry, v_now);
        IF v_plan.reason IS NULL THEN
            v_plans[i] := v_plan;
            v_accepted := v_accepted || i;
            CONTINUE;
        END IF;
        v_outcomes[i] := laneway.kv_write_outcome(v_plan);
        IF v_op.required THEN
            is_applied := false;
            outcomes := json_build_object('lost', i - 1, 'outcome', v_outcomes[i]);
            RETURN;
        END IF;
    END LOOP;

    FOREACH i IN ARRAY v_accepted LOOP
        v_op := p_ops[i];
        v_plan := v_plans[i];
        IF v_op.kind = 'delete' THEN
            DELETE FROM laneway.kv
            WHERE tenant = p_tenant AND namespace = v_op.namespace AND key = v_op.key;
        ELSE
            v_plan.version := nextval('laneway.kv_versions');
            INSERT INTO laneway.kv (tenant, namespace, key, value, version, updated_at, expires_at)
            VALUES (p_tenant, v_op.namespace, v_op.key, coalesce(v_plan.value, v_op.value),
                    v_plan.version, v_now, v_plan.expires_at)
            ON CONFLICT (tenant, namespace, key) DO UPDATE
            SET value = excluded.value, version = excluded.version,
                updated_at = excluded.updated_at, expires_at = excluded.expires_at;
        END IF;
        v_outcomes[i] := laneway.kv_write_outcome(v_plan);
    END LOOP;

    is_applied := true;
    outcomes := to_json(laneway.read_kv(p_tenant, p_ops, v_now, v_outcomes));
END $$;

CREATE OR REPLACE FUNCTION laneway.kv_write_outcome(p laneway.kv_plan)
RETURNS json LANGUAGE sql STABLE AS $$
    SELECT json_build_object('reason', p.reason, 'value', p.value::json, 'version', p.version)
$$;

-- A call on its own: what apply_kv() gives, or null while key/value is switched off.
CREATE OR REPLACE FUNCTION laneway.call_kv(p_tenant uuid, p_ops laneway.kv_op[])
RETURNS json LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    IF NOT (SELECT kv_enabled FROM laneway.cell) THEN
        RETURN NULL;
    END IF;
    PERFORM laneway.lock_state(laneway.written_keys(p_tenant, p_ops), true);
    RETURN (laneway.apply_kv(p_tenant, p_ops)).outcomes;
END $$;

-- A chore, as those of retention.sql.
CREATE OR REPLACE FUNCTION laneway.expire_kv(p_after text, p_limit int)
RETURNS text LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off AS $$
DECLARE
    v_deleted bigint;
BEGIN
    DELETE FROM laneway.kv WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM laneway.kv WHERE expires_at <= now()
        ORDER BY expires_at LIMIT p_limit FOR UPDATE SKIP LOCKED));
    GET DIAGNOSTICS v_deleted = ROW_COUNT;
    RETURN CASE WHEN v_deleted = p_limit THEN '' END;
END $$;
