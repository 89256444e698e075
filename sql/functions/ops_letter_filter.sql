-- Which dead letters a filter means. The SQL functions here are inlined, and rely on being planned
-- with the filter as a constant: call them under plan_cache_mode = force_custom_plan.

CREATE OR REPLACE FUNCTION laneway.read_letter_filter(p_tenant uuid, p_given jsonb, p_is_binned boolean)
RETURNS laneway.letter_filter LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    f laneway.letter_filter;
    v_queue_id bigint;
BEGIN
    IF p_given ->> 'cause' !~ '^[0-9a-f]{1,16}$' THEN
        PERFORM laneway.refuse(400, 'cause must be the id of a cause', NULL, 'cause');
    END IF;
    PERFORM laneway.check_period(p_given);
    IF p_given ->> 'queue' IS NOT NULL THEN
        v_queue_id := (laneway.named_queue(p_tenant, p_given ->> 'queue')).id;
    END IF;
    f.is_binned := coalesce(p_is_binned, false);
    f.group_name := p_given ->> 'group';
    f.partition := p_given ->> 'partition';
    f.cause := ('x' || lpad(p_given ->> 'cause', 16, '0'))::bit(64)::bigint;
    f.words := nullif(p_given ->> 'q', '');
    f.failed_from := p_given ->> 'from';
    f.failed_before := p_given ->> 'to';
    IF jsonb_typeof(p_given -> 'ids') = 'array' THEN
        f.ids := ARRAY(SELECT jsonb_array_elements_text(p_given -> 'ids')::uuid);
    END IF;
    f.queue_ids := ARRAY(
        SELECT q.id FROM laneway.queues q,
        LATERAL (SELECT FROM laneway.matching_tallies(f, q.id) LIMIT 1) has_letters
        WHERE q.tenant = p_tenant AND (v_queue_id IS NULL OR q.id = v_queue_id)
          AND (f.ids IS NULL
               OR q.id = ANY (ARRAY(SELECT queue_id FROM laneway.letters WHERE public_id = ANY (f.ids)))));
    RETURN f;
END $$;

-- Text cannot hold NUL, so an error that has one is known here by its signature.
CREATE OR REPLACE FUNCTION laneway.letter_error_text(p_error bytea, p_signature text)
RETURNS text LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN position('\x00'::bytea IN p_error) = 0 THEN convert_from(p_error, 'UTF8')
                ELSE p_signature END
$$;

CREATE OR REPLACE FUNCTION laneway.matching_letters(f laneway.letter_filter, p_queue_id bigint)
RETURNS SETOF laneway.letters LANGUAGE sql STABLE AS $$
    SELECT * FROM laneway.letters d
    WHERE d.is_binned = f.is_binned AND d.queue_id = p_queue_id
      AND (f.group_name IS NULL OR d.group_name = f.group_name)
      AND (f.cause IS NULL OR d.cause = f.cause)
      AND (f.failed_from IS NULL OR d.failed_at >= f.failed_from)
      AND (f.failed_before IS NULL OR d.failed_at < f.failed_before)
      AND (f.ids IS NULL OR d.public_id = ANY (f.ids))
      AND (f.partition IS NULL OR d.partition_id = (
          SELECT id FROM laneway.partitions WHERE queue_id = p_queue_id AND name = f.partition))
      -- A body's first 18 bytes are its header and the message id, which are not text.
      AND (f.words IS NULL
           OR d.key_id IS NULL AND position((SELECT convert_to(f.words, 'UTF8')) IN substr(d.body, 19)) > 0
           OR laneway.has_text(laneway.letter_error_text(d.error, d.signature), f.words))
$$;

-- The tallies of a filter's group and cause, at any time.
CREATE OR REPLACE FUNCTION laneway.matching_tallies(f laneway.letter_filter, p_queue_id bigint)
RETURNS SETOF laneway.letter_tallies LANGUAGE sql STABLE AS $$
    SELECT * FROM laneway.letter_tallies t
    WHERE t.queue_id = p_queue_id AND t.is_binned = f.is_binned
      AND (f.group_name IS NULL OR t.group_name = f.group_name)
      AND (f.cause IS NULL OR t.cause = f.cause)
$$;

-- Counts a filter's letters. Tallies answer for the buckets that it takes whole, and the letters
-- themselves for the rest.
CREATE OR REPLACE FUNCTION laneway.count_letters(f laneway.letter_filter)
RETURNS TABLE (queue_id bigint, group_name text, cause bigint, bucket timestamptz, letters bigint)
LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    v_from timestamptz := coalesce(laneway.letter_bucket(f.failed_from) + interval '10 min', '-infinity');
    v_before timestamptz := coalesce(laneway.letter_bucket(f.failed_before), 'infinity');
    v_early laneway.letter_filter := f;
    v_late laneway.letter_filter := f;
    v_parts laneway.letter_filter[] := ARRAY[f];
    v_part laneway.letter_filter;
BEGIN
    IF num_nonnulls(f.partition, f.words, f.ids) = 0 AND v_from < v_before THEN
        RETURN QUERY
        SELECT q.id, t.group_name, t.cause, t.bucket, t.letters
        FROM unnest(f.queue_ids) q (id),
        LATERAL (SELECT m.group_name, m.cause, m.bucket, sum(m.letters)::bigint AS letters
                 FROM laneway.matching_tallies(f, q.id) m
                 WHERE m.bucket >= v_from AND m.bucket < v_before GROUP BY 3, 2, 1) t
        WHERE t.letters > 0;
        v_early.failed_before := v_from;
        v_late.failed_from := v_before;
        v_parts := CASE WHEN isfinite(v_from) THEN ARRAY[v_early] ELSE '{}' END
                   || CASE WHEN isfinite(v_before) THEN ARRAY[v_late] END;
    END IF;
    FOREACH v_part IN ARRAY v_parts LOOP
        RETURN QUERY
        SELECT q.id, t.*
        FROM unnest(f.queue_ids) q (id),
        LATERAL (SELECT d.group_name, d.cause, laneway.letter_bucket(d.failed_at), count(*)
                 FROM laneway.matching_letters(v_part, q.id) d GROUP BY 1, 2, 3) t;
    END LOOP;
END $$;
