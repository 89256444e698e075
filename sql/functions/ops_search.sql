-- The one search. broker/ops/browse/search.cpp calls each stage, a bounded step at a time, until
-- it gives no `next_position`.
--
-- No index leads from an id to its message, since every push would pay for it. Segments are read
-- in the order in which they lie on disk, which is the fastest, and safe because they never move.
-- Partitions and dead letters are read by key.

CREATE OR REPLACE FUNCTION laneway.search_hit(p_item json)
RETURNS laneway.search_row LANGUAGE sql IMMUTABLE AS $$
    SELECT (p_item, NULL, NULL, NULL, NULL, NULL)::laneway.search_row
$$;

-- The row that says where to go on; none if that is past the last position.
CREATE OR REPLACE FUNCTION laneway.search_next(p_next bigint, p_first bigint, p_last bigint)
RETURNS SETOF laneway.search_row LANGUAGE sql IMMUTABLE AS $$
    SELECT NULL::json, NULL::bytea, NULL::bigint, NULL::bigint, p_next,
           ((p_next - p_first) * 1e6 / greatest(p_last - p_first + 1, 1))::int
    WHERE p_next <= p_last
$$;

CREATE OR REPLACE FUNCTION laneway.search_size(p_tenant uuid)
RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT coalesce(sum(p.head - p.tail), 0)::bigint
    FROM laneway.partitions p JOIN laneway.queues q ON q.id = p.queue_id WHERE q.tenant = p_tenant
$$;

CREATE OR REPLACE FUNCTION laneway.partition_item(p_queue text, p laneway.partitions)
RETURNS json LANGUAGE sql STABLE AS $$
    SELECT json_build_object(
        'kind', 'partition', 'title', p.name, 'queue', p_queue, 'partition', p.name,
        'detail', format('Partition of %s, %s', p_queue, laneway.count_text(p.head - p.tail, 'message')),
        'place', laneway.place('/partition', 'queue', p_queue, 'partition', p.name))
$$;

-- No row if the message is not retained, or another tenant's.
CREATE OR REPLACE FUNCTION laneway.message_item(
    p_tenant uuid, p_partition_id bigint, p_offset bigint, p_matched text
) RETURNS SETOF json LANGUAGE sql STABLE AS $$
    SELECT json_build_object(
        'kind', 'message', 'title', format('%s, offset %s', p.name, p_offset),
        'queue', q.name, 'partition', p.name, 'offset', p_offset,
        'detail', format('%s in %s, pushed %s ago', p_matched, q.name, laneway.duration_text(
            laneway.age_seconds(laneway.time_at(p.id, p_offset)))),
        'place', laneway.place('/messages', 'queue', q.name, 'partition', p.name,
                               'offset', p_offset::text))
    FROM laneway.partitions p JOIN laneway.queues q ON q.id = p.queue_id
    WHERE p.id = p_partition_id AND q.tenant = p_tenant AND p_offset >= p.tail
$$;

-- Queues and groups whose names hold the text, and partitions whose names begin with it.
CREATE OR REPLACE FUNCTION laneway.search_names(s laneway.search)
RETURNS SETOF laneway.search_row LANGUAGE plpgsql STABLE SET enable_bitmapscan = off AS $$
BEGIN
    RETURN QUERY
    SELECT (laneway.search_hit(item)).* FROM (
        (SELECT 1 AS kind, q.name, json_build_object(
             'kind', 'queue', 'title', q.name, 'queue', q.name, 'detail', 'Queue',
             'place', laneway.place('/queue', 'queue', q.name)) AS item
         FROM laneway.queues q WHERE q.tenant = s.tenant AND laneway.has_text(q.name, s.text)
         ORDER BY length(q.name), q.name LIMIT 20)
        UNION ALL
        (SELECT 2, g.name, json_build_object(
             'kind', 'group', 'title', laneway.group_title(g.name), 'queue', q.name, 'group', g.name,
             'detail', 'Group of ' || q.name,
             'place', laneway.place('/group', 'queue', q.name, 'group', g.name))
         FROM laneway.queues q JOIN laneway.groups g ON g.queue_id = q.id
         WHERE q.tenant = s.tenant AND laneway.has_text(laneway.group_title(g.name), s.text)
         ORDER BY length(g.name), g.name, q.name LIMIT 20)
        UNION ALL
        (SELECT 3, (k.p).name, laneway.partition_item(q.name, k.p)
         FROM laneway.queues q,
         LATERAL (SELECT p FROM laneway.partitions p
                  WHERE p.queue_id = q.id AND p.name >= s.text AND p.name < s.text || chr(1114111)
                  ORDER BY p.name LIMIT 20) k
         WHERE q.tenant = s.tenant
         ORDER BY length((k.p).name), (k.p).name, q.name LIMIT 20)) named
    ORDER BY name = s.text DESC, kind, length(name), name, item ->> 'queue';
END $$;

-- The partitions that hold the text elsewhere in their names. It ends once a step has found 20.
CREATE OR REPLACE FUNCTION laneway.search_partitions(s laneway.search)
RETURNS SETOF laneway.search_row LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    c_step CONSTANT int := 100000;
    c_most CONSTANT int := 20;
    v_from CONSTANT bigint := (SELECT min(id) FROM laneway.partitions WHERE id >= s.position);
    v_lowered CONSTANT text := lower(s.text);
    v_count int;
BEGIN
    RETURN QUERY
    WITH hits AS MATERIALIZED (
        SELECT q.name AS queue, p AS hit
        FROM laneway.partitions p JOIN laneway.queues q ON q.id = p.queue_id
        WHERE p.id >= v_from AND p.id < v_from + c_step AND q.tenant = s.tenant
          -- Lowering ASCII alone is many times faster.
          AND CASE WHEN octet_length(v_lowered) = length(v_lowered)
                   THEN strpos(lower(p.name), v_lowered) > 0 ELSE laneway.has_text(p.name, s.text) END
          AND NOT starts_with(p.name, s.text)
        ORDER BY length(p.name), p.name, q.name LIMIT c_most)
    SELECT (laneway.search_hit(laneway.partition_item(queue, hit))).* FROM hits;
    GET DIAGNOSTICS v_count = ROW_COUNT;
    IF v_count < c_most THEN
        RETURN QUERY SELECT n.* FROM (SELECT min(id), max(id) FROM laneway.partitions) ids,
                                     laneway.search_next(v_from + c_step, ids.min, ids.max) n;
    END IF;
END $$;

-- A position among the segments is a page number and, in its low 16 bits, a row of that page.
CREATE OR REPLACE FUNCTION laneway.segment_tid(p_position bigint)
RETURNS tid LANGUAGE sql IMMUTABLE AS $$
    SELECT format('(%s,%s)', least(p_position >> 16, 4294967294), p_position & 65535)::tid
$$;

CREATE OR REPLACE FUNCTION laneway.segment_position(p_tid tid)
RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT ((p_tid::text::point)[0]::bigint << 16) + (p_tid::text::point)[1]::bigint
$$;

CREATE OR REPLACE FUNCTION laneway.last_segment_position()
RETURNS bigint LANGUAGE sql VOLATILE AS $$
    SELECT (pg_relation_size('laneway.segments') / current_setting('block_size')::int << 16) - 1
$$;

-- Looks for the hash among those stored beside each segment. It ends once a step has found 50.
CREATE OR REPLACE FUNCTION laneway.search_transaction_ids(s laneway.search)
RETURNS SETOF laneway.search_row LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET max_parallel_workers_per_gather = 0 AS $$
DECLARE
    c_most CONSTANT int := 50;
    -- A page of rows whose hashes are stored elsewhere stands for up to 60,000 messages.
    c_pages CONSTANT bigint := 64;
    v_deadline CONSTANT timestamptz := clock_timestamp() + interval '150 ms';
    v_last CONSTANT bigint := laneway.last_segment_position();
    v_at bigint := s.position;
    v_from tid;
    v_before tid;
    v_items json[] := '{}';
BEGIN
    WHILE v_at <= v_last AND cardinality(v_items) < c_most AND clock_timestamp() < v_deadline LOOP
        v_from := laneway.segment_tid(v_at);
        v_at := v_at + (c_pages << 16);
        v_before := laneway.segment_tid(v_at);
        v_items := v_items || ARRAY(
            SELECT item
            FROM (SELECT partition_id, first_offset, position(s.id_hash IN id_hashes) - 1 AS byte
                  FROM laneway.segments WHERE ctid >= v_from AND ctid < v_before OFFSET 0) hit,
            LATERAL (SELECT * FROM laneway.message_item(
                s.tenant, hit.partition_id, hit.first_offset + hit.byte / 16, 'Transaction id') item
                OFFSET 0) described
            WHERE hit.byte % 16 = 0 LIMIT c_most);
    END LOOP;
    RETURN QUERY SELECT (laneway.search_hit(item)).* FROM unnest(v_items[:c_most]) item;
    IF cardinality(v_items) < c_most THEN
        RETURN QUERY SELECT * FROM laneway.search_next(v_at, 0, v_last);
    END IF;
END $$;

-- The bodies that may hold a message id: first those written about when it was made, then the rest.
CREATE OR REPLACE FUNCTION laneway.search_bodies(s laneway.search, p_likely boolean)
RETURNS SETOF laneway.search_row LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET max_parallel_workers_per_gather = 0 AS $$
DECLARE
    c_pages CONSTANT bigint := 256;
    v_deadline CONSTANT timestamptz := clock_timestamp() + interval '150 ms';
    v_last CONSTANT bigint := laneway.last_segment_position();
    v_likely CONSTANT tstzrange := CASE WHEN s.minted_at IS NULL THEN 'empty' ELSE
        tstzrange(s.minted_at - interval '1 s', s.minted_at + interval '3 s') END;
    v_id CONSTANT bytea := uuid_send(s.id);
    v_at bigint := s.position;
    v_from tid;
    v_before tid;
    v_bytes_left bigint := 4 << 20;
    c record;
BEGIN
    IF p_likely AND isempty(v_likely) THEN
        RETURN;
    END IF;
    <<pages>>
    WHILE v_at <= v_last AND clock_timestamp() < v_deadline LOOP
        v_from := laneway.segment_tid(v_at);
        v_at := ((v_at >> 16) + c_pages) << 16;
        v_before := laneway.segment_tid(v_at);
        FOR c IN
            SELECT * FROM (
                SELECT ctid, partition_id, first_offset, raw_bytes, body FROM laneway.segments
                WHERE ctid >= v_from AND ctid < v_before AND (v_likely @> created_at) = p_likely
                  -- A body as long as its frames and header is not compressed.
                  AND CASE WHEN length(body) = raw_bytes + 2 AND key_id IS NULL
                           THEN position(v_id IN body) > 0 ELSE true END
                ORDER BY ctid OFFSET 0) g
            WHERE (SELECT q.tenant FROM laneway.partitions p JOIN laneway.queues q ON q.id = p.queue_id
                   WHERE p.id = g.partition_id) = s.tenant
        LOOP
            RETURN NEXT (NULL, c.body, c.partition_id, c.first_offset, NULL, NULL)::laneway.search_row;
            v_bytes_left := v_bytes_left - c.raw_bytes;
            IF v_bytes_left <= 0 THEN
                v_at := laneway.segment_position(c.ctid) + 1;
                EXIT pages;
            END IF;
        END LOOP;
    END LOOP;
    RETURN QUERY SELECT * FROM laneway.search_next(v_at, 0, v_last);
END $$;

-- Dead letters by their own id, or their message's transaction id or message id. A compressed body
-- is a candidate if it was pushed after the message id was made. It ends once a step has found 50.
CREATE OR REPLACE FUNCTION laneway.search_dead_letters(s laneway.search)
RETURNS SETOF laneway.search_row LANGUAGE plpgsql STABLE
SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    c_step CONSTANT int := 50000;
    v_from CONSTANT bigint := (SELECT min(id) FROM laneway.dead_letters WHERE id >= s.position);
    v_next bigint := v_from + c_step;
    v_hits_left int := 50;
    v_bytes_left bigint := 1 << 20;
    c record;
BEGIN
    FOR c IN
        SELECT d.id, d.public_id, d.group_name, d.message_offset, d.signature, q.name AS queue,
               p.name AS partition, CASE WHEN NOT d.is_hit THEN d.body END AS body
        FROM (SELECT * FROM (
                  SELECT *, id_hash = s.id_hash OR s.id IS NOT NULL AND (
                      public_id = s.id OR substring(body FOR 18) = '\x0100'::bytea || uuid_send(s.id))
                      AS is_hit
                  FROM laneway.dead_letters WHERE id >= v_from AND id < v_next) l
              WHERE is_hit OR pushed_at > s.minted_at - interval '1 min'
                              AND substring(body FOR 2) <> '\x0100'
              ORDER BY id OFFSET 0) d,
        LATERAL (SELECT name FROM laneway.queues WHERE id = d.queue_id AND tenant = s.tenant OFFSET 0) q
        LEFT JOIN LATERAL (SELECT name FROM laneway.partitions WHERE id = d.partition_id) p ON true
    LOOP
        RETURN NEXT (json_build_object(
            'kind', 'deadLetter', 'title', concat_ws(', ', c.partition, 'offset ' || c.message_offset),
            'id', c.public_id, 'queue', c.queue, 'group', c.group_name, 'partition', c.partition,
            'offset', c.message_offset,
            'detail', format('Dead letter of %s in %s: %s', laneway.group_title(c.group_name), c.queue,
                             left(c.signature, 120)),
            'place', laneway.place('/dead-letters', 'queue', c.queue, 'id', c.public_id::text)),
            c.body, NULL, NULL, NULL, NULL)::laneway.search_row;
        v_hits_left := v_hits_left - (c.body IS NULL)::int;
        v_bytes_left := v_bytes_left - coalesce(length(c.body), 0);
        IF v_hits_left = 0 THEN
            RETURN;
        ELSIF v_bytes_left <= 0 THEN
            v_next := c.id + 1;
            EXIT;
        END IF;
    END LOOP;
    RETURN QUERY SELECT n.* FROM (SELECT min(id), max(id) FROM laneway.dead_letters) ids,
                                 laneway.search_next(v_next, ids.min, ids.max) n;
END $$;
