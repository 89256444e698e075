-- What `lanectl admin` calls. `p` holds a command's arguments by name.

CREATE OR REPLACE FUNCTION laneway_gateway.texts_of(p_array jsonb) RETURNS text[] LANGUAGE sql IMMUTABLE AS $$
    SELECT array_agg(element) FROM jsonb_array_elements_text(p_array) element
$$;

-- Reads words like max_queues=50, max_retained_bytes=2GiB, req_burst=unlimited and features=kv,timers.
CREATE OR REPLACE FUNCTION laneway_gateway.limits_from_words(p_words jsonb) RETURNS jsonb LANGUAGE plpgsql AS $$
DECLARE
    c_units CONSTANT jsonb := '{"bytes": {"KiB": 1024, "MiB": 1048576, "GiB": 1073741824, "TiB": 1099511627776},
                                "seconds": {"m": 60, "h": 3600, "d": 86400}}';
    v_word text;
    v_name text;
    v_text text;
    v_parts text[];
    v_unit numeric;
    v_limits jsonb := '{}';
BEGIN
    FOR v_word IN SELECT jsonb_array_elements_text(p_words) LOOP
        PERFORM laneway_gateway.require(v_word LIKE '%_=_%', 400, format('a limit is NAME=VALUE, not %s', v_word));
        v_name := split_part(v_word, '=', 1);
        v_text := substr(v_word, length(v_name) + 2);
        v_parts := regexp_match(v_text, '^([0-9]{1,15})([A-Za-z]*)$');
        v_unit := CASE v_parts[2] WHEN '' THEN '1' ELSE c_units -> split_part(v_name, '_', -1) ->> v_parts[2] END;
        v_limits := v_limits || jsonb_build_object(v_name, CASE
            WHEN v_name = 'features' THEN to_jsonb(array_remove(string_to_array(v_text, ','), 'none'))
            WHEN v_text = 'unlimited' THEN 'null'
            ELSE coalesce(to_jsonb(v_parts[1]::numeric * v_unit), to_jsonb(v_text)) END);
    END LOOP;
    RETURN v_limits;
END $$;

-- A command that names no cell means the only one.
CREATE OR REPLACE FUNCTION laneway_gateway.chosen_cell(p_name text) RETURNS uuid LANGUAGE plpgsql AS $$
BEGIN
    IF p_name IS NULL THEN
        PERFORM laneway_gateway.require(count(*) = 1, 400, coalesce(
            'name one of the cells with --cell: ' || string_agg(slug, ', ' ORDER BY slug),
            'there is no cell yet; `lanectl admin add-cell` adds one')) FROM laneway_gateway.cells;
        RETURN (SELECT id FROM laneway_gateway.cells);
    END IF;
    RETURN laneway_gateway.cell_id(p_name);
END $$;

CREATE OR REPLACE FUNCTION laneway_gateway.change_cluster(p_cluster uuid, p jsonb) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_resets CONSTANT text[] := coalesce(laneway_gateway.texts_of(p -> 'resets'), '{}');
BEGIN
    PERFORM laneway_gateway.assign_plan(p_cluster, p ->> 'plan') WHERE p ? 'plan';
    PERFORM laneway_gateway.set_cluster_status(p_cluster, p ->> 'status') WHERE p ? 'status';
    PERFORM laneway_gateway.require_one_of('--reset', name, laneway_gateway.limit_names() || '{features,all}')
    FROM unnest(v_resets) name;
    PERFORM laneway_gateway.set_limit_override(id, CASE WHEN 'all' = ANY (v_resets) THEN '{}' ELSE limit_overrides END
                                                   - v_resets || laneway_gateway.limits_from_words(p -> 'limits'))
    FROM laneway_gateway.clusters WHERE id = p_cluster AND p ?| '{limits,resets}';
END $$;

-- Gives what the command made, with `changes`: the summaries of the audit records that it wrote.
CREATE OR REPLACE FUNCTION laneway_gateway.administer(p_command text, p jsonb, p_actor text)
RETURNS json LANGUAGE plpgsql SET search_path = laneway_gateway AS $$
DECLARE
    v_name CONSTANT text := p ->> 'name';
    v_email CONSTANT text := p ->> 'email';
    v_last_record CONSTANT bigint := (SELECT coalesce(max(id), 0) FROM audit);
    v_id uuid;
    v_made jsonb := '{}';
BEGIN
    PERFORM act_as(p_actor), begin_change();
    PERFORM require(p - '{name,email}'::text[] <> '{}', 400, 'name something to change')
    WHERE p_command LIKE 'set-%' AND p_command <> 'set-password';
    CASE p_command
    WHEN 'bootstrap' THEN
        v_made := bootstrap_tenant(v_name, p ->> 'title', coalesce(p ->> 'cluster', v_name), p ->> 'plan',
                                   chosen_cell(p ->> 'cell'), v_email, p ->> 'password_hash');
    WHEN 'add-cell' THEN
        v_id := create_cell(v_name, texts_of(p -> 'urls'), p ->> 'secret', p ->> 'region', p ->> 'class');
    WHEN 'set-cell' THEN
        PERFORM update_cell(cell_id(v_name), texts_of(p -> 'urls'), p ->> 'secret', p ->> 'region', p ->> 'class');
    WHEN 'remove-cell' THEN
        PERFORM delete_cell(cell_id(v_name));
    WHEN 'add-tenant' THEN
        v_id := create_tenant(v_name, p ->> 'title');
    WHEN 'set-tenant' THEN
        PERFORM rename_tenant(tenant_id(v_name), p ->> 'title') WHERE p ? 'title';
        PERFORM set_tenant_status(tenant_id(v_name), p ->> 'status') WHERE p ? 'status';
    WHEN 'add-cluster' THEN
        v_id := create_cluster(tenant_id(p ->> 'tenant'), v_name, p ->> 'plan', chosen_cell(p ->> 'cell'));
        PERFORM grant_cluster_role(v_id, v_email, 'admin') WHERE v_email IS NOT NULL;
    WHEN 'set-cluster' THEN
        PERFORM change_cluster(cluster_id(v_name), p);
    WHEN 'add-plan' THEN
        PERFORM create_plan(v_name, CASE WHEN p ? 'from' THEN plan_limits(p ->> 'from') ELSE '{}' END
                                    || limits_from_words(p -> 'limits'));
    WHEN 'set-plan' THEN
        PERFORM update_plan(v_name, limits_from_words(p -> 'limits'));
    WHEN 'remove-plan' THEN
        PERFORM delete_plan(v_name);
    WHEN 'add-user' THEN
        v_id := create_user(tenant_id(p ->> 'tenant'), v_email, p ->> 'password_hash');
    WHEN 'set-user' THEN
        PERFORM set_user_status(v_email, p ->> 'status') WHERE p ? 'status';
        PERFORM set_operator(v_email, (p -> 'operator')::boolean) WHERE p ? 'operator';
        PERFORM unlink_identity(v_email, p ->> 'unlink') WHERE p ? 'unlink';
    WHEN 'set-password' THEN
        PERFORM set_password(v_email, p ->> 'password_hash');
    WHEN 'sign-out' THEN
        PERFORM end_sessions(v_email);
    WHEN 'remove-user' THEN
        PERFORM delete_user(v_email);
    WHEN 'grant' THEN
        PERFORM grant_cluster_role(cluster_id(p ->> 'cluster'), v_email, p ->> 'role');
    WHEN 'revoke' THEN
        PERFORM revoke_cluster_role(cluster_id(p ->> 'cluster'), v_email);
    WHEN 'add-key' THEN
        v_made := make_api_key(cluster_id(p ->> 'cluster'), v_name,
                               string_to_array(array_to_string(texts_of(p -> 'scopes'), ','), ','));
    WHEN 'revoke-key' THEN
        PERFORM revoke_api_key(uuid_or_null(p ->> 'id'));
    END CASE;
    RETURN v_made || jsonb_strip_nulls(jsonb_build_object('id', v_id, 'changes', ARRAY(
        SELECT summary FROM audit WHERE id > v_last_record AND xmin = pg_current_xact_id()::xid ORDER BY id)));
END $$;

-- No answer holds a secret or a hash.
CREATE OR REPLACE FUNCTION laneway_gateway.inspect(p_command text, p jsonb)
RETURNS json LANGUAGE plpgsql STABLE SET search_path = laneway_gateway AS $$
DECLARE
    v_tenant CONSTANT uuid := CASE WHEN p ? 'tenant' THEN tenant_id(p ->> 'tenant') END;
    v_cluster CONSTANT uuid := CASE WHEN p ? 'cluster' THEN cluster_id(p ->> 'cluster') END;
BEGIN
    CASE p_command
    WHEN 'list-cells' THEN RETURN array_to_json(ARRAY(
        SELECT json_build_object('id', id, 'name', slug, 'region', region, 'class', class, 'urls', urls,
                                 'clusters', (SELECT count(*) FROM clusters WHERE cell_id = e.id))
        FROM cells e ORDER BY slug));
    WHEN 'list-tenants' THEN RETURN array_to_json(ARRAY(
        SELECT json_build_object('id', id, 'name', slug, 'title', name, 'status', status,
                                 'clusters', (SELECT count(*) FROM clusters WHERE tenant_id = t.id),
                                 'users', (SELECT count(*) FROM users WHERE tenant_id = t.id))
        FROM tenants t ORDER BY slug));
    WHEN 'list-clusters' THEN RETURN array_to_json(ARRAY(
        SELECT json_build_object('id', c.id, 'name', c.slug, 'tenant', r.tenant_slug, 'cell', r.cell_slug,
                                 'plan', c.plan_code, 'status', r.status,
                                 'overrides', limits_in_words(c.limit_overrides))
        FROM clusters c, resolve_cluster(c.slug) r WHERE c.tenant_id = coalesce(v_tenant, c.tenant_id)
        ORDER BY c.slug));
    WHEN 'describe-cluster' THEN
        RETURN (SELECT json_object_agg(key, value) FROM console_overview(v_cluster, NULL, NULL) overview, json_each(overview)
                WHERE key NOT IN ('role', 'enforced'));
    WHEN 'list-plans' THEN RETURN array_to_json(ARRAY(
        SELECT json_build_object('name', code, 'limits', limits,
                                 'clusters', (SELECT count(*) FROM clusters WHERE plan_code = code))
        FROM plans ORDER BY code));
    WHEN 'list-users' THEN RETURN array_to_json(ARRAY(
        SELECT json_build_object(
            'id', u.id, 'email', u.email, 'tenant', t.slug, 'operator', u.is_operator,
            'status', CASE WHEN u.is_disabled THEN 'disabled' ELSE 'active' END,
            'methods', ARRAY(SELECT 'password' WHERE u.password_hash IS NOT NULL
                             UNION ALL SELECT provider FROM identities WHERE user_id = u.id),
            'roles', (SELECT coalesce(json_object_agg(c.slug, r.role ORDER BY c.slug), '{}')
                      FROM roles r JOIN clusters c ON c.id = r.cluster_id WHERE r.user_id = u.id),
            'signed_in_at', iso_time(u.signed_in_at))
        FROM users u JOIN tenants t ON t.id = u.tenant_id WHERE t.id = coalesce(v_tenant, t.id) ORDER BY u.email));
    WHEN 'list-members' THEN RETURN list_members(v_cluster);
    WHEN 'list-keys' THEN RETURN list_keys(v_cluster);
    WHEN 'audit' THEN RETURN list_audit(v_cluster, nullif((p ->> 'limit')::bigint, 0));
    END CASE;
END $$;
