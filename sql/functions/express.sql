-- The express path of commit(): the ordinary push, ack and leased pop, each checked and written by
-- one UPDATE. It takes only what the general path would have done in the same way, and leaves all
-- else to it, so it gives no verdict but "done". Each function returns rows for the journal, in no
-- set order.
--
-- Its joins say `= ANY (ARRAY[...])` because a plain `=` lets the planner walk the whole index of a
-- table that it believes to be small.

-- An UPDATE cannot skip locked rows, so this stands in: whether nobody holds a row with these
-- system columns. `p_oldest_age` is that of the oldest running transaction. A row that is taken in
-- the instant after this is waited for, and if its holder has changed it, left to the general path.
CREATE OR REPLACE FUNCTION laneway.is_unlocked(p_xmin xid, p_xmax xid, p_oldest_age int)
RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT age(p_xmax) > p_oldest_age OR p_xmax = p_xmin
$$;

CREATE OR REPLACE FUNCTION laneway.express_appends(p_appends laneway.express_append[], p_oldest_age int)
RETURNS bigint[] LANGUAGE plpgsql AS $$
DECLARE
    v_outcomes bigint[];
BEGIN
    -- The time is read after the statement's snapshot, so nothing has changed the row since then.
    WITH advanced AS (
        UPDATE laneway.partitions p
        SET head = p.head + a.message_count,
            stored_bytes = p.stored_bytes + length(a.body),
            segment_count = p.segment_count + 1,
            widest_bytes = greatest(p.widest_bytes, a.widest_bytes),
            oldest_at = coalesce(p.oldest_at, greatest(q.read_at, p.newest_at)),
            newest_at = greatest(q.read_at, p.newest_at)
        FROM unnest(p_appends) a,
        LATERAL (SELECT dedup_window_s, clock_timestamp() AS read_at FROM laneway.queues
                 WHERE id = a.queue_id AND (a.key_id IS NOT NULL OR NOT is_encrypted) OFFSET 0) q
        WHERE p.id = ANY (ARRAY[a.partition_id])
          AND laneway.is_unlocked(p.xmin, p.xmax, p_oldest_age)
          AND CASE WHEN p.queue_id <> a.queue_id OR p.name <> a.partition_name THEN false
                   WHEN q.dedup_window_s = 0 THEN true
                   WHEN p.delayed_at IS NULL AND a.cleared_end = p.head
                        AND a.cleared_window_s = q.dedup_window_s THEN true
                   ELSE NOT laneway.may_repeat_any(a.partition_id, p.tail, p.head, p.delayed_at,
                       CASE WHEN a.cleared_window_s = q.dedup_window_s THEN a.cleared_end END,
                       q.dedup_window_s, a.id_hashes) END
        RETURNING a.lane, p.queue_id, p.id, p.head - a.message_count AS first_offset, p.head,
                  p.newest_at, a.raw_bytes, a.id_hashes, a.key_id, a.body
    ), stored AS (
        INSERT INTO laneway.segments
            (partition_id, first_offset, end_offset, created_at, raw_bytes, id_hashes, key_id, body)
        SELECT id, first_offset, head, newest_at, raw_bytes, id_hashes, key_id, body FROM advanced
    )
    SELECT array_agg(ARRAY[0, lane, queue_id, id, first_offset, head, laneway.unix_micros(newest_at),
                           0::bigint, 0::bigint])
    INTO v_outcomes FROM advanced;
    RETURN v_outcomes;
END $$;

-- Whether an id may repeat one that the broker has not cleared: a delayed one, or another broker's.
CREATE OR REPLACE FUNCTION laneway.may_repeat_any(
    p_partition_id bigint, p_tail bigint, p_head bigint, p_delayed_at timestamptz,
    p_cleared_end bigint, p_window_s int, p_hashes bytea
) RETURNS boolean LANGUAGE plpgsql VOLATILE AS $$
DECLARE
    v_since CONSTANT timestamptz := now() - make_interval(secs => p_window_s);
BEGIN
    RETURN (p_delayed_at >= v_since) IS TRUE
               AND laneway.repeats_delayed(p_partition_id, v_since, p_hashes)
           OR laneway.may_repeat_ids(p_partition_id, p_tail, p_head, p_cleared_end, p_window_s, p_hashes);
END $$;

CREATE OR REPLACE FUNCTION laneway.express_moves(p_moves laneway.express_move[], p_oldest_age int)
RETURNS bigint[] LANGUAGE plpgsql AS $$
DECLARE
    v_now CONSTANT timestamptz := clock_timestamp();
    v_outcomes bigint[];
BEGIN
    WITH moved AS (
        UPDATE laneway.cursors c
        SET next_offset = m.next_offset, version = c.version + 1, consumed = c.consumed + m.consumed,
            lease_id = NULL, lease_end = NULL, lease_expires_at = NULL, not_before = NULL,
            held = false, sifted_offset = NULL, failures = 0, last_error = NULL
        FROM unnest(p_moves) m
        WHERE c.group_id = ANY (ARRAY[m.group_id]) AND c.partition_id = m.partition_id
          AND c.version = m.version AND (NOT m.needs_live_lease OR c.lease_expires_at > v_now)
          AND laneway.is_unlocked(c.xmin, c.xmax, p_oldest_age)
          AND (SELECT true FROM laneway.groups WHERE id = m.group_id)
        RETURNING ARRAY[0, c.group_id, c.partition_id, c.next_offset, c.version, 1] AS outcome
    )
    SELECT array_agg(outcome) INTO v_outcomes FROM moved;
    RETURN v_outcomes;
END $$;

-- Takes each partition's share, where that is a first delivery to which none of narrow_claim()
-- applies. The shares of a pop fit in its batch, and in one MiB of its reply, so its claims need not
-- be taken in order. `places` are those of the claims that it took.
CREATE OR REPLACE FUNCTION laneway.express_claims(
    p_claims laneway.claim[], p_oldest_age int,
    OUT outcomes bigint[], OUT names text[], OUT places bigint[]
) LANGUAGE plpgsql AS $$
DECLARE
    v_now CONSTANT timestamptz := clock_timestamp();
BEGIN
    WITH taken AS (
        UPDATE laneway.cursors c
        SET version = c.version + 1,
            lease_id = k.lease_id,
            lease_end = least(p.head, c.next_offset + k.share),
            lease_expires_at = v_now + coalesce(k.lease_s, g.lease_s) * interval '1 s',
            delivery_counts = ARRAY[least(p.head, c.next_offset + k.share), 1],
            expiries = 0,
            fenced = false
        FROM unnest(p_claims) WITH ORDINALITY k,
        LATERAL (SELECT q.tenant, q.lease_s, 300 + octet_length(g.name) + octet_length(q.name) AS overhead
                 FROM laneway.groups g, LATERAL (
                     SELECT tenant, lease_s, name FROM laneway.queues
                     WHERE id = g.queue_id AND NOT paused AND NOT was_encrypted
                       AND greatest(delay_s, window_s, max_deliveries) = 0 OFFSET 0) q
                 WHERE g.id = k.group_id AND NOT g.paused AND g.max_leases IS NULL
                   AND g.header_filter IS NULL AND g.partition_like IS NULL AND g.stop_at IS NULL
                 OFFSET 0) g,
        LATERAL (SELECT name, head, greatest(tail, addressed_end, expiring_end) AS ordinary_from,
                        widest_bytes::bigint + octet_length(name) + g.overhead AS message_bytes
                 FROM laneway.partitions
                 WHERE id = k.partition_id AND NOT paused AND priority_ends IS NULL OFFSET 0) p
        WHERE c.group_id = ANY (ARRAY[k.group_id]) AND c.partition_id = k.partition_id
          AND c.next_offset >= p.ordinary_from AND c.next_offset < p.head
          AND (k.may_cut OR p.head - c.next_offset <= k.share)
          AND least(p.head - c.next_offset, k.share) * p.message_bytes <= 1048576::bigint * k.share / k.batch
          AND c.lease_id IS NULL AND NOT c.held AND NOT c.paused
          AND (c.not_before > v_now OR c.delivery_counts[1] > c.next_offset) IS NOT TRUE
          AND laneway.is_unlocked(c.xmin, c.xmax, p_oldest_age)
        RETURNING ARRAY[0, c.group_id, c.partition_id, c.next_offset, c.lease_end, p.head, c.version,
                        coalesce(k.lease_s, g.lease_s) * 1000::bigint, 1, c.failures, 0, 0,
                        (c.lease_end - c.next_offset) * p.message_bytes] AS outcome,
                  p.name, k.ordinality, c.lease_id, g.tenant, k.worker, c.group_id, c.partition_id
    ), recorded AS (
        INSERT INTO laneway.leases (id, tenant, created_at, worker, group_ids, partition_ids)
        SELECT lease_id, tenant, v_now, worker, array_agg(group_id), array_agg(partition_id)
        FROM taken GROUP BY lease_id, tenant, worker
    )
    SELECT array_agg(outcome), array_agg(name), array_agg(ordinality) INTO outcomes, names, places
    FROM taken;
END $$;

-- The claims that express_claims() left, with what remains of their pops' room.
CREATE OR REPLACE FUNCTION laneway.claims_left(
    p_claims laneway.claim[], p_outcomes bigint[], p_places bigint[]
) RETURNS laneway.claim[] LANGUAGE plpgsql AS $$
DECLARE
    -- By place, and by unit.
    v_is_taken boolean[];
    v_messages bigint[];
    v_partitions int[];
    v_left laneway.claim[] := '{}';
    k laneway.claim;
BEGIN
    IF p_places IS NULL THEN
        RETURN p_claims;
    END IF;
    FOR i IN 1..cardinality(p_places) LOOP
        k := p_claims[p_places[i]];
        v_is_taken[p_places[i]] := true;
        v_messages[k.unit] := coalesce(v_messages[k.unit], 0) + p_outcomes[i][5] - p_outcomes[i][4];
        v_partitions[k.unit] := coalesce(v_partitions[k.unit], 0) + 1;
    END LOOP;
    FOR i IN 1..cardinality(p_claims) LOOP
        CONTINUE WHEN v_is_taken[i];
        k := p_claims[i];
        IF v_partitions[k.unit] > 0 THEN
            k.batch := k.batch - v_messages[k.unit];
            k.max_partitions := k.max_partitions - v_partitions[k.unit];
            k.holds_messages := true;
        END IF;
        v_left := array_append(v_left, k);
    END LOOP;
    RETURN v_left;
END $$;
