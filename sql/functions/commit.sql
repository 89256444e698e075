-- One group commit: many requests' appends, cursor moves and claims, and their journal row, which
-- is also the result. The caller never puts two appends to one partition, or two moves or two
-- claims of one cursor, in a commit.
--
-- Everything is locked and checked before anything is written, so a unit that fails leaves no
-- trace and costs its neighbours nothing. Locked rows are skipped and reported as busy; only with
-- `p_patient` does the commit first wait for them.
--
-- The journal's arrays have one row for each element of the argument, in order:
--   appends  verdict, lane, queue, partition, first offset, end, time in µs, ids lapsed, top priority
--   moves    verdict, group, partition, next offset, version, released
--   guards   verdict
--   riders   verdict
--   claims   see claim()
-- Verdicts: 0 done, 1 withheld because another part of its unit failed, 2 busy or changed,
-- 3 its queue, group or partition is gone, 4 its ids need a closer look, 5 nothing to claim,
-- 6 leased or otherwise stopped, 7 not due yet, 8 not needed by its pop, 9 a rider's condition
-- failed, 10 its queue or group is paused, 11 its group has all the leases it may, 12 the broker
-- must sift its messages. A plain append to a queue that is flagged for encryption gets 3 too, since
-- the queue is not as the broker knew it. `p_key_ids` are the keys that the broker can decrypt with.
--
-- The settings make every plan a chain of index probes, whatever the statistics say.
CREATE OR REPLACE FUNCTION laneway.commit(
    p_writer_id bigint, p_seq bigint, p_patient boolean,
    p_appends laneway.append[], p_segments laneway.new_segment[],
    p_extras laneway.append_extra[], p_delayed laneway.delayed_message[], p_moves laneway.move[],
    p_dead_letters laneway.new_dead_letter[], p_guards laneway.guard[], p_riders laneway.rider[],
    p_claims laneway.claim[], p_key_ids text[]
) RETURNS laneway.journal LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    v_entry laneway.journal;
    v_failed int[] := '{}';
    v_wrote boolean := cardinality(p_appends) + cardinality(p_moves) + cardinality(p_guards)
                       + cardinality(p_riders) > 0;
    v_appends record;
    v_moves record;
    v_guards record;
    v_rider laneway.rider;
    v_applied record;
    v_claims record;
BEGIN
    IF p_patient THEN
        PERFORM laneway.wait_for_rows(p_appends, p_moves);
    END IF;

    IF cardinality(p_appends) > 0 THEN
        v_appends := laneway.lock_appends(p_appends);
        v_failed := v_failed || v_appends.failed_units;
    END IF;
    IF cardinality(p_moves) > 0 THEN
        v_moves := laneway.lock_moves(p_moves);
        v_failed := v_failed || v_moves.failed_units;
    END IF;
    IF cardinality(p_guards) > 0 THEN
        v_guards := laneway.check_guards(p_guards);
        v_failed := v_failed || v_guards.failed_units;
        v_entry.guards := v_guards.verdicts;
    END IF;
    -- Nothing else can fail a unit now, so each rider is written as soon as it has been checked.
    FOREACH v_rider IN ARRAY p_riders LOOP
        IF v_rider.unit = ANY (v_failed) THEN
            SELECT 1 AS verdict, NULL::text AS results INTO v_applied;
        ELSE
            SELECT * INTO v_applied FROM laneway.apply_rider(v_rider, p_patient);
        END IF;
        IF v_applied.verdict <> 0 THEN
            v_failed := array_append(v_failed, v_rider.unit);
        END IF;
        v_entry.riders := array_append(v_entry.riders, v_applied.verdict);
        v_entry.rider_results := array_append(v_entry.rider_results, v_applied.results);
    END LOOP;

    IF cardinality(p_guards) > 0 THEN
        PERFORM laneway.spend_rows(p_guards, v_failed);
    END IF;
    IF cardinality(p_appends) > 0 THEN
        v_entry.appends := laneway.write_appends(p_appends, v_appends.slots, p_segments, v_failed);
    END IF;
    IF cardinality(p_extras) > 0 THEN
        PERFORM laneway.write_extras(p_appends, v_appends.slots, p_extras, p_delayed, v_failed);
    END IF;
    IF cardinality(p_moves) > 0 THEN
        v_entry.moves := laneway.write_moves(p_moves, v_moves.tids, v_failed);
    END IF;
    IF cardinality(p_dead_letters) > 0 THEN
        PERFORM laneway.write_dead_letters(p_dead_letters, v_failed);
    END IF;
    IF cardinality(p_claims) > 0 THEN
        v_claims := laneway.claim(p_claims, p_key_ids);
        v_entry.claims := v_claims.outcomes;
        v_entry.claimed_names := v_claims.names;
        v_entry.claimed_counts := v_claims.counts;
        v_wrote := v_wrote OR v_claims.wrote;
    END IF;

    -- A commit that only looked needs no flush, and uses up no sequence number.
    IF NOT v_wrote THEN
        PERFORM set_config('synchronous_commit', 'off', true);
    ELSE
        v_entry.writer_id := p_writer_id;
        v_entry.seq := p_seq;
        v_entry.written_at := clock_timestamp();
        v_entry.is_void := false;
        INSERT INTO laneway.journal SELECT v_entry.*;
    END IF;
    RETURN v_entry;
END $$;

-- Queues for the rows of a unit that keeps finding them locked, for as long as lock_timeout
-- allows. Partitions come before cursors, each in key order, so that waiters cannot deadlock.
CREATE OR REPLACE FUNCTION laneway.wait_for_rows(p_appends laneway.append[], p_moves laneway.move[])
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    PERFORM FROM (SELECT * FROM unnest(p_appends) ORDER BY queue_id, partition_name) a,
        LATERAL (SELECT FROM laneway.partitions p
                 WHERE p.queue_id = a.queue_id AND p.name = a.partition_name
                 FOR NO KEY UPDATE) held;
    PERFORM FROM (SELECT * FROM unnest(p_moves) ORDER BY group_id, partition_id) m,
        LATERAL (SELECT FROM laneway.cursors c
                 WHERE c.group_id = m.group_id AND c.partition_id = m.partition_id
                 FOR NO KEY UPDATE) held;
END $$;
