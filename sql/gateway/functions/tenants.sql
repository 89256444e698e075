-- Administration of tenants and their clusters.

CREATE OR REPLACE FUNCTION laneway_gateway.create_tenant(p_slug text, p_name text DEFAULT NULL)
RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    v_id uuid;
BEGIN
    PERFORM laneway_gateway.begin_change();
    PERFORM laneway_gateway.require_slug('tenant', p_slug);
    PERFORM laneway_gateway.require_label('the name', coalesce(p_name, p_slug));
    INSERT INTO laneway_gateway.tenants (slug, name) VALUES (p_slug, coalesce(p_name, p_slug))
    ON CONFLICT DO NOTHING RETURNING id INTO v_id;
    PERFORM laneway_gateway.require(FOUND, 409, format('there is a tenant %s already', p_slug));
    PERFORM laneway_gateway.record_audit('tenant.create', format('Add the tenant %s', p_slug), v_id);
    RETURN v_id;
END $$;

CREATE OR REPLACE FUNCTION laneway_gateway.changing_tenant(p_tenant uuid)
RETURNS laneway_gateway.tenants LANGUAGE plpgsql AS $$
DECLARE
    t laneway_gateway.tenants;
BEGIN
    PERFORM laneway_gateway.begin_change();
    SELECT * INTO t FROM laneway_gateway.tenants WHERE id = p_tenant;
    PERFORM laneway_gateway.found_id(t.id, 'tenant', p_tenant::text);
    RETURN t;
END $$;

CREATE OR REPLACE FUNCTION laneway_gateway.changing_cluster(p_cluster uuid)
RETURNS laneway_gateway.clusters LANGUAGE plpgsql AS $$
DECLARE
    c laneway_gateway.clusters;
BEGIN
    PERFORM laneway_gateway.begin_change();
    SELECT * INTO c FROM laneway_gateway.clusters WHERE id = p_cluster;
    PERFORM laneway_gateway.found_id(c.id, 'cluster', p_cluster::text);
    RETURN c;
END $$;

CREATE OR REPLACE FUNCTION laneway_gateway.rename_tenant(p_tenant uuid, p_name text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    t CONSTANT laneway_gateway.tenants := laneway_gateway.changing_tenant(p_tenant);
BEGIN
    PERFORM laneway_gateway.require_label('the name', p_name);
    UPDATE laneway_gateway.tenants SET name = p_name WHERE id = t.id;
    PERFORM laneway_gateway.record_audit('tenant.rename', format('Call the tenant %s %s', t.slug, p_name), t.id);
END $$;

CREATE OR REPLACE FUNCTION laneway_gateway.set_tenant_status(p_tenant uuid, p_status text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    t CONSTANT laneway_gateway.tenants := laneway_gateway.changing_tenant(p_tenant);
BEGIN
    PERFORM laneway_gateway.require_one_of('the status', p_status, '{active,grace,suspended,deleting}');
    UPDATE laneway_gateway.tenants SET status = p_status WHERE id = t.id;
    PERFORM laneway_gateway.record_audit(
        'tenant.status', format('Change the tenant %s from %s to %s', t.slug, t.status, p_status), t.id);
END $$;

CREATE OR REPLACE FUNCTION laneway_gateway.create_cluster(p_tenant uuid, p_slug text, p_plan_code text, p_cell uuid)
RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    t CONSTANT laneway_gateway.tenants := laneway_gateway.changing_tenant(p_tenant);
    e laneway_gateway.cells;
    v_id uuid;
BEGIN
    PERFORM laneway_gateway.require_slug('cluster', p_slug);
    PERFORM laneway_gateway.plan_limits(p_plan_code);
    SELECT * INTO e FROM laneway_gateway.cells WHERE id = p_cell;
    PERFORM laneway_gateway.found_id(e.id, 'cell', p_cell::text);
    PERFORM laneway_gateway.require(
        e.class = 'shared' OR NOT EXISTS (SELECT FROM laneway_gateway.clusters WHERE cell_id = e.id AND tenant_id <> t.id),
        409, format('the cell %s is dedicated to another tenant', e.slug));
    INSERT INTO laneway_gateway.clusters (slug, tenant_id, cell_id, plan_code) VALUES (p_slug, t.id, e.id, p_plan_code)
    ON CONFLICT DO NOTHING RETURNING id INTO v_id;
    PERFORM laneway_gateway.require(FOUND, 409, format('there is a cluster %s already', p_slug));
    PERFORM laneway_gateway.record_audit('cluster.create', format(
        'Add the cluster %s of %s, on the cell %s with the plan %s', p_slug, t.slug, e.slug, p_plan_code), t.id, v_id);
    RETURN v_id;
END $$;

CREATE OR REPLACE FUNCTION laneway_gateway.set_cluster_status(p_cluster uuid, p_status text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    c CONSTANT laneway_gateway.clusters := laneway_gateway.changing_cluster(p_cluster);
BEGIN
    PERFORM laneway_gateway.require_one_of('the status', p_status, '{active,push_blocked,suspended,deleting}');
    UPDATE laneway_gateway.clusters SET status = p_status WHERE id = c.id;
    PERFORM laneway_gateway.record_audit(
        'cluster.status', format('Change the cluster %s from %s to %s', c.slug, c.status, p_status), NULL, c.id);
END $$;

-- Makes a tenant, a cluster, its admin and a key with every scope, each unless it is there. The key
-- is made only with the cluster, so a repeat gives the same ids and a null key.
CREATE OR REPLACE FUNCTION laneway_gateway.bootstrap_tenant(
    p_tenant_slug text, p_tenant_name text, p_cluster_slug text, p_plan_code text, p_cell uuid,
    p_admin_email text, p_password_hash text DEFAULT NULL, p_key_name text DEFAULT 'default'
) RETURNS json LANGUAGE plpgsql AS $$
DECLARE
    v_tenant uuid;
    v_cluster uuid;
    v_user uuid;
    v_key text;
BEGIN
    PERFORM laneway_gateway.begin_change();
    v_tenant := coalesce((SELECT id FROM laneway_gateway.tenants WHERE slug = p_tenant_slug),
                         laneway_gateway.create_tenant(p_tenant_slug, p_tenant_name));
    v_user := coalesce((SELECT id FROM laneway_gateway.users
                        WHERE email = laneway_gateway.normal_email(p_admin_email) AND tenant_id = v_tenant),
                       laneway_gateway.create_user(v_tenant, p_admin_email, p_password_hash));
    SELECT id INTO v_cluster FROM laneway_gateway.clusters WHERE slug = p_cluster_slug AND tenant_id = v_tenant;
    IF NOT FOUND THEN
        v_cluster := laneway_gateway.create_cluster(v_tenant, p_cluster_slug, p_plan_code, p_cell);
        v_key := laneway_gateway.make_api_key(v_cluster, p_key_name, '{produce,consume,admin,read}') ->> 'key';
    END IF;
    PERFORM laneway_gateway.grant_cluster_role(v_cluster, p_admin_email, 'admin');
    RETURN json_build_object('tenant_id', v_tenant, 'cluster_id', v_cluster, 'user_id', v_user, 'api_key', v_key);
END $$;
