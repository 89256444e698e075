-- Applies the state that rides on a unit of commit(). It locks and checks everything before it
-- writes anything, and waits for a lock only with `p_patient`.
--
-- verdict        results
-- 0 applied      {"kv": apply_kv()'s outcomes, "timers": apply_timers()'s, "source": a queue}
-- 2 busy         null
-- 9 refused      {"refusal": "kv_disabled", "timers_disabled", "unknown_query" or "state_changed"}, or
--                {"refusal": "kv_precondition", "kv": what apply_kv() says was lost}, or
--                {"refusal": "not_encrypted", "queue": a flagged queue that a plain timer is for}
CREATE OR REPLACE FUNCTION laneway.apply_rider(
    p_rider laneway.rider, p_patient boolean, OUT verdict int, OUT results text
) LANGUAGE plpgsql AS $$
DECLARE
    v_has_kv CONSTANT boolean := cardinality(p_rider.kv) > 0;
    v_has_timers CONSTANT boolean := cardinality(p_rider.timers) > 0;
    v_names text[] := '{}';
    v_schedules boolean := false;
    v_refusal text;
    v_source text;
    v_plain_for text;
    v_query_lock bigint;
    v_is_applied boolean;
    v_kv json;
    v_timers json;
BEGIN
    -- lock_timers() cannot lock a timer that does not exist yet.
    IF v_has_timers THEN
        v_names := ARRAY(SELECT p_rider.tenant::text || t.queue || ' ' || t.timer_key
                         FROM unnest(p_rider.timers) t WHERE t.body IS NOT NULL);
        v_schedules := cardinality(v_names) > 0;
    END IF;
    IF v_has_kv OR v_schedules THEN
        SELECT CASE WHEN v_has_kv AND NOT kv_enabled THEN 'kv_disabled'
                    WHEN v_schedules AND NOT timers_schedule_enabled THEN 'timers_disabled' END
        INTO v_refusal FROM laneway.cell;
    END IF;
    IF p_rider.stream_query IS NOT NULL THEN
        SELECT source_queue INTO v_source FROM laneway.stream_queries
        WHERE id = p_rider.stream_query AND tenant = p_rider.tenant;
        IF NOT FOUND THEN
            v_refusal := 'unknown_query';
        END IF;
    END IF;
    IF v_refusal IS NOT NULL THEN
        verdict := 9;
        results := json_build_object('refusal', v_refusal);
        RETURN;
    END IF;
    IF v_schedules THEN
        v_plain_for := laneway.plain_timer_queue(p_rider.tenant, p_rider.timers);
    END IF;
    IF v_plain_for IS NOT NULL THEN
        verdict := 9;
        results := json_build_object('refusal', 'not_encrypted', 'queue', v_plain_for);
        RETURN;
    END IF;

    verdict := 2;
    IF cardinality(p_rider.stream_state) > 0 THEN
        v_query_lock := laneway.stream_lock_key(p_rider.stream_query);
        IF p_patient THEN
            PERFORM pg_advisory_xact_lock_shared(v_query_lock);
        ELSIF NOT pg_try_advisory_xact_lock_shared(v_query_lock) THEN
            RETURN;
        END IF;
        v_names := v_names || (p_rider.stream_query::text || p_rider.stream_partition::text);
    END IF;
    v_names := v_names || laneway.written_keys(p_rider.tenant, p_rider.kv);
    IF NOT laneway.lock_state(v_names, p_patient) THEN
        RETURN;
    END IF;
    IF v_has_timers AND NOT laneway.lock_timers(p_rider.tenant, p_rider.timers, p_patient) THEN
        RETURN;
    END IF;

    IF v_query_lock IS NOT NULL AND NOT laneway.stream_state_holds(
        p_rider.stream_query, p_rider.stream_partition, p_rider.stream_state
    ) THEN
        verdict := 9;
        results := json_build_object('refusal', 'state_changed');
        RETURN;
    END IF;

    -- Key/value comes first, as it alone can still refuse.
    IF v_has_kv THEN
        SELECT * INTO v_is_applied, v_kv FROM laneway.apply_kv(p_rider.tenant, p_rider.kv);
        IF NOT v_is_applied THEN
            verdict := 9;
            results := json_build_object('refusal', 'kv_precondition', 'kv', v_kv);
            RETURN;
        END IF;
    END IF;
    IF v_has_timers THEN
        v_timers := laneway.apply_timers(p_rider.tenant, p_rider.timers);
    END IF;
    IF cardinality(p_rider.stream_state) > 0 THEN
        PERFORM laneway.apply_stream_state(p_rider.stream_query, p_rider.stream_partition,
                                           p_rider.stream_state);
    END IF;
    verdict := 0;
    results := json_build_object('kv', v_kv, 'timers', v_timers, 'source', v_source);
END $$;
