-- What the functions of the operations API share: refusals, pages, places and words.

-- `p_status` is 400, 404 or 409. The code and the field go into the reply beside the message.
CREATE OR REPLACE FUNCTION laneway.refuse(
    p_status int, p_message text, p_code text DEFAULT NULL, p_field text DEFAULT NULL
) RETURNS void LANGUAGE plpgsql STABLE AS $$
BEGIN
    RAISE USING ERRCODE = 'LW' || p_status, MESSAGE = p_message,
        DETAIL = json_strip_nulls(json_build_object('code', p_code, 'field', p_field))::text;
END $$;

-- The queue of that name, or a 404.
CREATE OR REPLACE FUNCTION laneway.named_queue(p_tenant uuid, p_name text)
RETURNS laneway.queues LANGUAGE plpgsql STABLE AS $$
DECLARE
    q laneway.queues;
BEGIN
    SELECT * INTO q FROM laneway.queues WHERE tenant = p_tenant AND name = p_name;
    IF NOT FOUND THEN
        PERFORM laneway.refuse(404, format('There is no queue %s', p_name), 'no_queue', 'queue');
    END IF;
    RETURN q;
END $$;

CREATE OR REPLACE FUNCTION laneway.named_partition(q laneway.queues, p_name text)
RETURNS laneway.partitions LANGUAGE plpgsql STABLE AS $$
DECLARE
    p laneway.partitions;
BEGIN
    SELECT * INTO p FROM laneway.partitions WHERE queue_id = q.id AND name = p_name;
    IF NOT FOUND THEN
        PERFORM laneway.refuse(404, format('%s has no partition %s', q.name, p_name),
                               'no_partition', 'partition');
    END IF;
    RETURN p;
END $$;

CREATE OR REPLACE FUNCTION laneway.group_title(p_name text)
RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE p_name WHEN '__QUEUE_MODE__' THEN 'queue mode' ELSE p_name END
$$;

CREATE OR REPLACE FUNCTION laneway.named_group(q laneway.queues, p_name text)
RETURNS laneway.groups LANGUAGE plpgsql STABLE AS $$
DECLARE
    g laneway.groups;
BEGIN
    SELECT * INTO g FROM laneway.groups WHERE queue_id = q.id AND name = p_name;
    IF NOT FOUND THEN
        PERFORM laneway.refuse(404, format('%s has no group %s', q.name, laneway.group_title(p_name)),
                               'no_group', 'group');
    END IF;
    RETURN g;
END $$;

CREATE OR REPLACE FUNCTION laneway.page_limit(p_query jsonb)
RETURNS int LANGUAGE sql IMMUTABLE AS $$
    SELECT coalesce((p_query ->> 'limit')::int, 50)
$$;

-- The `next` of a page: the sort key of its last item, as a whole number and a name.
CREATE OR REPLACE FUNCTION laneway.page_token(p_number bigint, p_name text)
RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT encode(int8send(coalesce(p_number, 0)) || convert_to(coalesce(p_name, ''), 'UTF8'), 'hex')
$$;

-- The key that a query's `after` holds; nulls on the first page.
CREATE OR REPLACE FUNCTION laneway.page_after(p_query jsonb, OUT number bigint, OUT name text)
LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_token CONSTANT text := p_query ->> 'after';
BEGIN
    number := ('x' || substr(v_token, 1, 16))::bit(64)::bigint;
    name := convert_from(substr(decode(v_token, 'hex'), 9), 'UTF8');
EXCEPTION WHEN data_exception THEN
    PERFORM laneway.refuse(400, 'after must be the `next` of an earlier page', NULL, 'after');
END $$;

CREATE OR REPLACE FUNCTION laneway.page(
    p_items json, p_next text, p_total bigint, p_as_of timestamptz DEFAULT now()
) RETURNS json LANGUAGE sql STABLE AS $$
    SELECT json_build_object('items', coalesce(p_items, '[]'), 'next', p_next, 'total', p_total,
                             'asOf', laneway.iso_time(p_as_of))
$$;

-- Whether a name holds the text that someone typed, in any case. No text matches all.
CREATE OR REPLACE FUNCTION laneway.has_text(p_name text, p_text text)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT p_text IS NULL OR strpos(lower(p_name COLLATE "default"), lower(p_text COLLATE "default")) > 0
$$;

CREATE OR REPLACE FUNCTION laneway.percent_encoded(p_text text)
RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT string_agg(CASE WHEN c ~ '^[A-Za-z0-9._~-]$' THEN c ELSE
                           upper(regexp_replace(encode(convert_to(c, 'UTF8'), 'hex'), '..', '%\&', 'g'))
                      END, '' ORDER BY n)
    FROM string_to_table(p_text, NULL) WITH ORDINALITY AS t (c, n)
$$;

-- Where the consoles show something: place('/group', 'queue', q.name, 'group', g.name).
-- A pair whose value is null is left out.
CREATE OR REPLACE FUNCTION laneway.place(p_page text, VARIADIC p_pairs text[] DEFAULT '{}')
RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT p_page || coalesce('?' || string_agg(
        p_pairs[i] || '=' || laneway.percent_encoded(p_pairs[i + 1]), '&' ORDER BY i), '')
    FROM generate_series(1, cardinality(p_pairs), 2) i
$$;

-- 48,207
CREATE OR REPLACE FUNCTION laneway.number_text(p_number numeric)
RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT regexp_replace(round(p_number)::text, '(\d)(?=(\d{3})+$)', '\1,', 'g')
$$;

-- 1 partition, 3 partitions
CREATE OR REPLACE FUNCTION laneway.count_text(p_count numeric, p_noun text, p_plural text DEFAULT NULL)
RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT laneway.number_text(p_count) || ' '
           || CASE WHEN p_count = 1 THEN p_noun ELSE coalesce(p_plural, p_noun || 's') END
$$;

-- 38 s, 27 min, 5 h, 3 days
CREATE OR REPLACE FUNCTION laneway.duration_text(p_seconds float8)
RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN p_seconds < 90 THEN round(greatest(p_seconds, 0)) || ' s'
                WHEN p_seconds < 90 * 60 THEN round(p_seconds / 60) || ' min'
                WHEN p_seconds < 48 * 3600 THEN round(p_seconds / 3600) || ' h'
                ELSE laneway.count_text(round(p_seconds / 86400)::numeric, 'day') END
$$;

-- 512 B, 3.4 MB: powers of 1,000.
CREATE OR REPLACE FUNCTION laneway.bytes_text(p_bytes numeric)
RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT round(p_bytes / 1000::numeric ^ n, (n > 0 AND abs(p_bytes) < 10 * 1000::numeric ^ n)::int)
           || ' ' || ('{B,kB,MB,GB,TB,PB}'::text[])[n + 1]
    FROM least(floor(log(1000, greatest(abs(p_bytes), 1)))::int, 5) n
$$;

-- Refuses a filter whose `from` and `to` are the wrong way round, which would just match nothing.
CREATE OR REPLACE FUNCTION laneway.check_period(p_filter jsonb)
RETURNS void LANGUAGE plpgsql STABLE AS $$
DECLARE
    c_from CONSTANT timestamptz := p_filter ->> 'from';
    c_to CONSTANT timestamptz := p_filter ->> 'to';
BEGIN
    IF c_to < c_from THEN
        PERFORM laneway.refuse(400, format('to (%s) is earlier than from (%s)', laneway.moment_text(c_to),
                                           laneway.moment_text(c_from)), NULL, 'to');
    END IF;
END $$;
