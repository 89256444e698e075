-- Administration of API keys. Only a key's hash is kept.

CREATE OR REPLACE FUNCTION laneway_gateway.issue_api_key(p_cluster uuid, p_name text, p_key_hash text, p_scopes text[])
RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    c_scopes CONSTANT text[] := '{produce,consume,admin,read}';
    c_most_keys CONSTANT int := 1000;
    c CONSTANT laneway_gateway.clusters := laneway_gateway.changing_cluster(p_cluster);
    v_scopes CONSTANT text[] := ARRAY(SELECT s FROM unnest(c_scopes) s WHERE s = ANY (p_scopes));
    v_id uuid;
BEGIN
    PERFORM laneway_gateway.require_label('name', p_name);
    PERFORM laneway_gateway.require(strpos(p_name, '@') = 0, 400,
                                    'name must not hold @, or the audit log would show the key as a user');
    PERFORM laneway_gateway.require(cardinality(p_scopes) > 0 AND p_scopes <@ c_scopes, 400,
                                    'scopes must be one or more of ' || array_to_string(c_scopes, ', '));
    PERFORM laneway_gateway.require(p_key_hash ~ '^[0-9a-f]{64}$', 400, 'the hash of a key is SHA-256 in hex');
    PERFORM laneway_gateway.require(count(*) < c_most_keys, 400,
                                    format('a cluster has at most %s keys; revoke one first', c_most_keys))
    FROM laneway_gateway.api_keys WHERE cluster_id = c.id AND revoked_at IS NULL;
    INSERT INTO laneway_gateway.api_keys (cluster_id, name, key_hash, scopes, created_by)
    VALUES (c.id, btrim(p_name), p_key_hash, v_scopes, laneway_gateway.actor())
    ON CONFLICT DO NOTHING RETURNING id INTO v_id;
    PERFORM laneway_gateway.require(FOUND, 409, 'that key has been issued already');
    PERFORM laneway_gateway.record_audit('key.issue', format(
        'Issue the key %s for %s, with the scopes %s', btrim(p_name), c.slug, array_to_string(v_scopes, ', ')), NULL, c.id);
    RETURN v_id;
END $$;

-- Issues a new key and gives {id, key}.
CREATE OR REPLACE FUNCTION laneway_gateway.make_api_key(p_cluster uuid, p_name text, p_scopes text[])
RETURNS json LANGUAGE plpgsql AS $$
DECLARE
    v_key CONSTANT text := 'qk_live_' || laneway_gateway.random_token();
BEGIN
    RETURN json_build_object(
        'id', laneway_gateway.issue_api_key(p_cluster, p_name, laneway_gateway.hash_of(v_key), p_scopes), 'key', v_key);
END $$;

-- With `p_cluster`, another cluster's key is unknown.
CREATE OR REPLACE FUNCTION laneway_gateway.revoke_api_key(p_id uuid, p_cluster uuid DEFAULT NULL)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    k laneway_gateway.api_keys;
BEGIN
    PERFORM laneway_gateway.begin_change();
    UPDATE laneway_gateway.api_keys SET revoked_at = now()
    WHERE id = p_id AND revoked_at IS NULL AND cluster_id = coalesce(p_cluster, cluster_id) RETURNING * INTO k;
    PERFORM laneway_gateway.require(FOUND, 404, 'there is no such key, or it is revoked already');
    PERFORM laneway_gateway.record_audit('key.revoke', format('Revoke the key %s of %s', k.name, slug), NULL, id)
    FROM laneway_gateway.clusters WHERE id = k.cluster_id;
END $$;
