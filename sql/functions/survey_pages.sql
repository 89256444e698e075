-- Pages that are sorted by a figure and go on by key.

-- Names and times rise unless the query says otherwise, and amounts fall.
CREATE OR REPLACE FUNCTION laneway.page_order_of(p_query jsonb, p_default_sort text)
RETURNS laneway.page_order LANGUAGE plpgsql STABLE AS $$
DECLARE
    c_sort CONSTANT text := coalesce(p_query ->> 'sort', p_default_sort);
    c_is_by_name CONSTANT boolean := c_sort IN ('name', 'namespace');
    c_falls CONSTANT boolean := coalesce(p_query ->> 'order' = 'desc',
                                         NOT c_is_by_name AND c_sort NOT IN ('rank', 'startedAt', 'expiresAt'));
    c_after CONSTANT record := laneway.page_after(p_query);
BEGIN
    RETURN ROW(c_sort, CASE WHEN c_is_by_name THEN 0 WHEN c_falls THEN -1 ELSE 1 END,
               c_is_by_name AND c_falls, c_after.number, c_after.name,
               laneway.page_limit(p_query))::laneway.page_order;
END $$;

-- An entry of a page, whose figure may be unknown.
CREATE OR REPLACE FUNCTION laneway.entry_of(o laneway.page_order, p_figure bigint, p_name text, p_id bigint)
RETURNS laneway.page_entry LANGUAGE sql IMMUTABLE AS $$
    SELECT ROW(o.sign * coalesce(p_figure, -1), p_name, p_id)::laneway.page_entry
$$;

CREATE OR REPLACE FUNCTION laneway.is_past_token(o laneway.page_order, p_key bigint, p_name text)
RETURNS boolean LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN o.after_name IS NULL THEN true
                WHEN o.names_fall THEN p_name COLLATE "C" < o.after_name
                ELSE (p_key, p_name COLLATE "C") > (o.after_key, o.after_name) END
$$;

-- The entries of the page in order, and one more if there is a next page.
CREATE OR REPLACE FUNCTION laneway.first_entries(o laneway.page_order, p_entries laneway.page_entry[])
RETURNS laneway.page_entry[] LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN ARRAY(SELECT e FROM unnest(p_entries) e WHERE laneway.is_past_token(o, e.key, e.name)
                 ORDER BY e.key, CASE WHEN o.names_fall THEN e.name END DESC, e.name
                 LIMIT o.size + 1);
END $$;

CREATE OR REPLACE FUNCTION laneway.token_after(o laneway.page_order, p_entries laneway.page_entry[])
RETURNS text LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN cardinality(p_entries) > o.size
                THEN laneway.page_token((p_entries[o.size]).key, (p_entries[o.size]).name) END
$$;

-- first_entries() over all the partitions of a queue, as the survey saw them for a group or (0) for
-- the queue. Slices are opened best first, until none that is left can better the page.
CREATE OR REPLACE FUNCTION laneway.first_partitions(
    o laneway.page_order, p_queue_id bigint, p_group_id bigint, p_state laneway.cursor_state, p_text text
) RETURNS laneway.page_entry[] LANGUAGE plpgsql STABLE AS $$
DECLARE
    c_figure CONSTANT int := CASE o.sort WHEN 'lagSeconds' THEN 2 WHEN 'lastPushAt' THEN 2
                                         WHEN 'messages' THEN 3 ELSE 1 END;
    c_part CONSTANT text := coalesce(p_state::text, 'all');
    v_kept laneway.page_entry[] := '{}';
    v_last laneway.page_entry;
    v_slice record;
BEGIN
    FOR v_slice IN
        SELECT s.first_name, greatest(least(a, b), o.after_key) AS best
        FROM laneway.survey_slices s,
        LATERAL (SELECT o.sign * (s.bounds -> c_part -> c_figure * 2 - 2)::bigint AS a,
                        o.sign * (s.bounds -> c_part -> c_figure * 2 - 1)::bigint AS b OFFSET 0) ends
        WHERE s.queue_id = p_queue_id AND s.group_id = p_group_id AND s.partitions > 0 AND s.bounds ? c_part
          AND laneway.is_past_token(o, greatest(a, b),
                                    CASE WHEN o.names_fall THEN s.first_name ELSE s.last_name END)
        ORDER BY best, CASE WHEN o.names_fall THEN s.first_name END DESC, s.first_name
    LOOP
        v_last := v_kept[o.size + 1];
        EXIT WHEN v_last.key IS NOT NULL
                  AND (o.sign = 0 OR (v_slice.best, v_slice.first_name) > (v_last.key, v_last.name));
        v_kept := laneway.first_entries(o, v_kept || ARRAY(
            SELECT ROW(key, name, NULL)::laneway.page_entry
            FROM (SELECT unnest(own.names) AS name, unnest(s.states) AS state,
                         o.sign * unnest(CASE c_figure WHEN 1 THEN s.lags WHEN 2 THEN s.times
                                                       ELSE s.sizes END) AS key
                  FROM laneway.survey_slices own, laneway.survey_slices s
                  WHERE (own.queue_id, own.first_name, own.group_id) = (p_queue_id, v_slice.first_name, 0)
                    AND (s.queue_id, s.first_name, s.group_id) = (p_queue_id, v_slice.first_name, p_group_id)
                    AND laneway.has_text(array_to_string(own.names, E'\n'), p_text)) listed
            WHERE (v_last.key IS NULL OR key <= v_last.key)
              AND (p_group_id = 0 OR state = coalesce(p_state, state))
              AND laneway.is_past_token(o, key, name) AND laneway.has_text(name, p_text)));
    END LOOP;
    RETURN v_kept;
END $$;
