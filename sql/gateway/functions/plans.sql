-- Administration of plans and of the limits that a cluster overrides.

CREATE OR REPLACE FUNCTION laneway_gateway.limit_names() RETURNS text[] LANGUAGE sql IMMUTABLE AS $$
    SELECT '{max_req_per_sec,req_burst,max_msgs_per_sec,msgs_burst,max_queues,max_partitions_per_queue,
             max_parked_pops,max_payload_bytes,max_batch_items,max_retained_bytes,max_retention_seconds,
             monthly_msgs_quota}'::text[]
$$;

CREATE OR REPLACE FUNCTION laneway_gateway.feature_names() RETURNS text[] LANGUAGE sql IMMUTABLE AS $$
    SELECT '{kv,streams,timers,traces}'::text[]
$$;

CREATE OR REPLACE FUNCTION laneway_gateway.require_limits(p_limits jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    l record;
BEGIN
    PERFORM laneway_gateway.require(jsonb_typeof(p_limits) = 'object', 400, 'limits must be a JSON object');
    FOR l IN SELECT * FROM jsonb_each(p_limits) LOOP
        PERFORM laneway_gateway.require_one_of(format('%s is no limit: it', l.key), l.key,
                                               laneway_gateway.limit_names() || '{features}');
        IF l.key = 'features' THEN
            PERFORM laneway_gateway.require(
                jsonb_typeof(l.value) = 'array' AND l.value <@ to_jsonb(laneway_gateway.feature_names()), 400,
                'features must be a list of any of ' || array_to_string(laneway_gateway.feature_names(), ', '));
        ELSE
            PERFORM laneway_gateway.require(l.value::text ~ '^(null|[0-9]{1,15})$', 400,
                                            format('%s must be a whole number of up to 15 digits', l.key));
            PERFORM laneway_gateway.require(l.value <> '0' OR l.key !~ '_(per_sec|burst)$', 400,
                                            format('%s must be at least 1', l.key));
        END IF;
    END LOOP;
END $$;

-- As `lanectl admin` takes them: name=value.
CREATE OR REPLACE FUNCTION laneway_gateway.limits_in_words(p_limits jsonb) RETURNS text LANGUAGE sql STABLE AS $$
    SELECT string_agg(key || '=' || CASE value WHEN 'null' THEN 'unlimited' WHEN '[]' THEN 'none'
                                    ELSE translate(value::text, '[]" ', '') END, ' ' ORDER BY key)
    FROM jsonb_each(p_limits)
$$;

CREATE OR REPLACE FUNCTION laneway_gateway.plan_limits(p_code text) RETURNS jsonb LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_limits CONSTANT jsonb := (SELECT limits FROM laneway_gateway.plans WHERE code = p_code);
BEGIN
    PERFORM laneway_gateway.require(v_limits IS NOT NULL, 404, format('there is no plan %s; there are %s', p_code,
                                    (SELECT string_agg(code, ', ' ORDER BY code) FROM laneway_gateway.plans)));
    RETURN v_limits;
END $$;

CREATE OR REPLACE FUNCTION laneway_gateway.create_plan(p_code text, p_limits jsonb)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM laneway_gateway.begin_change();
    PERFORM laneway_gateway.require_slug('plan', p_code);
    PERFORM laneway_gateway.require_limits(p_limits);
    INSERT INTO laneway_gateway.plans VALUES (p_code, p_limits) ON CONFLICT DO NOTHING;
    PERFORM laneway_gateway.require(FOUND, 409, format('there is a plan %s already', p_code));
    PERFORM laneway_gateway.record_audit('plan.create', format(
        'Add the plan %s with %s', p_code, coalesce(laneway_gateway.limits_in_words(p_limits), 'no limits')));
END $$;

-- Changes the limits that `p_limits` names, and keeps the rest.
CREATE OR REPLACE FUNCTION laneway_gateway.update_plan(p_code text, p_limits jsonb)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM laneway_gateway.begin_change();
    PERFORM laneway_gateway.plan_limits(p_code);
    PERFORM laneway_gateway.require_limits(p_limits);
    PERFORM laneway_gateway.require(p_limits <> '{}', 400, 'name something to change');
    UPDATE laneway_gateway.plans SET limits = limits || p_limits WHERE code = p_code;
    PERFORM laneway_gateway.record_audit('plan.update', format(
        'Give the plan %s %s', p_code, laneway_gateway.limits_in_words(p_limits)));
END $$;

CREATE OR REPLACE FUNCTION laneway_gateway.delete_plan(p_code text) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM laneway_gateway.begin_change();
    PERFORM laneway_gateway.plan_limits(p_code);
    PERFORM laneway_gateway.require(count(*) = 0, 409, format('the plan still has clusters, such as %s', min(slug)))
    FROM laneway_gateway.clusters WHERE plan_code = p_code;
    DELETE FROM laneway_gateway.plans WHERE code = p_code;
    PERFORM laneway_gateway.record_audit('plan.delete', format('Remove the plan %s', p_code));
END $$;

CREATE OR REPLACE FUNCTION laneway_gateway.assign_plan(p_cluster uuid, p_code text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    c CONSTANT laneway_gateway.clusters := laneway_gateway.changing_cluster(p_cluster);
BEGIN
    PERFORM laneway_gateway.plan_limits(p_code);
    UPDATE laneway_gateway.clusters SET plan_code = p_code WHERE id = c.id;
    PERFORM laneway_gateway.record_audit(
        'cluster.plan', format('Move the cluster %s from the plan %s to %s', c.slug, c.plan_code, p_code), NULL, c.id);
END $$;

-- Replaces all the cluster's overrides. A null member lifts that limit.
CREATE OR REPLACE FUNCTION laneway_gateway.set_limit_override(p_cluster uuid, p_overrides jsonb)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    c CONSTANT laneway_gateway.clusters := laneway_gateway.changing_cluster(p_cluster);
    v_overrides CONSTANT jsonb := coalesce(p_overrides, '{}');
BEGIN
    PERFORM laneway_gateway.require_limits(v_overrides);
    UPDATE laneway_gateway.clusters SET limit_overrides = v_overrides WHERE id = c.id;
    PERFORM laneway_gateway.record_audit('cluster.limits', format('Give the cluster %s the limits of its plan%s',
        c.slug, ', but ' || laneway_gateway.limits_in_words(v_overrides)), NULL, c.id);
END $$;
