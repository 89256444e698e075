-- Partitions and leases. The survey chooses the partitions of a page, and each is then read live.

-- A partition by offsets. Its dead letters are those of one group, or of all for null.
CREATE OR REPLACE FUNCTION laneway.partition_strip(
    p laneway.partitions, p_group text, p_cursor bigint, p_lease_end bigint
) RETURNS json LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN json_build_object(
        'tail', p.tail, 'head', p.head, 'cursor', p_cursor, 'leaseEnd', p_lease_end,
        'deadLetters', ARRAY(
            SELECT DISTINCT message_offset
            FROM (SELECT message_offset, group_name FROM laneway.dead_letters
                  WHERE queue_id = p.queue_id AND partition_id = p.id AND message_offset >= p.tail
                  ORDER BY message_offset LIMIT 200) nearest
            WHERE group_name = coalesce(p_group, group_name)
            ORDER BY 1 LIMIT 50));
END $$;

-- A partition's lag and strip are those of the group that is furthest behind in it.
CREATE OR REPLACE FUNCTION laneway.slowest_view(p laneway.partitions, OUT lag bigint, OUT strip json)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_place record;
BEGIN
    SELECT k.lag, k.next_offset, k.next_offset + nullif(k.leased, 0) AS lease_end INTO v_place
    FROM laneway.groups g, laneway.group_place(g, p) k
    WHERE g.queue_id = p.queue_id ORDER BY k.lag DESC, g.name LIMIT 1;
    lag := coalesce(v_place.lag, 0);
    strip := laneway.partition_strip(p, NULL, v_place.next_offset, v_place.lease_end);
END $$;

-- The survey's count is the total, unless text narrows the list. Then only one that fits a page has any.
CREATE OR REPLACE FUNCTION laneway.partition_total(
    p_query jsonb, p_counted bigint, p_entries laneway.page_entry[]
) RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN NOT p_query ? 'q' THEN p_counted
                WHEN NOT p_query ? 'after' AND p_counted IS NOT NULL
                     AND cardinality(p_entries) <= laneway.page_limit(p_query) THEN cardinality(p_entries) END
$$;

CREATE OR REPLACE FUNCTION laneway.ops_partitions(p_tenant uuid, p_query jsonb)
RETURNS json LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_bitmapscan = off
SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    q CONSTANT laneway.queues := laneway.named_queue(p_tenant, p_query ->> 'queue');
    o CONSTANT laneway.page_order := laneway.page_order_of(p_query, 'name');
    c_entries CONSTANT laneway.page_entry[] := laneway.first_partitions(o, q.id, 0, NULL, p_query ->> 'q');
    s laneway.survey_queues;
BEGIN
    SELECT * INTO s FROM laneway.survey_queues WHERE queue_id = q.id;
    RETURN laneway.page(
        (SELECT json_agg(json_build_object(
                    'queue', q.name, 'partition', p.name, 'messages', p.head - p.tail,
                    'bytes', p.stored_bytes, 'lag', v.lag, 'lastPushAt', laneway.iso_time(p.newest_at),
                    'paused', p.paused, 'strip', v.strip)
                ORDER BY o.sign * CASE o.sort WHEN 'lag' THEN v.lag WHEN 'messages' THEN p.head - p.tail
                                              ELSE laneway.unix_micros(p.newest_at) END, e.ordinality)
         FROM unnest(c_entries[:o.size]) WITH ORDINALITY e,
         LATERAL laneway.matching_partitions(q.id, e.name) p, laneway.slowest_view(p) v),
        laneway.token_after(o, c_entries), laneway.partition_total(p_query, s.partitions, c_entries),
        coalesce(s.as_of, now()));
END $$;

CREATE OR REPLACE FUNCTION laneway.ops_group_partitions(p_tenant uuid, p_query jsonb)
RETURNS json LANGUAGE plpgsql STABLE SET enable_seqscan = off SET enable_bitmapscan = off
SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    q CONSTANT laneway.queues := laneway.named_queue(p_tenant, p_query ->> 'queue');
    g CONSTANT laneway.groups := laneway.named_group(q, p_query ->> 'group');
    o CONSTANT laneway.page_order := laneway.page_order_of(p_query, 'lagSeconds');
    c_state CONSTANT laneway.cursor_state := p_query ->> 'state';
    c_entries CONSTANT laneway.page_entry[] :=
        laneway.first_partitions(o, q.id, g.id, c_state, p_query ->> 'q');
    c_is_limited CONSTANT boolean := laneway.is_at_lease_limit(q, g);
    s laneway.survey_groups;
BEGIN
    SELECT * INTO s FROM laneway.survey_groups WHERE group_id = g.id;
    RETURN laneway.page(
        (SELECT json_agg(json_build_object(
                    'partition', p.name, 'lag', k.lag,
                    'lagSeconds', laneway.lag_seconds(k.waiting_since, now()), 'why', k.why,
                    'strip', laneway.partition_strip(p, g.name, k.next_offset,
                        CASE WHEN (k.live_lease).id IS NOT NULL THEN (k.stored).lease_end END),
                    'worker', (k.live_lease).worker, 'leaseId', (k.live_lease).id,
                    'lastError', laneway.error_start((k.stored).last_error, 500))
                ORDER BY o.sign * CASE o.sort WHEN 'lag' THEN k.lag ELSE laneway.age_key(k.waiting_since) END,
                         e.ordinality)
         FROM unnest(c_entries[:o.size]) WITH ORDINALITY e,
         LATERAL laneway.matching_partitions(q.id, e.name) p, laneway.inspect_cursor(q, g, p, c_is_limited) k
         WHERE k.state = coalesce(c_state, k.state)),
        laneway.token_after(o, c_entries),
        laneway.partition_total(p_query, CASE WHEN c_state IS NULL OR s.states IS NULL THEN s.partitions
            ELSE coalesce((s.states -> c_state::text)::bigint, 0) END, c_entries),
        coalesce(s.as_of, now()));
END $$;

-- One partition's part of a live lease. `toOffset` is its last message.
CREATE OR REPLACE FUNCTION laneway.lease_json(
    q laneway.queues, g laneway.groups, p laneway.partitions, c laneway.cursors, l laneway.leases
) RETURNS json LANGUAGE sql STABLE AS $$
    SELECT json_build_object(
        'leaseId', l.id, 'queue', q.name, 'group', g.name, 'partition', p.name, 'worker', l.worker,
        'fromOffset', c.next_offset, 'toOffset', c.lease_end - 1, 'messages', c.lease_end - c.next_offset,
        'deliveries', laneway.deliveries_of(c.delivery_counts, c.next_offset),
        'startedAt', laneway.iso_time(l.created_at), 'expiresAt', laneway.iso_time(c.lease_expires_at))
$$;

CREATE OR REPLACE FUNCTION laneway.ops_partition(p_tenant uuid, p_query jsonb)
RETURNS json LANGUAGE plpgsql STABLE SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    q CONSTANT laneway.queues := laneway.named_queue(p_tenant, p_query ->> 'queue');
    p CONSTANT laneway.partitions := laneway.named_partition(q, p_query ->> 'partition');
BEGIN
    RETURN json_build_object(
        'queue', q.name, 'partition', p.name, 'messages', p.head - p.tail, 'bytes', p.stored_bytes,
        'paused', p.paused, 'lastPushAt', laneway.iso_time(p.newest_at),
        'strip', (laneway.slowest_view(p)).strip,
        'cursors', ARRAY(
            SELECT json_build_object(
                'group', g.name, 'offset', k.next_offset, 'lag', k.lag,
                'lagSeconds', laneway.lag_seconds(k.waiting_since, now()), 'why', k.why,
                'deliveries', laneway.deliveries_of((k.stored).delivery_counts, k.next_offset),
                'failures', coalesce((k.stored).failures, 0),
                'lastError', laneway.error_start((k.stored).last_error, 2000),
                'notBefore', CASE WHEN (k.stored).not_before > now()
                                  THEN laneway.iso_time((k.stored).not_before) END,
                'held', coalesce((k.stored).held, false), 'paused', coalesce((k.stored).paused, false),
                'lease', CASE WHEN (k.live_lease).id IS NOT NULL
                              THEN laneway.lease_json(q, g, p, k.stored, k.live_lease) END)
            FROM laneway.groups g, laneway.inspect_cursor(q, g, p, laneway.is_at_lease_limit(q, g)) k
            WHERE g.queue_id = q.id AND k.state IS NOT NULL ORDER BY g.name),
        'deadLetters', (SELECT count(*) FROM laneway.dead_letters WHERE partition_id = p.id),
        'timers', (SELECT count(*) FROM laneway.timers WHERE partition_id = p.id AND id_hash IS NOT NULL)
                  + (SELECT count(*) FROM laneway.timers t
                     WHERE t.tenant = p_tenant AND t.queue = q.name AND t.timer_key IS NOT NULL
                       AND t.partition = p.name),
        'elsewhere', ARRAY(
            SELECT json_build_object('queue', other.name, 'messages', same.head - same.tail)
            FROM laneway.queues other, LATERAL laneway.matching_partitions(other.id, p.name) same
            WHERE other.tenant = p_tenant AND other.id <> q.id ORDER BY other.name LIMIT 100),
        'asOf', laneway.iso_time(now()));
END $$;

-- Live, with a row for each partition of a lease. `q` is text in its partition's or worker's name.
CREATE OR REPLACE FUNCTION laneway.ops_leases(p_tenant uuid, p_query jsonb)
RETURNS json LANGUAGE plpgsql STABLE SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    o CONSTANT laneway.page_order := laneway.page_order_of(p_query, 'startedAt');
    c_partition CONSTANT text := p_query ->> 'partition';
    c_text CONSTANT text := p_query ->> 'q';
    v_groups bigint[];
    v_entries laneway.page_entry[];
    v_total bigint;
BEGIN
    PERFORM laneway.named_queue(p_tenant, p_query ->> 'queue') WHERE p_query ? 'queue';
    v_groups := ARRAY(
        SELECT g.id FROM laneway.matching_queues(p_tenant, p_query ->> 'queue', NULL, NULL) q
        JOIN laneway.groups g ON g.queue_id = q.id AND g.name = coalesce(p_query ->> 'group', g.name));

    -- An entry's key is its group's, and its name ends with its partition's key.
    v_entries := ARRAY(
        SELECT laneway.entry_of(o, laneway.unix_micros(CASE o.sort WHEN 'startedAt' THEN held.created_at
                                                                   ELSE c.lease_expires_at END),
                                held.group_id || ' ' || held.partition_id, held.group_id)
        FROM (SELECT l.id, l.created_at, l.worker, unnest(l.group_ids) AS group_id,
                     unnest(l.partition_ids) AS partition_id
              FROM laneway.leases l WHERE l.tenant = p_tenant) held,
        LATERAL (SELECT lease_id, lease_expires_at FROM laneway.cursors
                 WHERE group_id = held.group_id AND partition_id = held.partition_id OFFSET 0) c
        WHERE held.group_id IN (SELECT unnest(v_groups))
          AND c.lease_id = held.id AND c.lease_expires_at > now()
          AND (num_nonnulls(c_partition, c_text) = 0
               OR (SELECT p.name = coalesce(c_partition, p.name)
                          AND (laneway.has_text(p.name, c_text) OR laneway.has_text(held.worker, c_text))
                   FROM laneway.partitions p WHERE p.id = held.partition_id AND c.lease_id = held.id)));
    v_total := cardinality(v_entries);
    v_entries := laneway.first_entries(o, v_entries);

    RETURN laneway.page(
        (SELECT json_agg((SELECT laneway.lease_json(q, g, p, c, l)
                          FROM laneway.cursors c
                          JOIN laneway.groups g ON g.id = c.group_id
                          JOIN laneway.queues q ON q.id = g.queue_id
                          JOIN laneway.partitions p ON p.id = c.partition_id
                          JOIN laneway.leases l ON l.id = c.lease_id
                          WHERE c.group_id = e.id AND c.partition_id = split_part(e.name, ' ', 2)::bigint)
                         ORDER BY e.ordinality)
         FROM unnest(v_entries[:o.size]) WITH ORDINALITY e),
        laneway.token_after(o, v_entries), v_total);
END $$;
