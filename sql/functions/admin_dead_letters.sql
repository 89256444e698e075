-- Reading and deleting dead letters. A null filter matches any.

CREATE OR REPLACE FUNCTION laneway.matching_dead_letters(
    p_queue_id bigint, p_partition text, p_group text, p_from timestamptz, p_before timestamptz
) RETURNS SETOF laneway.dead_letters LANGUAGE sql STABLE AS $$
    SELECT * FROM laneway.dead_letters
    WHERE queue_id = p_queue_id AND group_name = coalesce(p_group, group_name)
      AND failed_at >= coalesce(p_from, '-infinity') AND failed_at < coalesce(p_before, 'infinity')
      AND (p_partition IS NULL OR partition_id = (
          SELECT id FROM laneway.partitions WHERE queue_id = p_queue_id AND name = p_partition))
$$;

-- Newest failure first, ending once `p_page_bytes` are passed. Every row has the total; an empty
-- page is one row with nothing else.
CREATE OR REPLACE FUNCTION laneway.list_dead_letters(
    p_tenant uuid, p_queue text, p_partition text, p_group text, p_from timestamptz,
    p_before timestamptz, p_limit bigint, p_offset bigint, p_page_bytes bigint
) RETURNS TABLE (total bigint, body bytea, error bytea, facts json)
LANGUAGE sql STABLE SET enable_seqscan = off AS $$
    WITH page AS (
        SELECT q.name AS queue_name, d.*
        FROM laneway.matching_queues(p_tenant, p_queue, NULL, NULL) q,
        LATERAL (SELECT * FROM laneway.matching_dead_letters(q.id, p_partition, p_group, p_from, p_before)
                 ORDER BY failed_at DESC, id DESC LIMIT p_offset + p_limit) d
        ORDER BY d.failed_at DESC, d.id DESC LIMIT p_limit OFFSET p_offset
    ), weighed AS (
        SELECT *, sum(length(body) + length(error)) OVER (
            ORDER BY failed_at DESC, id DESC
            ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
        FROM page
    )
    SELECT counted.total, d.body, d.error, json_build_object(
        'id', d.public_id, 'partitionId', laneway.partition_uuid(d.partition_id),
        'queue', d.queue_name,
        'partition', (SELECT name FROM laneway.partitions WHERE id = d.partition_id),
        'consumerGroup', d.group_name, 'retryCount', d.failures,
        'createdAt', laneway.iso_time(d.failed_at), 'failedAt', laneway.iso_time(d.failed_at),
        'offset', d.message_offset, 'worker', d.worker, 'attempts', d.deliveries,
        'pushedAt', laneway.iso_time(d.pushed_at), 'isEncrypted', d.key_id IS NOT NULL)
    FROM (SELECT count(*) AS total
          FROM laneway.matching_queues(p_tenant, p_queue, NULL, NULL) q,
          LATERAL (SELECT FROM laneway.matching_dead_letters(q.id, p_partition, p_group, p_from, p_before)
                   OFFSET 0) d) counted
    LEFT JOIN weighed d ON coalesce(d.bytes_before, 0) < p_page_bytes
    ORDER BY d.failed_at DESC, d.id DESC
$$;

-- The dead letters at an address, with the body of the newest; no row if there are none.
CREATE OR REPLACE FUNCTION laneway.dead_letters_at(p_tenant uuid, p_partition_id bigint, p_hash bytea)
RETURNS TABLE (queue_name text, partition_name text, ids bigint[], group_names text[], body bytea)
LANGUAGE sql STABLE AS $$
    SELECT q.name, p.name, letters.ids, letters.groups, newest.body
    FROM laneway.partitions p JOIN laneway.queues q ON q.id = p.queue_id AND q.tenant = p_tenant,
    LATERAL (SELECT array_agg(id ORDER BY id) AS ids, array_agg(DISTINCT group_name) AS groups,
                    max(id) AS newest_id
             FROM laneway.dead_letters WHERE partition_id = p.id AND id_hash = p_hash) letters
    JOIN laneway.dead_letters newest ON newest.id = letters.newest_id
    WHERE p.id = p_partition_id
$$;

-- Deletes every group's dead letter at an address, and counts them.
CREATE OR REPLACE FUNCTION laneway.delete_dead_letters(p_tenant uuid, p_partition_id bigint, p_hash bytea)
RETURNS bigint LANGUAGE sql AS $$
    WITH deleted AS (
        DELETE FROM laneway.dead_letters d USING laneway.queues q
        WHERE d.partition_id = p_partition_id AND d.id_hash = p_hash
          AND q.id = d.queue_id AND q.tenant = p_tenant
        RETURNING 1)
    SELECT count(*) FROM deleted
$$;
