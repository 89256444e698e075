-- Gives each pop the messages after its group's cursor in the partitions it names, in that order,
-- until its batch, its number of partitions or its reply is full.
--
-- One statement reads and locks and one writes. The loop between them runs no statement for an
-- ordinary claim, and unlike one large plan it costs nothing for the cases that do not arise.
--
-- One outcome for each claim: verdict (see commit()), group, partition, first offset, end, head,
-- cursor version, milliseconds until it is worth another try, whether it is leased, failures, and
-- the top priority from the first offset on and from the end on. `counts` has the delivery_counts,
-- in binary, of each claim that delivers a message again.
CREATE OR REPLACE FUNCTION laneway.claim(
    p_claims laneway.claim[], p_key_ids text[],
    OUT outcomes bigint[], OUT names text[], OUT counts bytea[], OUT wrote boolean
) LANGUAGE plpgsql AS $$
DECLARE
    c_done CONSTANT int := 0;
    c_busy CONSTANT int := 2;
    c_gone CONSTANT int := 3;
    c_empty CONSTANT int := 5;
    c_leased CONSTANT int := 6;
    c_spare CONSTANT int := 8;
    c_paused CONSTANT int := 10;
    c_sift CONSTANT int := 12;
    v_now CONSTANT timestamptz := clock_timestamp();
    r record;
    k laneway.claim;
    q laneway.queues;
    g laneway.groups;
    p laneway.partitions;
    o laneway.claim_outcome;
    v_outcomes laneway.claim_outcome[] := '{}';
    -- Whether the queue or group in hand has any setting that narrow_claim() applies.
    v_is_special boolean;
    v_admitted uuid[];
    v_unreadable bigint;
    -- What is left for the pop in hand.
    v_unit int;
    v_messages bigint;
    v_partitions int;
    v_bytes bigint;
    v_overhead int;
    v_has_any boolean;
    v_has_suspect boolean;
BEGIN
    FOR r IN
        SELECT claim, c.*,
               (SELECT x FROM laneway.partitions x WHERE x.id = claim.partition_id) AS partition
        FROM unnest(p_claims) claim
        LEFT JOIN LATERAL (
            SELECT ctid AS tid, next_offset, version, lease_end, failures, delivery_counts,
                   greatest(lease_expires_at, not_before) AS blocked_until,
                   held OR paused AS is_stopped
            FROM laneway.cursors
            WHERE group_id = claim.group_id AND partition_id = claim.partition_id
            FOR NO KEY UPDATE SKIP LOCKED) c ON true
    LOOP
        k := r.claim;
        p := r.partition;
        IF k.group_id IS DISTINCT FROM g.id THEN
            SELECT * INTO g FROM laneway.groups WHERE id = k.group_id;
            SELECT * INTO q FROM laneway.queues WHERE id = g.queue_id;
            v_is_special := greatest(q.delay_s, q.window_s, q.max_deliveries, g.max_leases) > 0
                            OR g.header_filter IS NOT NULL OR g.stop_at IS NOT NULL OR q.was_encrypted;
        END IF;
        IF k.unit IS DISTINCT FROM v_unit THEN
            v_unit := k.unit;
            v_messages := k.batch;
            v_partitions := k.max_partitions;
            -- The express path may have taken one MiB of the reply.
            v_bytes := CASE WHEN k.holds_messages THEN 15 ELSE 16 END * 1024 * 1024;
            v_has_any := k.holds_messages;
            v_has_suspect := false;
        END IF;

        o := ROW(NULL, r.tid, q.tenant, k.group_id, k.partition_id, NULL,
                 laneway.group_position(g, p, r.next_offset), NULL, p.head,
                 coalesce(r.version, 0), k.lease_id, k.worker, r.blocked_until, r.failures, 0, 0,
                 NULL, false, 0);
        IF q.id IS NULL OR p.id IS NULL THEN
            o.verdict := c_gone;
        ELSIF q.paused OR g.paused THEN
            o.verdict := c_paused;
        ELSIF o.tid IS NULL AND laneway.has_cursor(g.id, p.id) THEN
            o.verdict := c_busy;
        ELSIF p.paused OR r.is_stopped THEN
            -- Whatever ends this is announced.
            o.verdict := c_leased;
            o.until := v_now + interval '1 hour';
        ELSIF o.until > v_now THEN
            o.verdict := c_leased;
        ELSIF o.first_offset IS NULL OR o.first_offset >= p.head THEN
            o.verdict := c_empty;
        ELSIF v_has_suspect
              OR (least(v_messages, v_partitions, v_bytes) <= 0 AND k.sifted_end IS NULL) THEN
            o.verdict := c_spare;
        ELSIF o.tid IS NULL THEN
            o.tid := laneway.create_cursor(g.id, p.id, o.first_offset);
            o.verdict := CASE WHEN o.tid IS NULL THEN c_busy END;
        END IF;

        IF o.verdict IS NULL THEN
            -- What a reply spends on each message beside its frame.
            v_overhead := 300 + octet_length(p.name) + octet_length(g.name) + octet_length(q.name);
            o.end_offset := least(p.head, o.first_offset + v_messages);
            IF v_is_special OR k.sifted_end IS NOT NULL
               OR o.first_offset < greatest(p.addressed_end, p.expiring_end)
               OR (o.end_offset - o.first_offset) * (p.widest_bytes + v_overhead) > v_bytes THEN
                o := laneway.narrow_claim(o, k, q, g, p, r.delivery_counts, r.lease_end, v_bytes,
                                          v_overhead, v_now);
                -- A broker is given nothing that it has no key for. Sifting tells it which it lacks.
                IF q.was_encrypted AND o.verdict IS NULL AND k.sifted_end IS NULL THEN
                    v_unreadable := laneway.first_unreadable(p.id, o.first_offset, o.end_offset, p_key_ids);
                    IF v_unreadable <= o.first_offset THEN
                        o.verdict := c_sift;
                    ELSE
                        o.end_offset := least(o.end_offset, v_unreadable);
                    END IF;
                END IF;
                IF o.is_suspect AND v_has_any THEN
                    o.verdict := c_spare;
                END IF;
                IF o.verdict IS NULL AND g.max_leases IS NOT NULL AND k.lease_id IS NOT NULL THEN
                    o.verdict := laneway.admit_lease(q.tenant, g.id, k.lease_id, v_admitted);
                    v_admitted := v_admitted || CASE WHEN o.verdict IS NULL THEN ARRAY[k.lease_id] END;
                END IF;
            END IF;
        END IF;
        -- A partition that is to be sifted keeps its share, which the broker comes back for. It has
        -- then done the counting itself.
        IF coalesce(o.verdict, c_sift) = c_sift THEN
            v_has_any := true;
            v_has_suspect := o.is_suspect;
            IF k.sifted_end IS NULL THEN
                v_messages := v_messages - (o.end_offset - o.first_offset);
                v_bytes := v_bytes - (o.end_offset - o.first_offset) * (p.widest_bytes + v_overhead);
                v_partitions := v_partitions - 1;
            END IF;
        END IF;
        IF o.verdict IS NULL THEN
            o.verdict := c_done;
            o.name := p.name;
            o.bytes := (o.end_offset - o.first_offset) * (p.widest_bytes + v_overhead);
            IF o.bytes > 1024 * 1024 THEN
                SELECT least(o.bytes, sum(raw_bytes) + (o.end_offset - o.first_offset) * v_overhead)
                INTO o.bytes FROM laneway.segments_in(p.id, o.first_offset, o.end_offset);
            END IF;
            o.version := o.version + 1;
            o.until := v_now + coalesce(k.lease_s, q.lease_s) * interval '1 s';
            o.delivery_counts := CASE WHEN r.delivery_counts[1] > o.first_offset
                THEN laneway.count_delivery(r.delivery_counts, o.first_offset, o.end_offset) END;
        END IF;
        IF p.priority_ends IS NOT NULL THEN
            o.priority := laneway.top_priority(p.priority_ends, o.first_offset);
            o.rest_priority := laneway.top_priority(p.priority_ends, o.end_offset);
        END IF;
        v_outcomes := array_append(v_outcomes, o);
    END LOOP;

    WITH updated AS (
        UPDATE laneway.cursors c
        SET next_offset = CASE WHEN w.lease_id IS NULL THEN w.end_offset ELSE w.first_offset END,
            version = w.version,
            consumed = c.consumed
                       + CASE WHEN w.lease_id IS NULL THEN w.end_offset - w.first_offset ELSE 0 END,
            lease_id = w.lease_id,
            lease_end = CASE WHEN w.lease_id IS NOT NULL THEN w.end_offset END,
            lease_expires_at = CASE WHEN w.lease_id IS NOT NULL THEN w.until END,
            delivery_counts = coalesce(w.delivery_counts, ARRAY[w.end_offset, 1]),
            failures = CASE WHEN w.lease_id IS NULL THEN 0 ELSE c.failures END,
            expiries = CASE WHEN c.lease_id IS NULL THEN 0 ELSE c.expiries + 1 END,
            fenced = false
        FROM unnest(v_outcomes) w
        WHERE c.ctid = w.tid AND w.verdict = c_done
    ), recorded AS (
        INSERT INTO laneway.leases AS l (id, tenant, created_at, worker, group_ids, partition_ids)
        SELECT lease_id, tenant, v_now, worker, array_agg(group_id), array_agg(partition_id)
        FROM unnest(v_outcomes)
        WHERE verdict = c_done AND lease_id IS NOT NULL
        GROUP BY lease_id, tenant, worker
        -- A pop that had to sift comes twice.
        ON CONFLICT (id) DO UPDATE SET group_ids = l.group_ids || excluded.group_ids,
                                       partition_ids = l.partition_ids || excluded.partition_ids
    )
    SELECT array_agg(ARRAY[verdict, group_id, partition_id, first_offset, end_offset, head, version,
                           ceil(date_part('epoch', until - v_now) * 1000)::bigint,
                           (lease_id IS NOT NULL)::int, failures, priority, rest_priority, bytes]),
           array_agg(name), array_agg(array_send(delivery_counts)), bool_or(verdict = c_done)
    INTO outcomes, names, counts, wrote
    FROM unnest(v_outcomes);
END $$;

-- Applies the rarer rules to a claim that would take from o.first_offset to o.end_offset: it comes
-- back shorter, or with a verdict. `p_expired_end` is the end of a batch whose lease has expired.
CREATE OR REPLACE FUNCTION laneway.narrow_claim(
    INOUT o laneway.claim_outcome, k laneway.claim, q laneway.queues, g laneway.groups,
    p laneway.partitions, p_counts bigint[], p_expired_end bigint, p_room_bytes bigint,
    p_overhead_bytes int, p_now timestamptz
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    c_leased CONSTANT int := 6;
    c_not_due CONSTANT int := 7;
    c_sift CONSTANT int := 12;
    v_deliveries CONSTANT bigint := laneway.deliveries_of(p_counts, o.first_offset);
    v_stop CONSTANT bigint := laneway.group_stop(g, p);
    v_expiring bigint;
BEGIN
    IF o.first_offset >= v_stop THEN
        -- Whatever ends this is announced.
        o.verdict := c_leased;
        o.until := p_now + interval '1 hour';
        RETURN;
    END IF;
    o.end_offset := least(o.end_offset, v_stop);

    IF greatest(q.delay_s, q.window_s) > 0 THEN
        o.until := laneway.due_time(p.id, o.first_offset, p.head, p.newest_at, q.delay_s,
                                    q.window_s, k.on_queue_route);
        IF o.until > p_now THEN
            -- More messages can end a window early, but not a delay.
            o.verdict := CASE WHEN q.window_s > 0 THEN c_not_due ELSE c_leased END;
            RETURN;
        END IF;
    END IF;

    IF k.sifted_end IS NOT NULL THEN
        o.end_offset := k.sifted_end;
        IF k.sifted_first <> o.first_offset OR k.sifted_until <= p_now OR k.sifted_end > v_stop THEN
            o.verdict := c_sift;
        END IF;
    ELSIF g.header_filter IS NOT NULL THEN
        o.verdict := c_sift;
    ELSE
        IF q.delay_s > 0 OR o.first_offset < p.addressed_end
           OR (o.end_offset - o.first_offset) * (p.widest_bytes + p_overhead_bytes) > p_room_bytes THEN
            o.end_offset := laneway.span_end(p.id, g.name, o.first_offset, o.end_offset, p_room_bytes,
                p_overhead_bytes, laneway.after(p_now, nullif(q.delay_s, 0) * -1000::bigint));
        END IF;
        IF o.first_offset < p.expiring_end THEN
            v_expiring := laneway.first_expiring(p.id, o.first_offset, o.end_offset, p_now);
            o.verdict := CASE WHEN v_expiring IS NOT NULL THEN c_sift END;
        END IF;
    END IF;

    -- A message that keeps coming back goes alone, so that an expiry can be blamed on it.
    IF q.max_deliveries > 0 AND v_deliveries >= least(2, greatest(q.max_deliveries - 1, 1)) THEN
        o.end_offset := o.first_offset + 1;
        o.is_suspect := true;
        IF v_deliveries >= q.max_deliveries AND p_expired_end = o.end_offset THEN
            o.verdict := c_sift;
        END IF;
    END IF;
END $$;
