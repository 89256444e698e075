-- Pages of timers, key/value entries, streams and traces. Each takes the tenant and the checked
-- query, and reads one row more than its page to learn whether there is a next. A total is null
-- where counting would take long.

-- A page from its rows and their tokens, which are one more than the limit if there is a next.
CREATE OR REPLACE FUNCTION laneway.cut_page(p_query jsonb, p_items json[], p_tokens text[], p_total bigint)
RETURNS json LANGUAGE sql STABLE AS $$
    SELECT laneway.page(array_to_json(p_items[:n]),
                        CASE WHEN cardinality(p_tokens) > n THEN p_tokens[n] END,
                        CASE WHEN p_total <= 100000 THEN p_total END)
    FROM laneway.page_limit(p_query) n
$$;

CREATE OR REPLACE FUNCTION laneway.timer_facts(t laneway.timers)
RETURNS json LANGUAGE sql STABLE AS $$
    SELECT json_build_object(
        'id', t.id::text, 'queue', t.queue, 'key', t.timer_key, 'partition', t.partition,
        'deliverAt', laneway.iso_time(t.deliver_at), 'createdAt', laneway.iso_time(t.created_at),
        'attempts', t.attempts, 'lastError', t.last_error)
$$;

-- Timers and delayed pushes, the soonest first. The page ends early after 8 MiB of bodies.
CREATE OR REPLACE FUNCTION laneway.timer_page(p_tenant uuid, p_query jsonb)
RETURNS TABLE (facts json, body bytea, next text, total bigint) LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    v_after CONSTANT record := laneway.page_after(p_query);
    v_limit CONSTANT int := laneway.page_limit(p_query);
    v_queue CONSTANT text := p_query ->> 'queue';
    v_partition CONSTANT text := p_query ->> 'partition';
    v_text CONSTANT text := p_query ->> 'q';
    v_since timestamptz := '-infinity';
BEGIN
    IF v_after.name IS NOT NULL THEN
        v_since := laneway.time_of_token(v_after.name);
    END IF;
    RETURN QUERY
    WITH matching AS NOT MATERIALIZED (
        SELECT t AS timer, t.deliver_at, t.id FROM laneway.timers t
        WHERE t.tenant = p_tenant AND (v_queue IS NULL OR t.queue = v_queue)
          AND (v_partition IS NULL OR t.partition = v_partition)
          AND (v_text IS NULL OR laneway.has_text(t.timer_key, v_text)
               OR laneway.has_text(t.partition, v_text))
    ), shown AS (
        SELECT *, lead(id) OVER soonest IS NOT NULL AS has_next, row_number() OVER soonest AS place,
               sum(length((timer).body)) OVER soonest - length((timer).body) AS bytes_before
        FROM (SELECT t AS timer, t.deliver_at, t.id FROM laneway.timers t WHERE t.id = ANY (ARRAY(
                  SELECT id FROM matching
                  WHERE (deliver_at, id) > (v_since, coalesce(v_after.number, 0))
                  ORDER BY deliver_at, id LIMIT v_limit + 1))) page
        WINDOW soonest AS (ORDER BY deliver_at, id)
    )
    SELECT laneway.timer_facts(timer), (timer).body,
           CASE WHEN has_next THEN laneway.page_token(id, laneway.timer_time(deliver_at)) END,
           (SELECT nullif(count(*), 100001) FROM (SELECT FROM matching LIMIT 100001) counted)
    FROM shown WHERE place <= v_limit AND bytes_before < 8 << 20 ORDER BY place;
END $$;

CREATE OR REPLACE FUNCTION laneway.time_of_token(p_text text)
RETURNS timestamptz LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN p_text::timestamptz;
EXCEPTION WHEN data_exception THEN
    PERFORM laneway.refuse(400, 'after must be the `next` of an earlier page', NULL, 'after');
END $$;

-- A timer by its key, or a delayed push by the `id` that its page gave.
CREATE OR REPLACE FUNCTION laneway.one_timer(p_tenant uuid, p_query jsonb)
RETURNS TABLE (facts json, body bytea, deliver_at timestamptz) LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    v_key CONSTANT text := p_query ->> 'key';
    v_id CONSTANT bigint := p_query ->> 'id';
BEGIN
    IF num_nulls(v_key, v_id) <> 1 THEN
        PERFORM laneway.refuse(400, 'Either key or id is required', NULL, 'key');
    END IF;
    RETURN QUERY
    SELECT laneway.timer_facts(t), t.body, t.deliver_at FROM laneway.timers t
    WHERE t.tenant = p_tenant AND t.queue = p_query ->> 'queue'
      AND (v_key IS NULL OR t.timer_key = v_key) AND (v_id IS NULL OR t.id = v_id) LIMIT 1;
    IF NOT FOUND THEN
        PERFORM laneway.refuse(404, format('%s has no timer %s: it may have fired or been cancelled',
                                           p_query ->> 'queue', coalesce(v_key, v_id::text)),
                               'no_timer', 'key');
    END IF;
END $$;

CREATE OR REPLACE FUNCTION laneway.kv_item(e laneway.kv)
RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT jsonb_build_object(
        'namespace', e.namespace, 'key', e.key, 'version', e.version,
        'expiresAt', laneway.iso_time(e.expires_at), 'updatedAt', laneway.iso_time(e.updated_at),
        'preview', substr(e.value, 1, 200), 'payloadBytes', octet_length(e.value))
$$;

-- By namespace and key. The token's number is the length of the namespace in its name.
CREATE OR REPLACE FUNCTION laneway.kv_page(p_tenant uuid, p_query jsonb)
RETURNS json LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    v_after CONSTANT record := laneway.page_after(p_query);
    v_cut CONSTANT int := least(greatest(v_after.number, 0), 8192);
    v_namespace CONSTANT text := p_query ->> 'namespace';
    v_prefix CONSTANT text := coalesce(p_query ->> 'prefix', '');
    v_text CONSTANT text := p_query ->> 'q';
BEGIN
    RETURN (
        WITH matching AS NOT MATERIALIZED (
            SELECT namespace, key FROM laneway.kv
            WHERE tenant = p_tenant AND (v_namespace IS NULL OR namespace = v_namespace)
              AND starts_with(key, v_prefix) AND laneway.has_text(key, v_text)
              AND coalesce(expires_at > now(), true))
        SELECT laneway.cut_page(
            p_query, array_agg(laneway.kv_item(e)::json ORDER BY e.namespace, e.key),
            array_agg(laneway.page_token(length(e.namespace), e.namespace || e.key)
                      ORDER BY e.namespace, e.key),
            (SELECT count(*) FROM (SELECT FROM matching LIMIT 100001) counted))
        FROM (SELECT * FROM matching
              WHERE v_after.name IS NULL
                 OR (namespace, key) > (left(v_after.name, v_cut), substr(v_after.name, v_cut + 1))
              ORDER BY namespace, key LIMIT laneway.page_limit(p_query) + 1) page
        JOIN laneway.kv e ON (e.tenant, e.namespace, e.key) = (p_tenant, page.namespace, page.key));
END $$;

CREATE OR REPLACE FUNCTION laneway.kv_entry(p_tenant uuid, p_query jsonb)
RETURNS json LANGUAGE plpgsql STABLE AS $$
DECLARE
    e CONSTANT laneway.kv :=
        laneway.live_kv(p_tenant, p_query ->> 'namespace', p_query ->> 'key', now());
BEGIN
    IF e.key IS NULL THEN
        PERFORM laneway.refuse(404, format('%s has no key %s', p_query ->> 'namespace',
                                           p_query ->> 'key'), 'no_key', 'key');
    END IF;
    RETURN laneway.kv_item(e) || jsonb_build_object('value', e.value);
END $$;

CREATE OR REPLACE FUNCTION laneway.stream_page(p_tenant uuid, p_query jsonb)
RETURNS json LANGUAGE sql STABLE AS $$
    WITH matching AS (
        SELECT * FROM laneway.stream_queries
        WHERE tenant = p_tenant AND laneway.has_text(name, p_query ->> 'q'))
    SELECT laneway.cut_page(p_query, array_agg(json_build_object(
               'name', s.name, 'sourceQueue', s.source_queue, 'sinkQueue', s.sink_queue,
               'stateRows', state.count, 'openWindows', state.windows,
               'updatedAt', laneway.iso_time(coalesce(state.updated_at, s.created_at))) ORDER BY s.name),
           array_agg(laneway.page_token(0, s.name) ORDER BY s.name), (SELECT count(*) FROM matching))
    FROM (SELECT * FROM matching WHERE name > (SELECT coalesce(name, '') FROM laneway.page_after(p_query))
          ORDER BY name LIMIT laneway.page_limit(p_query) + 1) s,
    LATERAL (SELECT count(*), count(window_end) AS windows, max(updated_at) AS updated_at
             FROM laneway.stream_state WHERE query_id = s.id) state
$$;

-- The key of a partition's UUID; the inverse of partition_uuid().
CREATE OR REPLACE FUNCTION laneway.partition_key(p_uuid uuid)
RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT ('x' || right(replace(p_uuid::text, '-', ''), 16))::bit(64)::bigint & ~(1::bigint << 63)
$$;

-- By partition and key. The token's name is the partition's UUID and then the key.
CREATE OR REPLACE FUNCTION laneway.stream_state_page(p_tenant uuid, p_query jsonb)
RETURNS json LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    v_after CONSTANT text := (laneway.page_after(p_query)).name;
    v_text CONSTANT text := p_query ->> 'q';
    v_id CONSTANT uuid := (SELECT id FROM laneway.stream_queries
                           WHERE tenant = p_tenant AND name = p_query ->> 'name');
BEGIN
    IF v_id IS NULL THEN
        PERFORM laneway.refuse(404, format('There is no stream query %s', p_query ->> 'name'),
                               'no_stream', 'name');
    ELSIF v_after !~ '^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}' THEN
        PERFORM laneway.refuse(400, 'after must be the `next` of an earlier page', NULL, 'after');
    END IF;
    RETURN (
        WITH matching AS NOT MATERIALIZED (
            SELECT * FROM laneway.stream_state WHERE query_id = v_id AND laneway.has_text(key, v_text))
        SELECT laneway.cut_page(p_query, array_agg(json_build_object(
                   'partition', coalesce((
                       SELECT p.name FROM laneway.partitions p JOIN laneway.queues q ON q.id = p.queue_id
                       WHERE p.id = laneway.partition_key(s.partition_uuid) AND q.tenant = p_tenant
                         AND laneway.partition_uuid(p.id) = s.partition_uuid), s.partition_uuid::text),
                   'key', s.key, 'updatedAt', laneway.iso_time(s.updated_at),
                   'preview', substr(s.value, 1, 200), 'payloadBytes', octet_length(s.value))
                   ORDER BY s.partition_uuid, s.key),
               array_agg(laneway.page_token(0, s.partition_uuid || s.key) ORDER BY s.partition_uuid, s.key),
               (SELECT count(*) FROM (SELECT FROM matching LIMIT 100001) counted))
        FROM (SELECT * FROM matching
              WHERE v_after IS NULL
                 OR (partition_uuid, key) > (left(v_after, 36)::uuid, substr(v_after, 37))
              ORDER BY partition_uuid, key LIMIT laneway.page_limit(p_query) + 1) s);
END $$;

-- The traces of a name, or of the message with that id hash, oldest first. The page ends early
-- after 8 MiB of data.
CREATE OR REPLACE FUNCTION laneway.trace_page(p_tenant uuid, p_query jsonb, p_hash bytea)
RETURNS TABLE (facts json, transaction_id bytea, event_type bytea, next text, total bigint)
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    v_after CONSTANT bigint := coalesce((laneway.page_after(p_query)).number, 0);
    v_limit CONSTANT int := laneway.page_limit(p_query);
    v_name CONSTANT text := p_query ->> 'name';
    v_partition uuid;
BEGIN
    IF num_nonnulls(p_query -> 'queue', p_query -> 'partition', p_query -> 'transactionId')
       <> (CASE WHEN v_name IS NULL THEN 3 ELSE 0 END) THEN
        PERFORM laneway.refuse(400, 'Give either name, or all of queue, partition and transactionId');
    ELSIF v_name IS NULL THEN
        v_partition := laneway.partition_uuid((laneway.named_partition(
            laneway.named_queue(p_tenant, p_query ->> 'queue'), p_query ->> 'partition')).id);
    END IF;
    RETURN QUERY
    WITH matching AS NOT MATERIALIZED (
        SELECT trace_id AS id FROM laneway.live_trace_names(p_tenant) WHERE name = v_name
        UNION ALL
        SELECT id FROM laneway.traces
        WHERE tenant = p_tenant AND partition_uuid = v_partition AND id_hash = p_hash
    ), shown AS (
        SELECT *, lead(id) OVER oldest IS NOT NULL AS has_next, row_number() OVER oldest AS place,
               sum(octet_length(data)) OVER oldest - octet_length(data) AS bytes_before
        FROM laneway.traces
        WHERE id = ANY (ARRAY(SELECT id FROM matching WHERE id > v_after ORDER BY id LIMIT v_limit + 1))
        WINDOW oldest AS (ORDER BY id)
    )
    SELECT json_build_object(
               'id', t.public_id, 'queue', q.name, 'partition', p.name, 'group', t.group_name,
               'names', t.names, 'data', t.data, 'createdAt', laneway.iso_time(t.created_at)),
           t.transaction_id, t.event_type, CASE WHEN has_next THEN laneway.page_token(t.id, NULL) END,
           (SELECT nullif(count(*), 100001) FROM (SELECT FROM matching LIMIT 100001) counted)
    FROM shown t JOIN laneway.partitions p ON p.id = t.partition_id
    JOIN laneway.queues q ON q.id = p.queue_id
    WHERE place <= v_limit AND bytes_before < 8 << 20 ORDER BY place;
END $$;

-- The most recently used first.
CREATE OR REPLACE FUNCTION laneway.trace_name_page(p_tenant uuid, p_query jsonb)
RETURNS json LANGUAGE sql STABLE AS $$
    WITH names AS MATERIALIZED (
        SELECT name, count(*) AS traces, max(created_at) AS last_at, max(trace_id) AS last_id
        FROM laneway.live_trace_names(p_tenant)
        WHERE laneway.has_text(name, p_query ->> 'q') GROUP BY name)
    SELECT laneway.cut_page(
        p_query,
        array_agg(json_build_object('name', name, 'traces', traces,
                                    'lastSeen', laneway.iso_time(last_at))
                  ORDER BY last_id DESC, name DESC),
        array_agg(laneway.page_token(last_id, name) ORDER BY last_id DESC, name DESC),
        (SELECT count(*) FROM names))
    FROM (SELECT n.* FROM names n, laneway.page_after(p_query) a
          WHERE a.name IS NULL OR (n.last_id, n.name) < (a.number, a.name)
          ORDER BY n.last_id DESC, n.name DESC LIMIT laneway.page_limit(p_query) + 1) page
$$;
