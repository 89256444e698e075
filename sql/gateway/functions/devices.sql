-- Signing a program in through a browser: it shows a short code, which its user enters while signed in.

CREATE OR REPLACE FUNCTION laneway_gateway.begin_device(
    p_address text, p_seconds int, OUT retry_after int, OUT device_code text, OUT user_code text
) LANGUAGE plpgsql AS $$
BEGIN
    retry_after := laneway_gateway.count_try('device ' || laneway_gateway.network_of(p_address), 10, '1 min');
    IF retry_after > 0 THEN
        RETURN;
    END IF;
    DELETE FROM laneway_gateway.devices WHERE expires_at <= now();
    device_code := laneway_gateway.random_token();
    LOOP
        -- Without vowels it spells no word, and has no letter that looks like a digit.
        user_code := left(regexp_replace(upper(laneway_gateway.random_token() COLLATE "C"),
                                         '[^BCDFGHJKLMNPQRSTVWXZ]', '', 'g'), 8);
        INSERT INTO laneway_gateway.devices (code_hash, user_code, address, expires_at)
        SELECT laneway_gateway.hash_of(device_code), begin_device.user_code, p_address,
               now() + make_interval(secs => p_seconds)
        WHERE length(begin_device.user_code) = 8 ON CONFLICT DO NOTHING;
        EXIT WHEN FOUND;
    END LOOP;
    user_code := overlay(user_code PLACING '-' FROM 5 FOR 0);
END $$;

CREATE OR REPLACE FUNCTION laneway_gateway.approve_device(
    p_user_code text, p_session uuid, OUT retry_after int, OUT is_approved boolean
) LANGUAGE plpgsql AS $$
BEGIN
    SELECT laneway_gateway.count_try('approval ' || user_id, 10, '1 min') INTO retry_after
    FROM laneway_gateway.resolve_session(p_session);
    UPDATE laneway_gateway.devices SET approved_in = p_session
    WHERE retry_after = 0 AND approved_in IS NULL AND expires_at > now()
      AND user_code = translate(upper(p_user_code COLLATE "C"), '- ', '');
    is_approved := FOUND;
END $$;

-- Opens the program's own session, once. No row means that it is still waiting.
CREATE OR REPLACE FUNCTION laneway_gateway.claim_device(p_device_code text, p_seconds int)
RETURNS SETOF laneway_gateway.sessions LANGUAGE plpgsql AS $$
DECLARE
    d laneway_gateway.devices;
    v_user uuid;
BEGIN
    SELECT * INTO d FROM laneway_gateway.devices
    WHERE code_hash = laneway_gateway.hash_of(p_device_code) AND expires_at > now();
    IF FOUND AND d.approved_in IS NULL THEN
        RETURN;
    END IF;
    -- As in any sign-in, the user is locked first, and the approval is looked at afterwards.
    PERFORM FROM laneway_gateway.users
    WHERE id = (SELECT user_id FROM laneway_gateway.sessions WHERE id = d.approved_in) FOR NO KEY UPDATE;
    DELETE FROM laneway_gateway.devices USING laneway_gateway.resolve_session(d.approved_in) s
    WHERE code_hash = d.code_hash RETURNING s.user_id INTO v_user;
    PERFORM laneway_gateway.require(FOUND, 404, 'this sign-in has expired; begin another');
    RETURN QUERY SELECT * FROM laneway_gateway.open_session(v_user, d.address, p_seconds, 'with a code');
END $$;
