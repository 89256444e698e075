-- Administration of cells.

CREATE OR REPLACE FUNCTION laneway_gateway.checked_urls(p_urls text[]) RETURNS text[] LANGUAGE plpgsql AS $$
DECLARE
    v_url text;
    v_urls text[] := '{}';
BEGIN
    PERFORM laneway_gateway.require(cardinality(p_urls) BETWEEN 1 AND 32, 400,
                                    'a cell needs the URLs of 1 to 32 brokers');
    FOREACH v_url IN ARRAY p_urls LOOP
        PERFORM laneway_gateway.require(
            v_url ~ '^https?://([A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?/?$'
                AND coalesce(substring(v_url FROM ':([0-9]{1,5})/?$')::int, 80) BETWEEN 1 AND 65535, 400,
            format('%s is not the URL of a broker, such as http://broker-1:6632', v_url));
        v_urls := array_remove(v_urls, rtrim(v_url, '/')) || rtrim(v_url, '/');
    END LOOP;
    RETURN v_urls;
END $$;

-- It travels in a header.
CREATE OR REPLACE FUNCTION laneway_gateway.require_cell_secret(p_secret text) RETURNS void LANGUAGE sql AS $$
    SELECT laneway_gateway.require(p_secret COLLATE "C" ~ '^[!-~]+$' AND length(p_secret) <= 1024, 400,
                                   'the secret of a cell is up to 1,024 ASCII characters without spaces')
$$;

CREATE OR REPLACE FUNCTION laneway_gateway.create_cell(
    p_slug text, p_urls text[], p_secret text, p_region text DEFAULT NULL, p_class text DEFAULT NULL
) RETURNS uuid LANGUAGE plpgsql AS $$
DECLARE
    v_class CONSTANT text := coalesce(p_class, 'shared');
    e laneway_gateway.cells;
BEGIN
    PERFORM laneway_gateway.begin_change();
    PERFORM laneway_gateway.require_slug('cell', p_slug);
    PERFORM laneway_gateway.require_cell_secret(p_secret);
    PERFORM laneway_gateway.require_one_of('the class', v_class, '{shared,dedicated}');
    INSERT INTO laneway_gateway.cells (slug, urls, secret, region, class)
    VALUES (p_slug, laneway_gateway.checked_urls(p_urls), p_secret, coalesce(p_region, ''), v_class)
    ON CONFLICT DO NOTHING RETURNING * INTO e;
    PERFORM laneway_gateway.require(FOUND, 409, format('there is a cell %s already', p_slug));
    PERFORM laneway_gateway.record_audit(
        'cell.create', format('Add the cell %s at %s', p_slug, array_to_string(e.urls, ', ')));
    RETURN e.id;
END $$;

-- A null keeps what is there.
CREATE OR REPLACE FUNCTION laneway_gateway.update_cell(
    p_cell uuid, p_urls text[], p_secret text DEFAULT NULL, p_region text DEFAULT NULL, p_class text DEFAULT NULL
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    e laneway_gateway.cells;
BEGIN
    PERFORM laneway_gateway.begin_change();
    PERFORM laneway_gateway.require(num_nonnulls(p_urls, p_secret, p_region, p_class) > 0, 400,
                                    'name something to change');
    PERFORM laneway_gateway.require_cell_secret(p_secret) WHERE p_secret IS NOT NULL;
    PERFORM laneway_gateway.require_one_of('the class', coalesce(p_class, 'shared'), '{shared,dedicated}');
    PERFORM laneway_gateway.require(p_class IS DISTINCT FROM 'dedicated' OR count(DISTINCT tenant_id) <= 1, 409,
                                    'a cell that several tenants use cannot be dedicated')
    FROM laneway_gateway.clusters WHERE cell_id = p_cell;
    UPDATE laneway_gateway.cells
    SET urls = laneway_gateway.checked_urls(coalesce(p_urls, urls)), secret = coalesce(p_secret, secret),
        region = coalesce(p_region, region), class = coalesce(p_class, class)
    WHERE id = p_cell RETURNING * INTO e;
    PERFORM laneway_gateway.found_id(e.id, 'cell', p_cell::text);
    PERFORM laneway_gateway.record_audit('cell.update', format('Give the cell %s %s', e.slug, concat_ws(', ',
        'the brokers ' || array_to_string(p_urls, ' '), CASE WHEN p_secret IS NOT NULL THEN 'a new secret' END,
        'the region ' || p_region, 'the class ' || p_class)));
END $$;

CREATE OR REPLACE FUNCTION laneway_gateway.delete_cell(p_cell uuid) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    e laneway_gateway.cells;
BEGIN
    PERFORM laneway_gateway.begin_change();
    PERFORM laneway_gateway.require(count(*) = 0, 409, format('the cell still has clusters, such as %s', min(slug)))
    FROM laneway_gateway.clusters WHERE cell_id = p_cell;
    DELETE FROM laneway_gateway.cells WHERE id = p_cell RETURNING * INTO e;
    PERFORM laneway_gateway.found_id(e.id, 'cell', p_cell::text);
    PERFORM laneway_gateway.record_audit('cell.delete', format('Remove the cell %s', e.slug));
END $$;
