-- One group commit: many requests' appends, cursor moves and claims, and their journal row, which
-- is also the result. The caller never puts two appends to one partition, or two moves or two
-- claims of one cursor, in a commit.
--
-- Everything is locked and checked before anything is written, so a unit that fails leaves no
-- trace and costs its neighbours nothing. Locked rows are skipped and reported as busy; only with
-- `p_patient` does the commit first wait for them.
--
-- The journal's arrays have one row for each element of the argument, in order:
--   appends  verdict, lane, queue, partition, first offset, end, time in µs, ids lapsed
--   moves    verdict, group, partition, next offset, version, released
--   guards   verdict
--   claims   see claim()
-- Verdicts: 0 done, 1 withheld because another part of its unit failed, 2 busy or changed,
-- 3 its queue, group or partition is gone, 4 its ids need a closer look, 5 nothing to claim,
-- 6 leased, 7 not due yet, 8 not needed by its pop.
--
-- The settings make every plan a chain of index probes, whatever the statistics say.
CREATE OR REPLACE FUNCTION laneway.commit(
    p_writer_id bigint, p_seq bigint, p_patient boolean,
    p_appends laneway.append[], p_segments laneway.new_segment[], p_moves laneway.move[],
    p_dead_letters laneway.new_dead_letter[], p_guards laneway.guard[], p_claims laneway.claim[]
) RETURNS laneway.journal LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    v_entry laneway.journal;
    v_failed int[] := '{}';
    v_wrote boolean := cardinality(p_appends) + cardinality(p_moves) + cardinality(p_guards) > 0;
    v_appends record;
    v_moves record;
    v_guards record;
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
        DELETE FROM laneway.dead_letters WHERE id = ANY (ARRAY(
            SELECT g.dead_letter_id FROM unnest(p_guards) g WHERE g.unit <> ALL (v_failed)));
    END IF;

    IF cardinality(p_appends) > 0 THEN
        v_entry.appends := laneway.write_appends(p_appends, v_appends.slots, p_segments, v_failed);
    END IF;
    IF cardinality(p_moves) > 0 THEN
        v_entry.moves := laneway.write_moves(p_moves, v_moves.tids, v_failed);
    END IF;
    IF cardinality(p_dead_letters) > 0 THEN
        PERFORM laneway.write_dead_letters(p_dead_letters, v_failed);
    END IF;
    IF cardinality(p_claims) > 0 THEN
        v_claims := laneway.claim(p_claims);
        v_entry.claims := v_claims.outcomes;
        v_entry.claimed_names := v_claims.names;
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

CREATE OR REPLACE FUNCTION laneway.check_guards(
    p_guards laneway.guard[], OUT verdicts bigint[], OUT failed_units int[]
) LANGUAGE plpgsql AS $$
BEGIN
    WITH checked AS MATERIALIZED (
        SELECT g.unit, g.ordinality, CASE
            WHEN g.lease_id IS NOT NULL
                THEN EXISTS (SELECT FROM laneway.leased_cursors(g.tenant, g.lease_id) c
                             WHERE c.lease_expires_at > clock_timestamp())
            ELSE EXISTS (SELECT FROM laneway.dead_letters d WHERE d.id = g.dead_letter_id
                         FOR UPDATE SKIP LOCKED)
            END AS holds
        FROM unnest(p_guards) WITH ORDINALITY g
    )
    SELECT array_agg(CASE WHEN holds THEN 0 ELSE 3 END ORDER BY ordinality),
           array_agg(unit) FILTER (WHERE NOT holds)
    INTO verdicts, failed_units
    FROM checked;
END $$;
