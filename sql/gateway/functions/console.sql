-- What /auth/me and the console's API show. The gateway has checked the caller's role.

-- `p_cluster` and `p_role` are null unless the request named a cluster on which the user has a role.
CREATE OR REPLACE FUNCTION laneway_gateway.describe_user(
    p_user uuid, p_allows_operators boolean, p_cluster uuid, p_role text
) RETURNS SETOF json LANGUAGE sql STABLE AS $$
    SELECT json_build_object(
        'user_id', u.id, 'email', u.email, 'tenant_slug', t.slug, 'has_password', u.password_hash IS NOT NULL,
        'is_operator', u.is_operator, 'operator_enabled', p_allows_operators, 'operator_live', is_live,
        'acting_cluster', (SELECT json_build_object('id', acting.id, 'slug', acting.slug) WHERE acting.id IS NOT NULL),
        'cluster', acting.slug, 'role', p_role, 'act_cluster_header', 'x-queen-act-cluster',
        'clusters', ARRAY(
            SELECT json_build_object('id', c.id, 'slug', c.slug, 'role', held.role, 'tenant_slug', c.tenant_slug,
                                     'tenant_id', c.tenant_id, 'status', c.status, 'cell_slug', c.cell_slug)
            FROM (SELECT cluster_id, role FROM laneway_gateway.roles WHERE user_id = u.id AND NOT is_live
                  UNION ALL SELECT id, 'admin' FROM laneway_gateway.clusters WHERE is_live) held,
                 laneway_gateway.resolve_cluster(held.cluster_id::text) c
            ORDER BY c.slug COLLATE "C"))
    FROM laneway_gateway.users u
    JOIN laneway_gateway.tenants t ON t.id = u.tenant_id
    LEFT JOIN laneway_gateway.clusters acting ON acting.id = p_cluster,
    LATERAL (SELECT u.is_operator AND p_allows_operators AS is_live) operator
    WHERE u.id = p_user
$$;

CREATE OR REPLACE FUNCTION laneway_gateway.console_overview(p_cluster uuid, p_role text, p_is_enforced boolean)
RETURNS SETOF json LANGUAGE sql STABLE AS $$
    SELECT json_build_object(
        'slug', c.slug, 'status', c.status, 'role', p_role, 'enforced', p_is_enforced,
        'plan', json_build_object('code', c.plan_code, 'monthly_msgs_quota', c.monthly_msgs_quota),
        'usage', json_build_object('month', s.month, 'msgs', s.month_msgs),
        'push_block', CASE WHEN s.over_storage THEN 'storage' WHEN s.over_monthly THEN 'monthly_quota' END,
        'storage', json_build_object('retained_bytes', s.retained_bytes, 'max_retained_bytes', c.max_retained_bytes,
                                     'over_quota', s.over_storage),
        'limits', (SELECT json_object_agg(name, to_jsonb(c) -> name)
                   FROM unnest(laneway_gateway.limit_names()) name WHERE name <> 'monthly_msgs_quota'),
        'features', (SELECT json_object_agg(name, name = ANY (c.features))
                     FROM unnest(laneway_gateway.feature_names()) name))
    FROM laneway_gateway.resolve_cluster(p_cluster::text) c, laneway_gateway.standing(p_cluster) s
$$;

CREATE OR REPLACE FUNCTION laneway_gateway.console_usage(p_cluster uuid, p_hours int)
RETURNS json LANGUAGE sql STABLE AS $$
    SELECT array_to_json(ARRAY(
        SELECT json_build_object('minute', laneway_gateway.iso_time(minute), 'op', op, 'reqs', reqs, 'msgs', msgs,
                                 'bytes_in', bytes_in, 'bytes_out', bytes_out)
        FROM laneway_gateway.usage_minutes
        WHERE cluster_id = p_cluster AND minute > now() - make_interval(hours => p_hours) ORDER BY minute, op))
$$;

-- Every key in use, and the latest thousand that were revoked.
CREATE OR REPLACE FUNCTION laneway_gateway.list_keys(p_cluster uuid) RETURNS json LANGUAGE sql STABLE AS $$
    SELECT array_to_json(ARRAY(
        SELECT json_build_object('id', id, 'name', name, 'scopes', scopes, 'created_by', created_by,
                                 'created_at', laneway_gateway.iso_time(created_at),
                                 'last_used_at', laneway_gateway.iso_time(last_used_at),
                                 'revoked_at', laneway_gateway.iso_time(revoked_at))
        FROM (SELECT *, row_number() OVER (ORDER BY revoked_at DESC NULLS LAST) AS place
              FROM laneway_gateway.api_keys WHERE cluster_id = p_cluster) k
        WHERE revoked_at IS NULL OR place <= 1000 ORDER BY created_at DESC))
$$;

CREATE OR REPLACE FUNCTION laneway_gateway.list_members(p_cluster uuid) RETURNS json LANGUAGE sql STABLE AS $$
    SELECT array_to_json(ARRAY(
        SELECT json_build_object('user_id', u.id, 'email', u.email, 'role', r.role,
                                 'granted_at', laneway_gateway.iso_time(r.granted_at))
        FROM laneway_gateway.roles r JOIN laneway_gateway.users u ON u.id = r.user_id
        WHERE r.cluster_id = p_cluster ORDER BY u.email))
$$;

CREATE OR REPLACE FUNCTION laneway_gateway.console_set_member(p_cluster uuid, p_email text, p_role text)
RETURNS json LANGUAGE sql AS $$
    SELECT laneway_gateway.grant_cluster_role(p_cluster, p_email, p_role);
    SELECT json_build_object('ok', true, 'email', laneway_gateway.normal_email(p_email), 'role', p_role)
$$;

-- Newest first. A null `p_cluster` gives the records of all, and those that concern no cluster.
CREATE OR REPLACE FUNCTION laneway_gateway.list_audit(p_cluster uuid, p_limit bigint)
RETURNS json LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    RETURN array_to_json(ARRAY(
        SELECT json_build_object('at', laneway_gateway.iso_time(recorded_at), 'actor', actor, 'action', action,
                                 'summary', summary)
        FROM laneway_gateway.audit WHERE p_cluster IS NULL OR cluster_id = p_cluster ORDER BY id DESC LIMIT p_limit));
END $$;
