-- One group commit: many requests' appends, cursor moves and claims, and their journal row, which
-- is also the result. The caller never puts two appends to one partition, or two moves or two
-- claims of one cursor, in a commit.
--
-- A unit that fails leaves no trace and costs its neighbours nothing. Locked rows are skipped and
-- reported as busy; only with `p_patient` does the commit first wait for them.
--
-- The journal's arrays have one row for each element of the arguments. Those of guards and riders
-- are in order. An express append or move that was not done has none, and is to be sent again as a
-- general one.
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
-- The arguments from `p_patient` on are given all together, or not at all.
-- The settings make every plan a chain of index probes, whatever the statistics say.
CREATE OR REPLACE FUNCTION laneway.commit(
    p_writer_id bigint, p_seq bigint, p_key_ids text[], p_express_appends laneway.express_append[],
    p_express_moves laneway.express_move[], p_express_claims laneway.claim[],
    p_patient boolean = NULL, p_appends laneway.append[] = NULL,
    p_segments laneway.new_segment[] = NULL, p_extras laneway.append_extra[] = NULL,
    p_delayed laneway.delayed_message[] = NULL, p_moves laneway.move[] = NULL,
    p_dead_letters laneway.new_dead_letter[] = NULL, p_guards laneway.guard[] = NULL,
    p_riders laneway.rider[] = NULL, p_claims laneway.claim[] = NULL
) RETURNS laneway.journal LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    v_oldest_age CONSTANT int := age(pg_snapshot_xmin(pg_current_snapshot())::xid);
    v_entry laneway.journal;
    v_wrote boolean;
    v_express record;
    v_claims record;
BEGIN
    IF cardinality(p_appends) + cardinality(p_moves) + cardinality(p_guards) + cardinality(p_riders) > 0 THEN
        v_entry := laneway.write_units(p_patient, p_appends, p_segments, p_extras, p_delayed, p_moves,
                                       p_dead_letters, p_guards, p_riders);
        v_wrote := true;
    END IF;
    IF cardinality(p_express_appends) > 0 THEN
        v_entry.appends := v_entry.appends || laneway.express_appends(p_express_appends, v_oldest_age);
    END IF;
    IF cardinality(p_express_moves) > 0 THEN
        v_entry.moves := v_entry.moves || laneway.express_moves(p_express_moves, v_oldest_age);
    END IF;
    IF cardinality(p_express_claims) > 0 THEN
        v_express := laneway.express_claims(p_express_claims, v_oldest_age);
        v_entry.claims := v_express.outcomes;
        v_entry.claimed_names := v_express.names;
        v_wrote := v_wrote OR v_express.places IS NOT NULL;
        IF cardinality(v_express.places) IS DISTINCT FROM cardinality(p_express_claims) THEN
            p_claims := p_claims
                        || laneway.claims_left(p_express_claims, v_express.outcomes, v_express.places);
        END IF;
    END IF;
    IF cardinality(p_claims) > 0 THEN
        v_claims := laneway.claim(p_claims, p_key_ids);
        v_wrote := v_wrote OR v_claims.wrote;
        v_entry.claims := v_claims.outcomes || v_entry.claims;
        v_entry.claimed_names := v_claims.names || v_entry.claimed_names;
        v_entry.claimed_counts := v_claims.counts;
    END IF;

    IF v_wrote OR v_entry.appends IS NOT NULL OR v_entry.moves IS NOT NULL THEN
        v_entry.writer_id := p_writer_id;
        v_entry.seq := p_seq;
        INSERT INTO laneway.journal VALUES (
            p_writer_id, p_seq, clock_timestamp(), false, v_entry.appends, v_entry.moves,
            v_entry.guards, v_entry.riders, v_entry.rider_results, v_entry.claims,
            v_entry.claimed_names, v_entry.claimed_counts);
    ELSE
        -- A commit that only looked needs no flush, and uses up no sequence number.
        PERFORM set_config('synchronous_commit', 'off', true);
    END IF;
    RETURN v_entry;
END $$;

-- The general path of writes. Everything is locked and checked before anything is written, so the
-- parts of a unit stand or fall together.
CREATE OR REPLACE FUNCTION laneway.write_units(
    p_patient boolean, p_appends laneway.append[], p_segments laneway.new_segment[],
    p_extras laneway.append_extra[], p_delayed laneway.delayed_message[], p_moves laneway.move[],
    p_dead_letters laneway.new_dead_letter[], p_guards laneway.guard[], p_riders laneway.rider[]
) RETURNS laneway.journal LANGUAGE plpgsql AS $$
DECLARE
    v_entry laneway.journal;
    v_failed int[] := '{}';
    v_appends record;
    v_moves record;
    v_guards record;
    v_rider laneway.rider;
    v_applied record;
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
