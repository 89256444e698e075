-- Recording and reading traces. Lists by name hold only those whose partition exists.

CREATE OR REPLACE FUNCTION laneway.record_trace(
    p_tenant uuid, p_partition_uuid uuid, p_partition_id bigint, p_transaction_id bytea,
    p_hash bytea, p_group text, p_event_type bytea, p_names text[], p_data text
) RETURNS uuid LANGUAGE sql AS $$
    WITH recorded AS (
        INSERT INTO laneway.traces (tenant, partition_uuid, partition_id, transaction_id, id_hash,
                                    group_name, event_type, names, data)
        VALUES (p_tenant, p_partition_uuid, p_partition_id, p_transaction_id, p_hash, p_group,
                p_event_type,
                ARRAY(SELECT name FROM unnest(p_names) WITH ORDINALITY n (name, place)
                      GROUP BY name ORDER BY min(place)),
                p_data)
        RETURNING id, public_id, created_at, names
    ), named AS (
        INSERT INTO laneway.trace_names (tenant, name, trace_id, partition_id, created_at, id_hash)
        SELECT p_tenant, unnest(names), id, p_partition_id, created_at, p_hash FROM recorded
        WHERE p_partition_id IS NOT NULL
    )
    SELECT public_id FROM recorded
$$;

CREATE OR REPLACE FUNCTION laneway.live_trace_names(p_tenant uuid)
RETURNS SETOF laneway.trace_names LANGUAGE sql STABLE AS $$
    SELECT n.* FROM laneway.trace_names n
    JOIN laneway.partitions p ON p.id = n.partition_id
    JOIN laneway.queues q ON q.id = p.queue_id AND q.tenant = p_tenant
    WHERE n.tenant = p_tenant
$$;

-- The traces with a name or, if that is null, at an address: oldest first, ending once
-- `p_page_bytes` are passed. Every row has the total; an empty page is one row with nothing else.
CREATE OR REPLACE FUNCTION laneway.list_traces(
    p_tenant uuid, p_name text, p_partition_uuid uuid, p_hash bytea,
    p_limit bigint, p_offset bigint, p_page_bytes bigint
) RETURNS TABLE (total bigint, transaction_id bytea, event_type bytea, data text, facts json)
LANGUAGE sql STABLE AS $$
    WITH matching AS MATERIALIZED (
        SELECT trace_id AS id FROM laneway.live_trace_names(p_tenant) WHERE name = p_name
        UNION ALL
        SELECT id FROM laneway.traces
        WHERE p_name IS NULL AND tenant = p_tenant AND partition_uuid = p_partition_uuid
          AND id_hash = p_hash
    ), weighed AS (
        SELECT t.*, sum(octet_length(t.data) + length(t.transaction_id) + length(t.event_type)
                        + octet_length(t.names::text)) OVER (
            ORDER BY t.id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
        FROM laneway.traces t
        WHERE t.id = ANY (ARRAY(SELECT id FROM matching ORDER BY id LIMIT p_limit OFFSET p_offset))
    )
    SELECT counted.total, t.transaction_id, t.event_type, t.data, json_build_object(
        'id', t.public_id, 'consumer_group', t.group_name, 'worker_id', 'laneway',
        'created_at', laneway.iso_time(t.created_at), 'trace_names', t.names,
        'partition_id', t.partition_uuid, 'queue_name', q.name, 'partition_name', p.name,
        'message_payload', NULL, 'createdAt', laneway.iso_time(t.created_at),
        'traceName', coalesce(p_name, t.names[1]), 'partition', p.name)
    FROM (SELECT count(*) AS total FROM matching) counted
    LEFT JOIN weighed t ON coalesce(t.bytes_before, 0) < p_page_bytes
    LEFT JOIN (laneway.partitions p JOIN laneway.queues q ON q.id = p.queue_id AND q.tenant = p_tenant)
        ON p.id = t.partition_id
    ORDER BY t.id
$$;

CREATE OR REPLACE FUNCTION laneway.list_trace_names(p_tenant uuid, p_limit bigint, p_offset bigint)
RETURNS json LANGUAGE sql STABLE AS $$
    WITH names AS MATERIALIZED (
        SELECT name, count(*) AS traces, count(DISTINCT id_hash) AS messages,
               min(created_at) AS first_at, max(created_at) AS last_at
        FROM laneway.live_trace_names(p_tenant) GROUP BY name
    )
    SELECT json_build_object(
        'trace_names', coalesce(json_agg(json_build_object(
            'trace_name', name, 'trace_count', traces, 'message_count', messages,
            'last_seen', laneway.iso_time(last_at))), '[]'),
        'names', coalesce(json_agg(json_build_object(
            'name', name, 'count', traces, 'firstSeen', laneway.iso_time(first_at),
            'lastSeen', laneway.iso_time(last_at))), '[]'),
        'total', (SELECT count(*) FROM names),
        'pagination', json_build_object('limit', p_limit, 'offset', p_offset))
    FROM (SELECT * FROM names ORDER BY last_at DESC, name LIMIT p_limit OFFSET p_offset) page
$$;
