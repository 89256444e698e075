-- A message's status, which is not stored. The first that applies wins:
--   dead_letter  some group has a dead letter for it
--   completed    every named group it is meant for is past it; with none, queue mode is
--   processing   some lease on its partition is live
--   pending

-- The offset before which a partition's messages for that audience are completed.
CREATE OR REPLACE FUNCTION laneway.partition_progress(p laneway.partitions, p_audience text[])
RETURNS TABLE (completed_end bigint, is_leased boolean) LANGUAGE sql STABLE AS $$
    SELECT coalesce(min(k.next_offset) FILTER (WHERE addressed AND k.is_named),
                    min(k.next_offset) FILTER (WHERE addressed), 0),
           count(k.leased_until) > 0
    FROM laneway.groups g, laneway.group_place(g, p) k,
    LATERAL (SELECT p_audience IS NULL OR g.name = ANY (p_audience) AS addressed) a
    WHERE g.queue_id = p.queue_id
$$;

-- The offsets of a partition that have a status. They may reach beyond the retained ones.
CREATE OR REPLACE FUNCTION laneway.offsets_with_status(p laneway.partitions, p_status text)
RETURNS TABLE (offsets int8multirange) LANGUAGE sql STABLE AS $$
    SELECT CASE
        WHEN p_status = 'dead_letter' THEN dead.offsets
        WHEN p_status = 'completed' THEN completed.offsets - dead.offsets
        WHEN p_status = CASE WHEN plain.is_leased THEN 'processing' ELSE 'pending' END
            THEN '{(,)}' - completed.offsets - dead.offsets
        ELSE '{}' END
    FROM laneway.partition_progress(p, NULL) plain,
         (SELECT coalesce(range_agg(int8range(message_offset, message_offset + 1)), '{}') AS offsets
          FROM laneway.dead_letters WHERE partition_id = p.id) dead,
    LATERAL (SELECT int8multirange(int8range(0, plain.completed_end))
                    - coalesce(range_agg(int8range(s.first_offset, s.end_offset)), '{}')
                    + coalesce(range_agg(int8range(s.first_offset, s.end_offset)
                                         * int8range(0, own.completed_end)), '{}') AS offsets
             FROM laneway.segments s, laneway.partition_progress(p, s.audience) own
             WHERE p.addressed_end > p.tail AND s.partition_id = p.id
               AND s.audience IS NOT NULL) completed
$$;

-- One stored message: the segment that holds it, its status, its newest dead letter if it has
-- any, and the groups that it is meant for.
CREATE OR REPLACE FUNCTION laneway.message_state(p laneway.partitions, p_offset bigint)
RETURNS TABLE (segment_first bigint, segment_end bigint, raw_bytes int, created_at timestamptz,
               is_encrypted boolean, id_hash bytea, status text, error bytea, failures int, named_groups bigint,
               consumed_by bigint, has_queue_mode boolean, queue_mode_lease timestamptz, groups json)
LANGUAGE sql STABLE AS $$
    SELECT s.first_offset, s.end_offset, s.raw_bytes, s.created_at, s.key_id IS NOT NULL, s.id_hash,
           CASE WHEN d.failures IS NOT NULL THEN 'dead_letter'
                WHEN p_offset < progress.completed_end THEN 'completed'
                WHEN progress.is_leased THEN 'processing' ELSE 'pending' END,
           d.error, coalesce(d.failures, 0), readers.*
    FROM (SELECT first_offset, end_offset, raw_bytes, created_at, key_id, audience,
                 substring(id_hashes FROM (p_offset - first_offset)::int * 16 + 1 FOR 16) AS id_hash
          FROM laneway.segments WHERE partition_id = p.id AND end_offset > p_offset
          ORDER BY end_offset LIMIT 1) s
    LEFT JOIN LATERAL (SELECT error, failures FROM laneway.dead_letters
                       WHERE partition_id = p.id AND id_hash = s.id_hash AND message_offset = p_offset
                       ORDER BY failed_at DESC LIMIT 1) d ON true,
    laneway.partition_progress(p, s.audience) progress,
    LATERAL (SELECT count(*) FILTER (WHERE k.is_named) AS named_groups,
                    count(*) FILTER (WHERE k.is_named AND k.next_offset > p_offset) AS consumed_by,
                    count(*) FILTER (WHERE NOT k.is_named) > 0 AS has_queue_mode,
                    min(k.leased_until) FILTER (WHERE NOT k.is_named) AS queue_mode_lease,
                    coalesce(json_agg(json_build_object(
                        'name', g.name, 'group', g.name, 'consumed', k.next_offset > p_offset,
                        'leaseExpiresAt', laneway.iso_time(k.leased_until)) ORDER BY g.name),
                        '[]') AS groups
             FROM laneway.groups g, laneway.group_place(g, p) k
             WHERE g.queue_id = p.queue_id
               AND (s.audience IS NULL OR g.name = ANY (s.audience))) readers
$$;
