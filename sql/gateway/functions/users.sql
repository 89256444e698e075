-- Administration of users and their roles.

CREATE OR REPLACE FUNCTION laneway_gateway.require_password_hash(p_hash text) RETURNS void LANGUAGE sql AS $$
    SELECT laneway_gateway.require(p_hash IS NULL OR starts_with(p_hash, '$scrypt$'), 400,
                                   'a password is given as its scrypt hash, which `lanectl admin` makes')
$$;

CREATE OR REPLACE FUNCTION laneway_gateway.create_user(p_tenant uuid, p_email text, p_password_hash text DEFAULT NULL)
RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    t CONSTANT laneway_gateway.tenants := laneway_gateway.changing_tenant(p_tenant);
    v_email CONSTANT text := laneway_gateway.normal_email(p_email);
    v_id uuid;
BEGIN
    PERFORM laneway_gateway.require(
        v_email ~ '^[^@\x01-\x20\x7f]+@[^@\x01-\x20\x7f]+$' AND octet_length(v_email) <= 254, 400,
        format('%s is not an e-mail address', left(p_email, 254)));
    PERFORM laneway_gateway.require_password_hash(p_password_hash);
    INSERT INTO laneway_gateway.users (tenant_id, email, password_hash) VALUES (t.id, v_email, p_password_hash)
    ON CONFLICT DO NOTHING RETURNING id INTO v_id;
    PERFORM laneway_gateway.require(FOUND, 409, format('there is a user %s already', v_email));
    PERFORM laneway_gateway.record_audit('user.create', format('Add the user %s to %s, %s a password', v_email, t.slug,
        CASE WHEN p_password_hash IS NULL THEN 'without' ELSE 'with' END), t.id);
    RETURN v_id;
END $$;

CREATE OR REPLACE FUNCTION laneway_gateway.changing_user(p_email text)
RETURNS laneway_gateway.users LANGUAGE plpgsql AS $$
DECLARE
    u laneway_gateway.users;
BEGIN
    PERFORM laneway_gateway.begin_change();
    -- The lock keeps a sign-in from adding a session that this change should have ended.
    SELECT * INTO u FROM laneway_gateway.users WHERE email = laneway_gateway.normal_email(p_email) FOR NO KEY UPDATE;
    PERFORM laneway_gateway.found_id(u.id, 'user', p_email);
    RETURN u;
END $$;

-- A null removes the password. Every session of the user but `p_kept_session` ends.
CREATE OR REPLACE FUNCTION laneway_gateway.set_password(
    p_email text, p_password_hash text, p_kept_session uuid DEFAULT NULL
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    u CONSTANT laneway_gateway.users := laneway_gateway.changing_user(p_email);
BEGIN
    PERFORM laneway_gateway.require_password_hash(p_password_hash);
    UPDATE laneway_gateway.users SET password_hash = p_password_hash WHERE id = u.id;
    DELETE FROM laneway_gateway.sessions WHERE user_id = u.id AND id IS DISTINCT FROM p_kept_session;
    DELETE FROM laneway_gateway.tries WHERE subject = 'account ' || u.email;
    PERFORM laneway_gateway.record_audit('user.password', format('%s the password of %s',
        CASE WHEN p_password_hash IS NULL THEN 'Remove' ELSE 'Change' END, u.email), u.tenant_id);
END $$;

CREATE OR REPLACE FUNCTION laneway_gateway.set_operator(p_email text, p_is_operator boolean)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    u CONSTANT laneway_gateway.users := laneway_gateway.changing_user(p_email);
BEGIN
    UPDATE laneway_gateway.users SET is_operator = p_is_operator WHERE id = u.id;
    PERFORM laneway_gateway.record_audit('user.operator', format('Make %s %s', u.email,
        CASE WHEN p_is_operator THEN 'an operator' ELSE 'an ordinary user' END), u.tenant_id);
END $$;

-- A disabled user keeps their roles, loses their sessions and cannot sign in.
CREATE OR REPLACE FUNCTION laneway_gateway.set_user_status(p_email text, p_status text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    u CONSTANT laneway_gateway.users := laneway_gateway.changing_user(p_email);
BEGIN
    PERFORM laneway_gateway.require_one_of('the status', p_status, '{active,disabled}');
    UPDATE laneway_gateway.users SET is_disabled = p_status = 'disabled' WHERE id = u.id;
    DELETE FROM laneway_gateway.sessions WHERE user_id = u.id AND p_status = 'disabled';
    PERFORM laneway_gateway.record_audit('user.status', format('Make the user %s %s', u.email, p_status), u.tenant_id);
END $$;

CREATE OR REPLACE FUNCTION laneway_gateway.end_sessions(p_email text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    u CONSTANT laneway_gateway.users := laneway_gateway.changing_user(p_email);
BEGIN
    DELETE FROM laneway_gateway.sessions WHERE user_id = u.id;
    PERFORM laneway_gateway.record_audit('user.sign_out', format('End every session of %s', u.email), u.tenant_id);
END $$;

-- The next account of that provider that has the user's verified address is linked in its place.
CREATE OR REPLACE FUNCTION laneway_gateway.unlink_identity(p_email text, p_provider text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    u CONSTANT laneway_gateway.users := laneway_gateway.changing_user(p_email);
BEGIN
    DELETE FROM laneway_gateway.identities WHERE user_id = u.id AND provider = p_provider;
    PERFORM laneway_gateway.require(FOUND, 404, format('%s is linked to no %s account', u.email, p_provider));
    PERFORM laneway_gateway.record_audit(
        'user.unlink', format('Unlink %s from their %s account', u.email, p_provider), u.tenant_id);
END $$;

CREATE OR REPLACE FUNCTION laneway_gateway.delete_user(p_email text) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    u CONSTANT laneway_gateway.users := laneway_gateway.changing_user(p_email);
BEGIN
    PERFORM laneway_gateway.require_other_admin(r.cluster_id, u.id, 'cannot remove the last admin of ' || c.slug)
    FROM laneway_gateway.roles r JOIN laneway_gateway.clusters c ON c.id = r.cluster_id WHERE r.user_id = u.id;
    DELETE FROM laneway_gateway.users WHERE id = u.id;
    PERFORM laneway_gateway.record_audit('user.delete', format('Remove the user %s', u.email), u.tenant_id);
END $$;

-- Refuses if the user is the cluster's admin and no other admin can sign in.
CREATE OR REPLACE FUNCTION laneway_gateway.require_other_admin(p_cluster uuid, p_user uuid, p_refusal text)
RETURNS void LANGUAGE sql AS $$
    SELECT laneway_gateway.refuse(400, p_refusal)
    FROM laneway_gateway.roles r JOIN laneway_gateway.users u ON u.id = r.user_id
    WHERE r.cluster_id = p_cluster AND r.role = 'admin'
    HAVING bool_or(u.id = p_user) AND NOT bool_or(u.id <> p_user AND NOT u.is_disabled)
$$;

-- Another tenant's user is refused in the same words as an unknown one.
CREATE OR REPLACE FUNCTION laneway_gateway.user_of_tenant(p_tenant uuid, p_email text)
RETURNS laneway_gateway.users LANGUAGE plpgsql AS $$
DECLARE
    u laneway_gateway.users;
BEGIN
    SELECT * INTO u FROM laneway_gateway.users
    WHERE email = laneway_gateway.normal_email(p_email) AND tenant_id = p_tenant;
    PERFORM laneway_gateway.require(FOUND, 404, 'this tenant has no user with that e-mail address');
    RETURN u;
END $$;

CREATE OR REPLACE FUNCTION laneway_gateway.grant_cluster_role(p_cluster uuid, p_email text, p_role text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    c CONSTANT laneway_gateway.clusters := laneway_gateway.changing_cluster(p_cluster);
    u laneway_gateway.users;
BEGIN
    PERFORM laneway_gateway.require_one_of('role', p_role, '{admin,producer,consumer,viewer}');
    u := laneway_gateway.user_of_tenant(c.tenant_id, p_email);
    IF p_role <> 'admin' THEN
        PERFORM laneway_gateway.require_other_admin(c.id, u.id, 'cannot demote the last admin of this cluster');
    END IF;
    INSERT INTO laneway_gateway.roles AS r (cluster_id, user_id, role) VALUES (c.id, u.id, p_role)
    ON CONFLICT (cluster_id, user_id) DO UPDATE SET role = p_role, granted_at = now() WHERE r.role <> p_role;
    IF FOUND THEN
        PERFORM laneway_gateway.record_audit(
            'role.grant', format('Give %s the role %s on %s', u.email, p_role, c.slug), NULL, c.id);
    END IF;
END $$;

CREATE OR REPLACE FUNCTION laneway_gateway.revoke_cluster_role(p_cluster uuid, p_email text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    c CONSTANT laneway_gateway.clusters := laneway_gateway.changing_cluster(p_cluster);
    u CONSTANT laneway_gateway.users := laneway_gateway.user_of_tenant(c.tenant_id, p_email);
BEGIN
    PERFORM laneway_gateway.require_other_admin(c.id, u.id, 'cannot remove the last admin of this cluster');
    DELETE FROM laneway_gateway.roles WHERE cluster_id = c.id AND user_id = u.id;
    PERFORM laneway_gateway.require(FOUND, 404, format('%s is not a member of this cluster', u.email));
    PERFORM laneway_gateway.record_audit('role.revoke', format('Remove %s from %s', u.email, c.slug), NULL, c.id);
END $$;
