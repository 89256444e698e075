-- What the gateway's functions share: refusals, checks of input, look-ups by name and the audit log.

-- `p_status` is 400, 404 or 409.
CREATE OR REPLACE FUNCTION laneway_gateway.refuse(p_status int, p_message text)
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    RAISE USING ERRCODE = 'LW' || p_status, MESSAGE = p_message;
END $$;

-- Refuses unless `p_holds` is true. Null does not hold.
CREATE OR REPLACE FUNCTION laneway_gateway.require(p_holds boolean, p_status int, p_message text)
RETURNS void LANGUAGE sql AS $$
    SELECT laneway_gateway.refuse(p_status, p_message) WHERE p_holds IS NOT TRUE
$$;

CREATE OR REPLACE FUNCTION laneway_gateway.require_one_of(p_what text, p_value text, p_allowed text[])
RETURNS void LANGUAGE sql AS $$
    SELECT laneway_gateway.require(p_value = ANY (p_allowed), 400,
                                   format('%s must be one of %s', p_what, array_to_string(p_allowed, ', ')))
$$;

CREATE OR REPLACE FUNCTION laneway_gateway.uuid_or_null(p_text text)
RETURNS uuid LANGUAGE sql IMMUTABLE AS $$
    SELECT (CASE WHEN p_text ~* '^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$' THEN p_text END)::uuid
$$;

-- A slug is a DNS label, and never looks like an id.
CREATE OR REPLACE FUNCTION laneway_gateway.require_slug(p_what text, p_slug text)
RETURNS void LANGUAGE sql AS $$
    SELECT laneway_gateway.require(
        p_slug COLLATE "C" ~ '^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$'
            AND laneway_gateway.uuid_or_null(p_slug) IS NULL, 400,
        format('the name of a %s is 1 to 63 lower-case letters, digits and inner hyphens, and no UUID', p_what))
$$;

CREATE OR REPLACE FUNCTION laneway_gateway.require_label(p_what text, p_text text)
RETURNS void LANGUAGE sql AS $$
    SELECT laneway_gateway.require(
        length(p_text) BETWEEN 1 AND 100 AND btrim(p_text) <> '' AND p_text !~ '[\x01-\x1f\x7f]', 400,
        format('%s must be 1 to 100 characters, none of them a control character', p_what))
$$;

-- Only ASCII is folded: a locale would map other letters onto it, and two addresses onto one user.
CREATE OR REPLACE FUNCTION laneway_gateway.normal_email(p_email text)
RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT lower(btrim(p_email) COLLATE "C")
$$;

CREATE OR REPLACE FUNCTION laneway_gateway.iso_time(p_time timestamptz)
RETURNS text LANGUAGE sql STABLE AS $$
    SELECT to_char(p_time AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS"Z"')
$$;

-- 32 unpredictable bytes as 43 characters of base64url. Three UUIDs hold 366 bits of the server's
-- strong random source.
CREATE OR REPLACE FUNCTION laneway_gateway.random_token()
RETURNS text LANGUAGE sql AS $$
    SELECT translate(encode(sha256(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())
                                   || uuid_send(gen_random_uuid())), 'base64'), '+/=', '-_')
$$;

CREATE OR REPLACE FUNCTION laneway_gateway.hash_of(p_secret text)
RETURNS text LANGUAGE sql STABLE AS $$
    SELECT encode(sha256(convert_to(p_secret, 'UTF8')), 'hex')
$$;

CREATE OR REPLACE FUNCTION laneway_gateway.found_id(p_id uuid, p_what text, p_name text)
RETURNS uuid LANGUAGE plpgsql AS $$
BEGIN
    PERFORM laneway_gateway.require(p_id IS NOT NULL, 404, format('there is no %s %s', p_what, p_name));
    RETURN p_id;
END $$;

-- These three take a slug or an id.
CREATE OR REPLACE FUNCTION laneway_gateway.cell_id(p_name text) RETURNS uuid LANGUAGE sql STABLE AS $$
    SELECT laneway_gateway.found_id((SELECT id FROM laneway_gateway.cells
        WHERE slug = p_name OR id = laneway_gateway.uuid_or_null(p_name)), 'cell', p_name)
$$;

CREATE OR REPLACE FUNCTION laneway_gateway.tenant_id(p_name text) RETURNS uuid LANGUAGE sql STABLE AS $$
    SELECT laneway_gateway.found_id((SELECT id FROM laneway_gateway.tenants
        WHERE slug = p_name OR id = laneway_gateway.uuid_or_null(p_name)), 'tenant', p_name)
$$;

CREATE OR REPLACE FUNCTION laneway_gateway.cluster_id(p_name text) RETURNS uuid LANGUAGE sql STABLE AS $$
    SELECT laneway_gateway.found_id((SELECT id FROM laneway_gateway.clusters
        WHERE slug = p_name OR id = laneway_gateway.uuid_or_null(p_name)), 'cluster', p_name)
$$;

CREATE OR REPLACE FUNCTION laneway_gateway.user_id(p_email text) RETURNS uuid LANGUAGE sql STABLE AS $$
    SELECT laneway_gateway.found_id((SELECT id FROM laneway_gateway.users
        WHERE email = laneway_gateway.normal_email(p_email)), 'user', p_email)
$$;

-- Names who makes the changes of this transaction. Without it, the database's user does.
CREATE OR REPLACE FUNCTION laneway_gateway.act_as(p_actor text) RETURNS void LANGUAGE sql AS $$
    SELECT set_config('laneway_gateway.actor', p_actor, true)
$$;

CREATE OR REPLACE FUNCTION laneway_gateway.actor() RETURNS text LANGUAGE sql STABLE AS $$
    SELECT coalesce(nullif(current_setting('laneway_gateway.actor', true), ''), 'sql:' || session_user)
$$;

CREATE OR REPLACE FUNCTION laneway_gateway.record_audit(
    p_action text, p_summary text, p_tenant uuid DEFAULT NULL, p_cluster uuid DEFAULT NULL
) RETURNS void LANGUAGE sql AS $$
    INSERT INTO laneway_gateway.audit (actor, action, summary, tenant_id, cluster_id)
    VALUES (laneway_gateway.actor(), p_action, p_summary,
            coalesce(p_tenant, (SELECT tenant_id FROM laneway_gateway.clusters WHERE id = p_cluster)), p_cluster)
$$;

-- Every change of the directory begins here. It makes gateways drop what they have cached, and its
-- lock puts changes in a line, so that what one has checked still holds when it commits.
CREATE OR REPLACE FUNCTION laneway_gateway.begin_change() RETURNS void LANGUAGE sql AS $$
    UPDATE laneway_gateway.directory SET changed_at = now();
    SELECT pg_notify('laneway_gateway', '')
$$;
