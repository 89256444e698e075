-- Scanning a queue's messages in bounded steps. A step gives the parts that follow a boundary, in
-- order, and none when the scan is complete. broker/ops/browse/messagescan.cpp looks into them.

-- The retained offsets that were written from one time to just before another.
CREATE OR REPLACE FUNCTION laneway.offsets_between(
    p laneway.partitions, p_from timestamptz, p_before timestamptz
) RETURNS int8range LANGUAGE sql STABLE AS $$
    SELECT int8range(laneway.offset_at(p, p_from), p.head)
           * int8range(p.tail, laneway.offset_at(p, p_before))
$$;

-- A filter's queue and bounds. Nothing written from `p_as_of` on is within them.
CREATE OR REPLACE FUNCTION laneway.scan_bounds(
    p_tenant uuid, p_filter jsonb, p_descending boolean, p_as_of timestamptz,
    OUT queue_id bigint, OUT partition text, OUT since timestamptz, OUT before timestamptz,
    OUT offsets int8range
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    q CONSTANT laneway.queues := laneway.named_queue(p_tenant, p_filter ->> 'queue');
    v_offset CONSTANT bigint := (p_filter ->> 'offset')::bigint;
BEGIN
    PERFORM laneway.check_period(p_filter);
    queue_id := q.id;
    IF p_filter ->> 'partition' IS NOT NULL THEN
        partition := (laneway.named_partition(q, p_filter ->> 'partition')).name;
    END IF;
    since := coalesce((p_filter ->> 'from')::timestamptz, '-infinity');
    before := least((p_filter ->> 'to')::timestamptz, p_as_of);
    offsets := CASE WHEN p_descending THEN int8range(NULL, v_offset, '(]')
                    ELSE int8range(v_offset, NULL) END;
END $$;

-- How a scan will go, and how many messages it has before it, if they are quick to count. Order
-- of time costs each step a look at every partition, and a search of those that reach across the
-- boundary; so it is for paging through a queue of moderate width.
CREATE OR REPLACE FUNCTION laneway.plan_scan(
    p_tenant uuid, p_filter jsonb, p_descending boolean, p_by_partition boolean, p_by_time boolean,
    OUT is_by_time boolean, OUT total bigint, OUT as_of timestamptz
) LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    c_most_partitions CONSTANT int := 50000;
    c_most_cut CONSTANT int := 5000;
    v_searches CONSTANT boolean := p_filter ?| '{q, field}';
    b record;
    v_is_narrow boolean;
    v_cut bigint[];
BEGIN
    as_of := clock_timestamp();
    b := laneway.scan_bounds(p_tenant, p_filter, p_descending, as_of);
    is_by_time := false;
    IF b.partition IS NOT NULL THEN
        SELECT coalesce(upper(r) - lower(r), 0) INTO total
        FROM laneway.partitions p,
        LATERAL (SELECT laneway.offsets_between(p, b.since, b.before) * b.offsets AS r) kept
        WHERE p.queue_id = b.queue_id AND p.name = b.partition;
        RETURN;
    END IF;

    v_is_narrow := NOT EXISTS (SELECT FROM laneway.partitions WHERE queue_id = b.queue_id
                               ORDER BY name OFFSET c_most_partitions);
    IF NOT (v_is_narrow OR v_searches OR p_by_time) THEN
        RETURN;
    END IF;
    SELECT coalesce(sum(head - tail) FILTER (WHERE oldest_at >= b.since AND newest_at < b.before), 0),
           coalesce(array_agg(id) FILTER (WHERE oldest_at < b.since OR newest_at >= b.before), '{}')
    INTO total, v_cut
    FROM laneway.partitions
    WHERE queue_id = b.queue_id AND newest_at >= b.since AND oldest_at < b.before;
    total := CASE WHEN cardinality(v_cut) <= c_most_cut THEN total + (
        SELECT coalesce(sum(upper(r) - lower(r)), 0)
        FROM (SELECT laneway.offsets_between(p, b.since, b.before) AS r
              FROM laneway.partitions p WHERE p.id = ANY (v_cut) OFFSET 0) cut) END;
    is_by_time := p_by_time OR NOT (p_by_partition OR v_searches OR total IS NULL);
END $$;

-- The parts of a range of one partition, from one end.
CREATE OR REPLACE FUNCTION laneway.parts_of(
    p_partition_id bigint, p_partition text, p_first bigint, p_end bigint, p_descending boolean,
    p_limit bigint
) RETURNS TABLE (partition_id bigint, partition text, first_offset bigint, end_offset bigint,
                 created_at timestamptz, segment_first bigint, audience json, body bytea,
                 raw_bytes int)
LANGUAGE sql STABLE AS $$
    SELECT p_partition_id, p_partition, greatest(s.first_offset, p_first), least(s.end_offset, p_end),
           s.created_at, s.first_offset, to_json(s.audience), s.body, s.raw_bytes
    FROM ((SELECT * FROM laneway.segments_in(p_partition_id, p_first, p_end)
           WHERE p_descending ORDER BY end_offset DESC LIMIT p_limit)
          UNION ALL
          (SELECT * FROM laneway.segments_in(p_partition_id, p_first, p_end)
           WHERE NOT p_descending ORDER BY end_offset LIMIT p_limit)) s
$$;

-- Partitions by name, each from one end. The boundary is an offset of a partition; '' is the start.
CREATE OR REPLACE FUNCTION laneway.scan_by_partition(
    p_tenant uuid, p_filter jsonb, p_descending boolean, p_as_of timestamptz, p_wanted bigint,
    p_at_partition text, p_at_offset bigint
) RETURNS SETOF laneway.scan_part LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off
SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    c_most_partitions CONSTANT int := 5000;
    b CONSTANT record := laneway.scan_bounds(p_tenant, p_filter, p_descending, p_as_of);
    v_parts_left int := 4000;
    v_bytes_left bigint := 2 << 20;
    v_partitions int := 0;
    p laneway.partitions;
    v_range int8range;
    s record;
BEGIN
    FOR p IN
        SELECT * FROM laneway.partitions
        WHERE queue_id = b.queue_id AND name >= coalesce(b.partition, p_at_partition)
        ORDER BY name LIMIT CASE WHEN b.partition IS NULL THEN c_most_partitions ELSE 1 END
    LOOP
        v_partitions := v_partitions + 1;
        CONTINUE WHEN p.tail = p.head OR p.newest_at < b.since OR p.oldest_at >= b.before;
        v_range := b.offsets * CASE WHEN p.oldest_at >= b.since AND p.newest_at < b.before
                                    THEN int8range(p.tail, p.head)
                                    ELSE laneway.offsets_between(p, b.since, b.before) END;
        IF p.name = p_at_partition THEN
            v_range := v_range * CASE WHEN p_descending THEN int8range(NULL, p_at_offset)
                                      ELSE int8range(p_at_offset, NULL) END;
        END IF;
        CONTINUE WHEN isempty(v_range);
        FOR s IN SELECT * FROM laneway.parts_of(p.id, p.name, lower(v_range), upper(v_range),
                                                p_descending, v_parts_left)
        LOOP
            RETURN NEXT (s.partition_id, s.partition, s.first_offset, s.end_offset, s.created_at,
                         s.segment_first, s.audience, s.body)::laneway.scan_part;
            p_wanted := p_wanted - (s.end_offset - s.first_offset);
            v_parts_left := v_parts_left - 1;
            v_bytes_left := v_bytes_left - s.raw_bytes;
            IF least(p_wanted, v_parts_left, v_bytes_left) <= 0 THEN
                RETURN;
            END IF;
        END LOOP;
    END LOOP;
    IF v_partitions = c_most_partitions THEN
        p_at_offset := CASE WHEN p_descending THEN 0 ELSE p.head END;
        RETURN NEXT (p.id, p.name, p_at_offset, p_at_offset, p_as_of, NULL, NULL, NULL)
                    ::laneway.scan_part;
    END IF;
END $$;

-- All partitions merged by time, then key, then offset. The boundary's time is null at the start.
CREATE OR REPLACE FUNCTION laneway.scan_by_time(
    p_tenant uuid, p_filter jsonb, p_descending boolean, p_as_of timestamptz, p_wanted bigint,
    p_at_time timestamptz, p_at_partition_id bigint, p_at_offset bigint
) RETURNS SETOF laneway.scan_part LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    c_most_bytes CONSTANT int := 4 << 20;
    b CONSTANT record := laneway.scan_bounds(p_tenant, p_filter, p_descending, p_as_of);
    v_sign CONSTANT int := CASE WHEN p_descending THEN -1 ELSE 1 END;
    v_edge CONSTANT timestamptz :=
        coalesce(p_at_time, CASE WHEN p_descending THEN b.before ELSE b.since END);
    v_wanted CONSTANT bigint := least(p_wanted, 501);
BEGIN
    RETURN QUERY
    WITH within AS MATERIALIZED (
        SELECT id, oldest_at, newest_at FROM laneway.partitions
        WHERE queue_id = b.queue_id AND newest_at >= b.since AND oldest_at < b.before
    ), candidates AS (
        -- Of the partitions that lie wholly beyond the boundary, only the nearest can contribute.
        SELECT id FROM within WHERE v_edge BETWEEN oldest_at AND newest_at
        UNION ALL
        (SELECT id FROM within WHERE p_descending AND newest_at < v_edge
         ORDER BY newest_at DESC, id DESC LIMIT v_wanted)
        UNION ALL
        (SELECT id FROM within WHERE NOT p_descending AND oldest_at > v_edge
         ORDER BY oldest_at, id LIMIT v_wanted)
    ), ranges AS MATERIALIZED (
        SELECT p.id, p.name, laneway.offsets_between(p.whole, b.since, b.before) * CASE
                   WHEN p_descending THEN int8range(NULL, p.boundary)
                   ELSE int8range(p.boundary, NULL) END AS r
        FROM candidates c,
        LATERAL (SELECT k.id, k.name, k AS whole, CASE
                     WHEN p_at_time IS NULL THEN NULL
                     WHEN k.id = p_at_partition_id THEN p_at_offset
                     WHEN k.id > p_at_partition_id THEN laneway.offset_at(k, p_at_time)
                     ELSE laneway.offset_at(k, p_at_time + interval '1 microsecond') END AS boundary
                 FROM laneway.partitions k WHERE k.id = c.id OFFSET 0) p
    ), nearest AS (
        SELECT *, row_number() OVER (ORDER BY v_sign * laneway.unix_micros(laneway.time_at(
                      id, CASE WHEN p_descending THEN upper(r) - 1 ELSE lower(r) END)),
                      v_sign * id) AS rank
        FROM ranges WHERE NOT isempty(r) ORDER BY rank LIMIT v_wanted
    ), parts AS (
        SELECT s.*, sum(s.end_offset - s.first_offset) OVER earlier AS messages_before,
               sum(s.raw_bytes) OVER earlier AS bytes_before
        FROM nearest n, LATERAL (SELECT v_wanted - n.rank + 1 AS most) share,
        laneway.parts_of(
            n.id, n.name,
            CASE WHEN p_descending THEN greatest(lower(r), upper(r) - most) ELSE lower(r) END,
            CASE WHEN p_descending THEN upper(r) ELSE least(upper(r), lower(r) + most) END,
            p_descending, most) s
        WINDOW earlier AS (ORDER BY v_sign * laneway.unix_micros(s.created_at), v_sign * n.id,
                                    v_sign * s.end_offset
                           ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING)
    )
    -- A partition's share may have cut the order short beyond the messages that are wanted.
    SELECT partition_id, partition,
           CASE WHEN p_descending THEN greatest(first_offset, end_offset - room) ELSE first_offset END,
           CASE WHEN p_descending THEN end_offset ELSE least(end_offset, first_offset + room) END,
           created_at, segment_first, audience, body
    FROM parts, LATERAL (SELECT v_wanted - coalesce(messages_before, 0)::bigint AS room) left_over
    WHERE room > 0 AND coalesce(bytes_before, 0) < c_most_bytes
    ORDER BY room DESC;
END $$;

-- Every message written before this time is visible to later statements. A message gets its time
-- inside its commit, so the oldest commit in flight holds it back.
CREATE OR REPLACE FUNCTION laneway.tail_horizon()
RETURNS timestamptz LANGUAGE sql VOLATILE AS $$
    SELECT least(statement_timestamp(), min(xact_start)) FROM pg_stat_activity
    WHERE datname = current_database() AND state = 'active'
      AND starts_with(query, 'SELECT * FROM laneway.commit(')
$$;

-- A retained message's segment, and what each group that reads its partition has made of it.
CREATE OR REPLACE FUNCTION laneway.read_message(p_tenant uuid, p_query jsonb)
RETURNS TABLE (message_offset bigint, segment_first bigint, created_at timestamptz, audience json,
               body bytea, groups json)
LANGUAGE plpgsql STABLE SET enable_seqscan = off AS $$
DECLARE
    q CONSTANT laneway.queues := laneway.named_queue(p_tenant, p_query ->> 'queue');
    p CONSTANT laneway.partitions := laneway.named_partition(q, p_query ->> 'partition');
    v_offset CONSTANT bigint := (p_query ->> 'offset')::bigint;
BEGIN
    IF v_offset < p.tail OR v_offset >= p.head THEN
        PERFORM laneway.refuse(404, format(
            CASE WHEN v_offset < p.tail THEN 'The message at offset %s of %s has been deleted'
                 ELSE 'No message has been pushed at offset %s of %s' END, v_offset, p.name),
            'no_message', 'offset');
    END IF;
    RETURN QUERY
    SELECT v_offset, s.first_offset, s.created_at, to_json(s.audience), s.body, (
        SELECT coalesce(json_agg(json_build_object(
            'group', g.name, 'deadLetterId', d.public_id,
            'state', CASE WHEN d.public_id IS NOT NULL THEN 'deadLettered'
                          WHEN g.name <> ALL (s.audience) OR p.name NOT LIKE g.partition_like
                              THEN 'passed'
                          WHEN v_offset >= k.next_offset + k.leased THEN 'waiting'
                          WHEN v_offset >= k.next_offset THEN 'leased'
                          -- It cannot have consumed more than it was ever given.
                          WHEN k.consumed = 0 THEN 'passed'
                          ELSE 'consumed' END,
            'headerFilter', g.header_filter) ORDER BY g.name), '[]')
        FROM laneway.groups g CROSS JOIN laneway.group_place(g, p) k
        LEFT JOIN LATERAL (
            SELECT l.public_id FROM laneway.dead_letters l
            WHERE l.partition_id = p.id AND l.message_offset = v_offset AND l.group_name = g.name
              AND l.id_hash = substring(s.id_hashes FROM (v_offset - s.first_offset)::int * 16 + 1
                                        FOR 16)
            ORDER BY l.id DESC LIMIT 1) d ON true
        WHERE g.queue_id = q.id)
    FROM laneway.segments_in(p.id, v_offset, v_offset + 1) s;
END $$;
