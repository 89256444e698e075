-- Between offsets and times. Times never fall within a partition, so its key is enough to search
-- by time.

CREATE OR REPLACE FUNCTION laneway.unix_micros(p_time timestamptz)
RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT (date_part('epoch', p_time - '1970-01-01 00:00:00+00'::timestamptz) * 1000000)::bigint
$$;

CREATE OR REPLACE FUNCTION laneway.after(p_time timestamptz, p_ms bigint)
RETURNS timestamptz LANGUAGE sql STABLE AS $$
    SELECT p_time + p_ms * interval '1 ms'
$$;

-- The segments that hold any offset from `p_first` to just before `p_end`, in no set order.
CREATE OR REPLACE FUNCTION laneway.segments_in(p_partition_id bigint, p_first bigint, p_end bigint)
RETURNS SETOF laneway.segments LANGUAGE sql STABLE AS $$
    SELECT * FROM laneway.segments
    WHERE partition_id = p_partition_id AND end_offset > p_first AND first_offset < p_end
      AND end_offset <= coalesce((SELECT s.end_offset FROM laneway.segments s
                                  WHERE s.partition_id = p_partition_id AND s.end_offset >= p_end
                                  ORDER BY s.end_offset LIMIT 1), p_end)
$$;

-- When the first stored message at or after an offset was written, or null.
CREATE OR REPLACE FUNCTION laneway.time_at(p_partition_id bigint, p_offset bigint)
RETURNS timestamptz LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT created_at FROM laneway.segments
            WHERE partition_id = p_partition_id AND end_offset > p_offset
            ORDER BY end_offset LIMIT 1);
END $$;

-- The first retained message written at or after a time, or the head if there is none.
CREATE OR REPLACE FUNCTION laneway.offset_at(p laneway.partitions, p_time timestamptz)
RETURNS bigint LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_low bigint := p.tail;
    v_high bigint := p.head;
    v_middle record;
BEGIN
    IF p_time > p.newest_at THEN
        RETURN p.head;
    ELSIF p_time <= p.oldest_at THEN
        RETURN p.tail;
    END IF;
    WHILE v_low < v_high LOOP
        SELECT first_offset, end_offset, created_at INTO v_middle
        FROM laneway.segments
        WHERE partition_id = p.id AND end_offset > (v_low + v_high) / 2
        ORDER BY end_offset LIMIT 1;
        IF v_middle.created_at < p_time THEN
            v_low := v_middle.end_offset;
        ELSE
            v_high := least(v_middle.first_offset, (v_low + v_high) / 2);
        END IF;
    END LOOP;
    RETURN v_low;
END $$;

-- The segments of several ranges, for a broker that does not have them cached. `span` counts from 1.
CREATE OR REPLACE FUNCTION laneway.read_segments(
    p_partition_ids bigint[], p_firsts bigint[], p_ends bigint[]
) RETURNS TABLE (span bigint, first_offset bigint, created_at timestamptz, id_hashes bytea, body bytea)
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN QUERY
    SELECT r.span, s.first_offset, s.created_at, s.id_hashes, s.body
    FROM unnest(p_partition_ids, p_firsts, p_ends) WITH ORDINALITY r (id, first, stop, span),
    LATERAL (SELECT * FROM laneway.segments_in(r.id, r.first, r.stop) i ORDER BY i.end_offset) s;
END $$;
