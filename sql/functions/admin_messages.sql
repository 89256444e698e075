-- Browsing messages. What is known of one without decoding its segment comes as `facts`, a JSON
-- object of the API's fields.

-- The part of each run of offsets that lies in each of its last `p_depth` segments. Runs are
-- parallel arrays. `newer` counts the messages of the parts before, in the order of a page.
CREATE OR REPLACE FUNCTION laneway.newest_parts(
    p_partition_ids bigint[], p_firsts bigint[], p_ends bigint[], p_depth bigint
) RETURNS TABLE (partition_id bigint, first_offset bigint, end_offset bigint,
                 created_at timestamptz, newer bigint)
LANGUAGE sql STABLE AS $$
    SELECT r.id, s.first, s.stop, s.created_at,
           (sum(s.stop - s.first) OVER (ORDER BY s.created_at DESC, r.id DESC, s.stop DESC
                                        ROWS UNBOUNDED PRECEDING))::bigint - (s.stop - s.first)
    FROM unnest(p_partition_ids, p_firsts, p_ends) r (id, first, stop),
    LATERAL (SELECT greatest(i.first_offset, r.first) AS first, least(i.end_offset, r.stop) AS stop,
                    i.created_at
             FROM laneway.segments_in(r.id, r.first, r.stop) i
             ORDER BY i.end_offset DESC LIMIT p_depth) s
    WHERE r.first < r.stop
$$;

-- Finds a page of messages, newest first, and counts all that match. A null filter matches any.
--
-- The matches are runs of offsets, so counting them reads no segment. A page that ends at the
-- n-th message lies within the n newest runs. A shallow look at those gives a time that at least
-- n messages reach, and only the segments since then are ranked.
CREATE OR REPLACE FUNCTION laneway.locate_messages(
    p_queue_ids bigint[], p_partition text, p_status text, p_from timestamptz, p_before timestamptz,
    p_limit bigint, p_offset bigint, OUT total bigint, OUT partition_ids bigint[], OUT offsets bigint[]
) LANGUAGE plpgsql STABLE SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    v_reach bigint := p_offset + p_limit;
    v_ids bigint[];
    v_firsts bigint[];
    v_ends bigint[];
    v_depth bigint;
    v_since timestamptz;
BEGIN
    WITH runs AS MATERIALIZED (
        SELECT m.id, lower(run) AS first, upper(run) AS stop,
               CASE WHEN upper(run) = m.head THEN m.newest_at
                    ELSE laneway.time_at(m.id, upper(run) - 1) END AS newest_at
        FROM (SELECT p.id, p.head, p.newest_at, unnest(
                  int8multirange(
                      int8range(CASE WHEN p_from IS NULL THEN p.tail
                                     ELSE laneway.offset_at(p, p_from) END, p.head)
                      * int8range(p.tail, CASE WHEN p_before IS NULL THEN p.head
                                               ELSE laneway.offset_at(p, p_before) END))
                  * CASE WHEN p_status IS NULL THEN '{(,)}'
                         ELSE (SELECT s.offsets FROM laneway.offsets_with_status(p, p_status) s)
                    END) AS run
              FROM unnest(p_queue_ids) q (id), laneway.matching_partitions(q.id, p_partition) p
              WHERE p.tail < p.head) m
    )
    SELECT (SELECT coalesce(sum(stop - first), 0) FROM runs),
           array_agg(id), array_agg(first), array_agg(stop)
    INTO total, v_ids, v_firsts, v_ends
    FROM (SELECT * FROM runs ORDER BY newest_at DESC, id DESC, stop DESC LIMIT v_reach) newest;

    v_reach := least(v_reach, total);
    IF v_reach <= p_offset THEN
        RETURN;
    END IF;
    v_depth := (v_reach - 1) / cardinality(v_ids) + 1;
    LOOP
        SELECT max(created_at) INTO v_since
        FROM laneway.newest_parts(v_ids, v_firsts, v_ends, v_depth)
        WHERE newer + end_offset - first_offset >= v_reach;
        EXIT WHEN v_since IS NOT NULL OR v_depth >= v_reach;
        v_depth := v_depth * 4;
    END LOOP;
    v_firsts := ARRAY(
        SELECT greatest(r.first, (SELECT laneway.offset_at(p, v_since)
                                  FROM laneway.partitions p WHERE p.id = r.id))
        FROM unnest(v_ids, v_firsts) r (id, first));

    SELECT array_agg(part.partition_id ORDER BY place),
           array_agg(part.end_offset - 1 - (place - part.newer) ORDER BY place)
    INTO partition_ids, offsets
    FROM laneway.newest_parts(v_ids, v_firsts, v_ends, v_reach) part,
         generate_series(greatest(part.newer, p_offset),
                         least(part.newer + part.end_offset - part.first_offset, v_reach) - 1) place;
END $$;

-- Which kinds of group have a cursor in the matching partitions.
CREATE OR REPLACE FUNCTION laneway.reading_mode(p_queue_ids bigint[], p_partition text)
RETURNS json LANGUAGE sql STABLE AS $$
    SELECT json_build_object(
        'hasQueueMode', queue_mode, 'busGroupsCount', named,
        'type', CASE WHEN queue_mode AND named > 0 THEN 'hybrid' WHEN queue_mode THEN 'queue'
                     WHEN named > 0 THEN 'bus' ELSE 'none' END)
    FROM (SELECT count(*) FILTER (WHERE NOT k.is_named) > 0 AS queue_mode,
                 count(DISTINCT g.name) FILTER (WHERE k.is_named) AS named
          FROM laneway.groups g,
          LATERAL (SELECT k.is_named
                   FROM laneway.matching_partitions(g.queue_id, p_partition) p,
                        laneway.group_place(g, p) k LIMIT 1) k
          WHERE g.queue_id = ANY (p_queue_ids)) kinds
$$;

-- A first row with the total, whose `facts` are the reading mode, then one for each message.
CREATE OR REPLACE FUNCTION laneway.list_messages(
    p_tenant uuid, p_queue text, p_namespace text, p_task text, p_partition text, p_status text,
    p_from timestamptz, p_before timestamptz, p_limit bigint, p_offset bigint
) RETURNS TABLE (total bigint, partition_id bigint, message_offset bigint, segment_first bigint,
                 segment_end bigint, raw_bytes int, facts json)
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_bitmapscan = off AS $$
DECLARE
    v_queue_ids CONSTANT bigint[] := ARRAY(
        SELECT id FROM laneway.matching_queues(p_tenant, p_queue, p_namespace, p_task));
    v_page record;
BEGIN
    v_page := laneway.locate_messages(v_queue_ids, p_partition, p_status, p_from, p_before,
                                      p_limit, p_offset);
    total := v_page.total;
    facts := laneway.reading_mode(v_queue_ids, p_partition);
    RETURN NEXT;

    RETURN QUERY
    SELECT NULL::bigint, p.id, page.at, m.segment_first, m.segment_end, m.raw_bytes, json_build_object(
        'txnHash', encode(m.id_hash, 'hex'), 'partitionId', laneway.partition_uuid(p.id),
        'queuePath', q.name || '/' || p.name, 'queue', q.name, 'partition', p.name,
        'namespace', q.namespace, 'task', q.task, 'offset', page.at,
        'status', m.status, 'queueStatus', m.status,
        'busStatus', json_build_object('consumedBy', m.consumed_by, 'totalGroups', m.named_groups),
        'queuePriority', q.options -> 'priority', 'payloadAvailable', true, 'isEncrypted', m.is_encrypted,
        'segment', json_build_object('seq', m.segment_first, 'frameIdx', page.at - m.segment_first),
        'createdAt', laneway.iso_time(m.created_at), 'retryCount', m.failures,
        'leaseExpiresAt', laneway.iso_time(m.queue_mode_lease))
    FROM unnest(v_page.partition_ids, v_page.offsets) WITH ORDINALITY page (id, at, place)
    JOIN laneway.partitions p ON p.id = page.id
    JOIN laneway.queues q ON q.id = p.queue_id,
    laneway.message_state(p, page.at) m
    ORDER BY page.place;
END $$;

-- The newest retained message of a partition with that id hash, and its segment; no row if none.
CREATE OR REPLACE FUNCTION laneway.describe_message(p_tenant uuid, p_partition_id bigint, p_hash bytea)
RETURNS TABLE (frame bigint, body bytea, error bytea, facts json)
LANGUAGE sql STABLE SET enable_seqscan = off AS $$
    SELECT found.at - m.segment_first,
           (SELECT s.body FROM laneway.segments s
            WHERE s.partition_id = p.id AND s.end_offset = m.segment_end),
           m.error, json_build_object(
        'partitionId', laneway.partition_uuid(p.id), 'partition', p.name, 'offset', found.at,
        'createdAt', laneway.iso_time(m.created_at), 'isEncrypted', m.is_encrypted,
        'queue', q.name, 'queuePath', q.name || '/' || p.name,
        'namespace', coalesce(nullif(q.namespace, ''), split_part(q.name, '.', 1)),
        'task', coalesce(nullif(q.task, ''), split_part(q.name, '.', 2)),
        'status', m.status, 'retryCount', m.failures,
        'leaseExpiresAt', laneway.iso_time(m.queue_mode_lease),
        'queueConfig', json_build_object(
            'leaseTime', q.options -> 'leaseTime', 'retryLimit', q.options -> 'retryLimit',
            'retryDelay', q.options -> 'retryDelay', 'ttl', q.options -> 'ttl',
            'priority', q.options -> 'priority'),
        'mode', json_build_object('hasQueueMode', m.has_queue_mode, 'busGroupsCount', m.named_groups,
                                  'type', CASE WHEN m.named_groups > 0 THEN 'bus' ELSE 'queue' END),
        'consumerGroups', m.groups)
    FROM laneway.partitions p JOIN laneway.queues q ON q.id = p.queue_id AND q.tenant = p_tenant,
    LATERAL (SELECT message_offset AS at FROM laneway.find_ids(p.id, p.tail, p.head, p_hash)
             ORDER BY 1 DESC LIMIT 1) found,
    laneway.message_state(p, found.at) m
    WHERE p.id = p_partition_id
$$;

-- One row for each segment named, in order; null if it is gone.
CREATE OR REPLACE FUNCTION laneway.segment_bodies(p_partition_ids bigint[], p_ends bigint[])
RETURNS SETOF bytea LANGUAGE sql STABLE SET enable_seqscan = off AS $$
    SELECT (SELECT body FROM laneway.segments WHERE partition_id = r.id AND end_offset = r.stop)
    FROM unnest(p_partition_ids, p_ends) r (id, stop)
$$;
