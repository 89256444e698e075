-- What a gateway asks about a request. An unknown name gives no row.

-- By slug or id. `status` takes in the tenant's, and is active, push_blocked or suspended. A null
-- limit is no limit.
CREATE OR REPLACE FUNCTION laneway_gateway.resolve_cluster(p_name text)
RETURNS TABLE (
    id uuid, slug text, status text, tenant_id uuid, tenant_slug text,
    cell_id uuid, cell_slug text, urls text[], secret text, plan_code text, features text[],
    max_req_per_sec bigint, req_burst bigint, max_msgs_per_sec bigint, msgs_burst bigint,
    max_queues bigint, max_partitions_per_queue bigint, max_parked_pops bigint, max_payload_bytes bigint,
    max_batch_items bigint, max_retained_bytes bigint, max_retention_seconds bigint,
    monthly_msgs_quota bigint
) LANGUAGE sql STABLE AS $$
    SELECT c.id, c.slug,
           CASE WHEN ARRAY[c.status, t.status] && '{suspended,deleting}' THEN 'suspended'
                WHEN c.status = 'push_blocked' OR t.status = 'grace' THEN 'push_blocked'
                ELSE 'active' END,
           t.id, t.slug, e.id, e.slug, e.urls, e.secret, p.code, coalesce(l.features, '{}'),
           l.max_req_per_sec, coalesce(l.req_burst, 2 * l.max_req_per_sec),
           l.max_msgs_per_sec, coalesce(l.msgs_burst, 2 * l.max_msgs_per_sec),
           l.max_queues, l.max_partitions_per_queue, l.max_parked_pops, l.max_payload_bytes,
           l.max_batch_items, l.max_retained_bytes, l.max_retention_seconds, l.monthly_msgs_quota
    FROM laneway_gateway.clusters c
    JOIN laneway_gateway.tenants t ON t.id = c.tenant_id
    JOIN laneway_gateway.cells e ON e.id = c.cell_id
    JOIN laneway_gateway.plans p ON p.code = c.plan_code,
    jsonb_to_record(p.limits || c.limit_overrides) AS l (
        features text[], max_req_per_sec bigint, req_burst bigint, max_msgs_per_sec bigint, msgs_burst bigint,
        max_queues bigint, max_partitions_per_queue bigint, max_parked_pops bigint, max_payload_bytes bigint,
        max_batch_items bigint, max_retained_bytes bigint, max_retention_seconds bigint,
        monthly_msgs_quota bigint)
    WHERE c.slug = p_name OR c.id = laneway_gateway.uuid_or_null(p_name)
$$;

-- By the SHA-256 of the whole key, in lower-case hex. A revoked key is unknown.
CREATE OR REPLACE FUNCTION laneway_gateway.resolve_key(p_key_hash text)
RETURNS TABLE (id uuid, name text, cluster_id uuid, scopes text[]) LANGUAGE sql STABLE AS $$
    SELECT id, name, cluster_id, scopes FROM laneway_gateway.api_keys
    WHERE key_hash = p_key_hash AND revoked_at IS NULL
$$;

-- Notes that these keys were used just now. A key that is being changed is passed over.
CREATE OR REPLACE FUNCTION laneway_gateway.touch_keys(p_ids uuid[]) RETURNS void LANGUAGE sql AS $$
    UPDATE laneway_gateway.api_keys SET last_used_at = now()
    WHERE id IN (SELECT id FROM laneway_gateway.api_keys WHERE id = ANY (p_ids) FOR NO KEY UPDATE SKIP LOCKED)
$$;

-- A session that has ended is unknown. `cluster_ids` and `roles` are parallel.
CREATE OR REPLACE FUNCTION laneway_gateway.resolve_session(p_id uuid)
RETURNS TABLE (user_id uuid, email text, is_operator boolean, expires_at timestamptz,
               cluster_ids uuid[], roles text[]) LANGUAGE sql STABLE AS $$
    SELECT u.id, u.email, u.is_operator, s.expires_at, coalesce(r.cluster_ids, '{}'), coalesce(r.roles, '{}')
    FROM laneway_gateway.sessions s
    JOIN laneway_gateway.users u ON u.id = s.user_id,
    LATERAL (SELECT array_agg(cluster_id) AS cluster_ids, array_agg(role) AS roles
             FROM laneway_gateway.roles WHERE user_id = u.id) r
    WHERE s.id = p_id AND s.expires_at > now() AND NOT u.is_disabled
$$;
