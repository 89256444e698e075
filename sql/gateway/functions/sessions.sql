-- Signing in and out, and the throttles on it.

-- Counts a try, and gives 0, or else the seconds until the next is allowed.
CREATE OR REPLACE FUNCTION laneway_gateway.count_try(p_subject text, p_most int, p_period interval)
RETURNS int LANGUAGE sql AS $$
    DELETE FROM laneway_gateway.tries WHERE subject IN (
        SELECT subject FROM laneway_gateway.tries WHERE resets_at <= now() LIMIT 100 FOR UPDATE SKIP LOCKED);
    INSERT INTO laneway_gateway.tries AS t VALUES (p_subject, 1, now() + p_period)
    ON CONFLICT (subject) DO UPDATE
    SET count = CASE WHEN t.resets_at <= now() THEN 1 ELSE least(t.count, p_most) + 1 END,
        resets_at = CASE WHEN t.resets_at <= now() THEN excluded.resets_at ELSE t.resets_at END
    RETURNING CASE WHEN count <= p_most THEN 0 ELSE ceil(extract(epoch FROM resets_at - now()))::int END
$$;

-- Whoever has one IPv6 address has its whole /64.
CREATE OR REPLACE FUNCTION laneway_gateway.network_of(p_address text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN p_address LIKE '%:%' THEN network(set_masklen(p_address::inet, 64))::text ELSE p_address END
$$;

-- Counts a try at a password and gives the hash to check it against, which is null for a user who
-- cannot sign in so. An unknown account is throttled like any other. An address from which the
-- account has a session is spared the account's throttle, or anyone could lock its owner out.
CREATE OR REPLACE FUNCTION laneway_gateway.begin_password_try(
    p_email text, p_address text, OUT retry_after int, OUT password_hash text
) LANGUAGE plpgsql AS $$
DECLARE
    v_email CONSTANT text := laneway_gateway.normal_email(left(p_email, 300));
    u laneway_gateway.users;
BEGIN
    retry_after := laneway_gateway.count_try('address ' || laneway_gateway.network_of(p_address), 10, '1 min');
    IF retry_after > 0 THEN
        RETURN;
    END IF;
    SELECT * INTO u FROM laneway_gateway.users WHERE email = v_email AND NOT is_disabled;
    retry_after := laneway_gateway.count_try('account ' || v_email, 20, '10 min');
    IF EXISTS (SELECT FROM laneway_gateway.sessions WHERE user_id = u.id AND address = p_address) THEN
        retry_after := 0;
    END IF;
    password_hash := u.password_hash;
END $$;

-- Takes back the try of a right password. Gives its user, unless the password has changed meanwhile.
CREATE OR REPLACE FUNCTION laneway_gateway.end_password_try(p_email text, p_address text, p_password_hash text)
RETURNS uuid LANGUAGE sql AS $$
    UPDATE laneway_gateway.tries SET count = greatest(count - 1, 0)
    WHERE subject IN ('address ' || laneway_gateway.network_of(p_address),
                      'account ' || laneway_gateway.normal_email(p_email));
    SELECT id FROM laneway_gateway.users
    WHERE email = laneway_gateway.normal_email(p_email) AND password_hash = p_password_hash FOR NO KEY UPDATE
$$;

-- Gives no row for a user who is unknown or disabled.
CREATE OR REPLACE FUNCTION laneway_gateway.open_session(p_user uuid, p_address text, p_seconds int, p_how text)
RETURNS SETOF laneway_gateway.sessions LANGUAGE plpgsql AS $$
DECLARE
    u laneway_gateway.users;
BEGIN
    UPDATE laneway_gateway.users SET signed_in_at = now() WHERE id = p_user AND NOT is_disabled RETURNING * INTO u;
    IF NOT FOUND THEN
        RETURN;
    END IF;
    DELETE FROM laneway_gateway.sessions WHERE id IN (
        SELECT id FROM laneway_gateway.sessions WHERE expires_at < now() - interval '30 days'
        LIMIT 100 FOR UPDATE SKIP LOCKED);
    PERFORM laneway_gateway.act_as(u.email);
    PERFORM laneway_gateway.record_audit('session.open', format('Sign in from %s %s', p_address, p_how), u.tenant_id);
    RETURN QUERY INSERT INTO laneway_gateway.sessions (user_id, address, expires_at)
                 VALUES (u.id, p_address, now() + make_interval(secs => p_seconds)) RETURNING *;
END $$;

-- The row stays, so that its address is still known.
CREATE OR REPLACE FUNCTION laneway_gateway.end_session(p_id uuid) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    u laneway_gateway.users;
BEGIN
    UPDATE laneway_gateway.sessions s SET expires_at = now() FROM laneway_gateway.users owner
    WHERE s.id = p_id AND s.expires_at > now() AND owner.id = s.user_id RETURNING owner.* INTO u;
    IF FOUND THEN
        PERFORM laneway_gateway.act_as(u.email);
        PERFORM laneway_gateway.record_audit('session.end', 'Sign out', u.tenant_id);
        NOTIFY laneway_gateway;
    END IF;
END $$;

-- False if the password is no longer the one that was checked.
CREATE OR REPLACE FUNCTION laneway_gateway.change_own_password(
    p_email text, p_address text, p_checked_hash text, p_new_hash text, p_session uuid
) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    PERFORM laneway_gateway.begin_change();
    IF laneway_gateway.end_password_try(p_email, p_address, p_checked_hash) IS NULL THEN
        RETURN false;
    END IF;
    PERFORM laneway_gateway.act_as(p_email);
    PERFORM laneway_gateway.set_password(p_email, p_new_hash, p_session);
    RETURN true;
END $$;

-- The user whom a provider's account stands for, or null. `p_emails` are those that the provider has
-- verified, the main one first. An address that has passed to another account of the provider does
-- not take the user with it. With `p_new_users_tenant`, a stranger becomes a user there, with no role.
CREATE OR REPLACE FUNCTION laneway_gateway.user_of_identity(
    p_provider text, p_subject text, p_emails text[], p_new_users_tenant text
) RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    v_id uuid := (SELECT user_id FROM laneway_gateway.identities WHERE provider = p_provider AND subject = p_subject);
BEGIN
    IF v_id IS NOT NULL OR cardinality(p_emails) = 0 THEN
        RETURN v_id;
    END IF;
    PERFORM laneway_gateway.act_as(p_provider || ':' || p_subject);
    SELECT u.id INTO v_id FROM unnest(p_emails) WITH ORDINALITY AS given (email, place)
    JOIN laneway_gateway.users u ON u.email = laneway_gateway.normal_email(given.email) ORDER BY place LIMIT 1;
    IF v_id IS NULL AND p_new_users_tenant IS NOT NULL THEN
        PERFORM laneway_gateway.begin_change();
        v_id := laneway_gateway.create_user(
            coalesce((SELECT id FROM laneway_gateway.tenants WHERE slug = p_new_users_tenant),
                     laneway_gateway.create_tenant(p_new_users_tenant)), p_emails[1]);
    END IF;
    INSERT INTO laneway_gateway.identities (provider, subject, user_id)
    SELECT p_provider, p_subject, id FROM laneway_gateway.users WHERE id = v_id AND NOT is_disabled
    ON CONFLICT DO NOTHING;
    IF FOUND THEN
        PERFORM laneway_gateway.record_audit('user.link', format('Link %s to a %s account', email, p_provider), tenant_id)
        FROM laneway_gateway.users WHERE id = v_id;
    END IF;
    RETURN (SELECT user_id FROM laneway_gateway.identities WHERE provider = p_provider AND subject = p_subject);
END $$;

-- The key that all gateways sign with: the first that any of them offered.
CREATE OR REPLACE FUNCTION laneway_gateway.keep_signing_key(p_private_pem text) RETURNS text LANGUAGE sql AS $$
    INSERT INTO laneway_gateway.signing_key (private_pem) VALUES (p_private_pem) ON CONFLICT DO NOTHING;
    SELECT private_pem FROM laneway_gateway.signing_key
$$;
