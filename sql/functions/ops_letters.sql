-- Reading dead letters, one by one and by cause.

CREATE OR REPLACE FUNCTION laneway.letter_facts(d laneway.letters)
RETURNS json LANGUAGE sql STABLE AS $$
    SELECT json_build_object(
        'id', d.public_id, 'queue', (SELECT name FROM laneway.queues WHERE id = d.queue_id),
        'group', d.group_name,
        'partition', (SELECT name FROM laneway.partitions WHERE id = d.partition_id),
        'offset', d.message_offset, 'cause', to_hex(d.cause), 'deliveries', d.deliveries,
        'redrives', d.redrives, 'worker', d.worker, 'failedAt', laneway.iso_time(d.failed_at),
        'createdAt', laneway.iso_time(d.pushed_at), 'discardedAt', laneway.iso_time(d.discarded_at))
$$;

-- A page by time of failure, cut after 8 MiB. `token` goes on after its row; `has_more` says whether
-- there is anything to go on to.
CREATE OR REPLACE FUNCTION laneway.letter_page(p_tenant uuid, p_query jsonb)
RETURNS TABLE (token text, has_more boolean, facts json, error bytea, body bytea)
LANGUAGE plpgsql STABLE SET enable_seqscan = off AS $$
DECLARE
    f CONSTANT laneway.letter_filter :=
        laneway.read_letter_filter(p_tenant, p_query, (p_query ->> 'bin')::boolean);
    c_order CONSTANT text := CASE p_query ->> 'order' WHEN 'asc' THEN 'ASC' ELSE 'DESC' END;
    v_after CONSTANT record := laneway.page_after(p_query);
BEGIN
    IF v_after.name !~ '^[0-9]{1,18}$' OR v_after.number NOT BETWEEN 0 AND 1e17 THEN
        PERFORM laneway.refuse(400, 'after must be the `next` of an earlier page', NULL, 'after');
    END IF;
    RETURN QUERY EXECUTE format($page$
        SELECT laneway.page_token((extract(epoch FROM (d).failed_at) * 1000000)::bigint, (d).id::text),
               place < found, laneway.letter_facts(d), (d).error, (d).body
        FROM (SELECT d, row_number() OVER w AS place, count(*) OVER () AS found,
                     sum(length((d).body)) OVER w - length((d).body) AS bytes_before
              FROM (SELECT k.id, k.failed_at FROM unnest(($1).queue_ids) q (id),
                    LATERAL (SELECT id, failed_at FROM laneway.matching_letters($1, q.id)
                             WHERE $3 IS NULL OR (failed_at, id) %2$s ($2, $3)
                             ORDER BY failed_at %1$s, id %1$s LIMIT $4 + 1) k
                    ORDER BY k.failed_at %1$s, k.id %1$s LIMIT $4 + 1) page,
              LATERAL (SELECT * FROM laneway.letters
                       WHERE id = page.id AND is_binned = ($1).is_binned OFFSET 0) found_letter,
              LATERAL (SELECT ROW(found_letter.*)::laneway.letters AS d) whole
              WINDOW w AS (ORDER BY page.failed_at %1$s, page.id %1$s)) weighed
        WHERE place <= $4 AND bytes_before < 8 << 20
        ORDER BY place
        $page$, c_order, CASE c_order WHEN 'ASC' THEN '>' ELSE '<' END)
    USING f, timestamptz 'epoch' + (v_after.number || ' us')::interval, v_after.name::bigint,
          laneway.page_limit(p_query);
END $$;

-- Narrows a search for text to the period of the next 25,000 letters. `rest` goes on after that
-- period, and is null if it reaches the end.
CREATE OR REPLACE FUNCTION laneway.letter_search_step(
    p_tenant uuid, INOUT query jsonb, OUT rest text, OUT scanned bigint, OUT letters bigint
) LANGUAGE plpgsql STABLE SET enable_seqscan = off AS $$
DECLARE
    c_is_ascending CONSTANT boolean := coalesce(query ->> 'order' = 'asc', false);
    c_after CONSTANT record := laneway.page_after(query);
    f laneway.letter_filter := laneway.read_letter_filter(p_tenant, query - 'q', (query ->> 'bin')::boolean);
    v_edge timestamptz;
BEGIN
    -- letter_page() refuses a token that is not one of its own.
    IF c_after.name !~ '^[0-9]{1,18}$' OR c_after.number NOT BETWEEN 0 AND 1e17 THEN
        RETURN;
    END IF;
    EXECUTE format($edge$
        SELECT k.failed_at FROM unnest(($1).queue_ids) q (id),
        LATERAL (SELECT failed_at FROM laneway.matching_letters($1, q.id)
                 WHERE $3 IS NULL OR (failed_at, id) %2$s ($2, $3)
                 ORDER BY failed_at %1$s LIMIT 25000) k
        ORDER BY 1 %1$s OFFSET 24999 LIMIT 1
        $edge$, CASE WHEN c_is_ascending THEN 'ASC' ELSE 'DESC' END,
        CASE WHEN c_is_ascending THEN '>' ELSE '<' END)
    INTO v_edge USING f, timestamptz 'epoch' + (c_after.number || ' us')::interval, c_after.name::bigint;

    SELECT coalesce(sum(c.letters), 0) INTO letters FROM laneway.count_letters(f) c;
    scanned := letters;
    IF v_edge IS NULL THEN
        RETURN;
    ELSIF c_is_ascending THEN
        f.failed_before := v_edge + interval '1 us';
        query := query || jsonb_build_object('to', f.failed_before);
    ELSE
        f.failed_from := v_edge;
        query := query || jsonb_build_object('from', f.failed_from);
    END IF;
    rest := laneway.page_token((extract(epoch FROM v_edge) * 1000000)::bigint,
                               CASE WHEN c_is_ascending THEN repeat('9', 18) ELSE '0' END);
    SELECT coalesce(sum(c.letters), 0) INTO scanned FROM laneway.count_letters(f) c;
END $$;

-- A page of letters, and then a row without one: its token is the page's `next`, and its `totals`
-- the page's other members.
CREATE OR REPLACE FUNCTION laneway.list_letters(p_tenant uuid, p_query jsonb)
RETURNS TABLE (totals json, token text, has_more boolean, facts json, error bytea, body bytea)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_query jsonb := p_query;
    v_rest text;
    v_scanned bigint;
    v_letters bigint;
    v_found bigint := 0;
BEGIN
    IF p_query ? 'q' THEN
        SELECT * INTO v_query, v_rest, v_scanned, v_letters FROM laneway.letter_search_step(p_tenant, p_query);
    END IF;
    FOR token, has_more, facts, error, body IN SELECT * FROM laneway.letter_page(p_tenant, v_query) LOOP
        v_found := v_found + 1;
        RETURN NEXT;
    END LOOP;

    token := CASE WHEN has_more THEN token ELSE v_rest END;
    facts := NULL;
    error := NULL;
    body := NULL;
    IF p_query ? 'q' THEN
        totals := json_build_object(
            'asOf', laneway.iso_time(now()),
            'total', CASE WHEN token IS NULL AND NOT p_query ? 'after' THEN v_found END,
            'scan', json_build_object('scanned', v_scanned, 'of', v_letters, 'complete', token IS NULL),
            'notice', laneway.unsearched_note(
                laneway.read_letter_filter(p_tenant, p_query, (p_query ->> 'bin')::boolean)));
    ELSE
        totals := json_build_object('asOf', laneway.iso_time(now()), 'total', (
            SELECT coalesce(sum(letters), 0) FROM laneway.count_letters(
                laneway.read_letter_filter(p_tenant, p_query, (p_query ->> 'bin')::boolean))));
    END IF;
    RETURN NEXT;
END $$;

-- How many messages after an offset a group has finished without dead-lettering them.
CREATE OR REPLACE FUNCTION laneway.processed_after(p_partition_id bigint, p_group text, p_offset bigint)
RETURNS bigint LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    p laneway.partitions;
    v_position bigint;
BEGIN
    SELECT * INTO p FROM laneway.partitions WHERE id = p_partition_id;
    SELECT c.next_offset INTO v_position
    FROM laneway.groups g JOIN laneway.cursors c ON c.group_id = g.id AND c.partition_id = p.id
    WHERE g.queue_id = p.queue_id AND g.name = p_group;
    IF coalesce(v_position, 0) <= p_offset + 1 THEN
        RETURN 0;
    END IF;
    RETURN greatest(
        laneway.group_lag(p, p_group, p_offset + 1) - laneway.group_lag(p, p_group, v_position)
        - (SELECT count(DISTINCT message_offset) FROM laneway.letters
           WHERE queue_id = p.queue_id AND partition_id = p.id AND group_name = p_group
             AND message_offset > p_offset AND message_offset < v_position), 0);
END $$;

-- One letter, in the bin or not.
CREATE OR REPLACE FUNCTION laneway.describe_letter(p_tenant uuid, p_query jsonb)
RETURNS TABLE (facts json, details json, pushed_at timestamptz, error bytea, body bytea)
LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN QUERY
    SELECT laneway.letter_facts(d), json_build_object(
               'causeText', d.signature,
               'laterProcessed', laneway.processed_after(p.id, d.group_name, d.message_offset),
               'strip', json_build_object(
                   'tail', p.tail, 'head', p.head,
                   'cursor', laneway.group_position(g, p, c.next_offset),
                   'leaseEnd', CASE WHEN c.lease_expires_at > now() THEN c.lease_end END,
                   'deadLetters', ARRAY[d.message_offset])),
           d.pushed_at, d.error, d.body
    FROM laneway.letters d
    JOIN laneway.queues q ON q.id = d.queue_id AND q.tenant = p_tenant
    JOIN laneway.partitions p ON p.id = d.partition_id
    LEFT JOIN laneway.groups g ON g.queue_id = q.id AND g.name = d.group_name
    LEFT JOIN laneway.cursors c ON c.group_id = g.id AND c.partition_id = p.id
    WHERE d.public_id = (p_query ->> 'id')::uuid;
    IF NOT FOUND THEN
        PERFORM laneway.refuse(404, 'There is no such dead letter; it may have been redriven or deleted',
                               'no_dead_letter', 'id');
    END IF;
END $$;

-- What only the letters themselves can tell about the filter's cause. Its first and last letters
-- are in the buckets given.
CREATE OR REPLACE FUNCTION laneway.inspect_cause(
    f laneway.letter_filter, p_first_bucket timestamptz, p_last_bucket timestamptz,
    p_counts_partitions boolean, OUT signature text, OUT sample text, OUT first_seen timestamptz,
    OUT last_seen timestamptz, OUT partitions bigint
) LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan SET enable_seqscan = off AS $$
BEGIN
    SELECT min(d.failed_at) INTO first_seen
    FROM unnest(f.queue_ids) q (id),
    LATERAL (SELECT failed_at FROM laneway.matching_letters(f, q.id)
             WHERE failed_at >= p_first_bucket ORDER BY failed_at LIMIT 1) d;

    SELECT d.signature, left(laneway.letter_error_text(d.error, d.signature), 1000), d.failed_at
    INTO signature, sample, last_seen
    FROM unnest(f.queue_ids) q (id),
    LATERAL (SELECT * FROM laneway.matching_letters(f, q.id)
             WHERE failed_at < p_last_bucket + interval '10 min' ORDER BY failed_at DESC LIMIT 1) d
    ORDER BY d.failed_at DESC LIMIT 1;

    IF p_counts_partitions THEN
        SELECT count(*) INTO partitions
        FROM unnest(f.queue_ids) q (id),
        LATERAL (SELECT DISTINCT partition_id FROM laneway.matching_letters(f, q.id)) d;
    END IF;
END $$;

-- Counting partitions reads a cause's letters, so a page does it for its smallest causes, up to
-- 100,000 letters in all.
CREATE OR REPLACE FUNCTION laneway.list_causes(p_tenant uuid, p_query jsonb)
RETURNS json LANGUAGE plpgsql STABLE AS $$
DECLARE
    f CONSTANT laneway.letter_filter :=
        laneway.read_letter_filter(p_tenant, p_query, (p_query ->> 'bin')::boolean);
    c_sign CONSTANT int := CASE p_query ->> 'order' WHEN 'asc' THEN 1 ELSE -1 END;
    c_limit CONSTANT int := laneway.page_limit(p_query);
    c_hour CONSTANT timestamptz := date_trunc('hour', now());
    v_after CONSTANT record := laneway.page_after(p_query);
    v_page json;
BEGIN
    WITH counted AS MATERIALIZED (SELECT * FROM laneway.count_letters(f)),
    causes AS MATERIALIZED (
        SELECT cause, to_hex(cause) COLLATE "C" AS id, sum(letters)::bigint AS letters,
               min(bucket) AS first_bucket, max(bucket) AS last_bucket
        FROM counted GROUP BY cause
    ), found AS MATERIALIZED (
        SELECT *, row_number() OVER (ORDER BY c_sign * letters, id) AS place
        FROM (SELECT * FROM causes
              WHERE v_after.name IS NULL OR (c_sign * letters, id) > (v_after.number, v_after.name)
              ORDER BY c_sign * letters, id LIMIT c_limit + 1) sorted
    ), page AS MATERIALIZED (
        SELECT *, sum(letters) OVER (ORDER BY letters, id) <= 100000 AS counts_partitions
        FROM found WHERE place <= c_limit
    ), spread AS MATERIALIZED (
        SELECT cause, queue_id, group_name, sum(letters)::bigint AS letters,
               greatest(date_bin('1 h', bucket, 'epoch'), c_hour - interval '24 h') AS hour
        FROM counted WHERE cause IN (SELECT cause FROM page) GROUP BY 1, 2, 3, 5
    )
    SELECT json_build_object(
        'items', coalesce(json_agg(json_build_object(
            'cause', c.id, 'text', i.signature, 'sample', i.sample, 'count', c.letters,
            'partitions', i.partitions,
            'queues', ARRAY(SELECT name FROM laneway.queues WHERE id = ANY (s.queue_ids) ORDER BY name),
            'groups', s.groups,
            'firstSeen', laneway.iso_time(i.first_seen), 'lastSeen', laneway.iso_time(i.last_seen),
            'hourly', ARRAY(
                SELECT coalesce(sum(h.letters), 0)
                FROM generate_series(c_hour - interval '23 h', c_hour, '1 h') AS each_hour
                LEFT JOIN unnest(s.hours, s.letters) h (hour, letters) ON h.hour = each_hour
                GROUP BY each_hour ORDER BY each_hour),
            'arriving', NOT f.is_binned AND i.last_seen > now() - interval '2 min') ORDER BY c.place), '[]'),
        'next', (SELECT laneway.page_token(c_sign * letters, id) FROM page
                 WHERE place = c_limit AND EXISTS (SELECT FROM found WHERE place > c_limit)),
        'total', (SELECT count(*) FROM causes), 'asOf', laneway.iso_time(now()),
        'deadLetters', (SELECT coalesce(sum(letters), 0) FROM causes))
    INTO v_page
    FROM page c
    JOIN (SELECT cause, array_agg(DISTINCT queue_id) AS queue_ids,
                 array_agg(DISTINCT group_name) AS groups, array_agg(hour) AS hours,
                 array_agg(letters) AS letters
          FROM spread GROUP BY cause) s USING (cause),
    LATERAL laneway.inspect_cause(
        ROW(s.queue_ids, f.is_binned, f.group_name, f.partition, c.cause, f.words, f.failed_from,
            f.failed_before, f.ids), c.first_bucket, c.last_bucket, c.counts_partitions) i;
    RETURN v_page;
END $$;
