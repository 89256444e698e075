-- The survey's schedule. A pass counts one queue, a slice at a time, and queues take turns by the
-- slice, so a large one holds up no other. All rests grow with the time that the work took.

-- The least time between two passes over a queue.
CREATE OR REPLACE FUNCTION laneway.survey_interval(p_is_watched boolean)
RETURNS interval LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN p_is_watched THEN interval '1 s' ELSE interval '10 s' END
$$;

-- How many times as long as a step took the survey then rests. Being watched does not hurry it while
-- the cell is busy, so that open consoles take nothing from its messages.
CREATE OR REPLACE FUNCTION laneway.survey_rest_factor(p_is_watched boolean)
RETURNS int LANGUAGE plpgsql STABLE AS $$
DECLARE
    c_busy_rate CONSTANT int := 20000;
BEGIN
    RETURN CASE WHEN p_is_watched AND NOT EXISTS (
        SELECT FROM laneway.traffic
        WHERE step_s = 1 AND queue_id = 0 AND group_id = 0 AND bucket > now() - interval '5 s'
        GROUP BY bucket HAVING sum(pushed + consumed) >= c_busy_rate) THEN 4 ELSE 19 END;
END $$;

-- When each queue's next slice is to be counted. While nobody watches, a queue that has nothing
-- waiting and shows no sign of change is left for as long as the largest, so an idle cell stays idle.
CREATE OR REPLACE FUNCTION laneway.survey_schedule(p_is_watched boolean)
RETURNS TABLE (queue_id bigint, visited_at timestamptz, due_at timestamptz) LANGUAGE sql STABLE AS $$
    SELECT q.id, s.visited_at,
           CASE WHEN s.as_of IS NULL OR s.next_name IS NOT NULL OR s.visited_at > clock_timestamp() THEN now()
                WHEN NOT p_is_watched AND s.lag + s.leases + s.timers + s.delayed = 0
                     -- The margins cover what was on its way during the pass.
                     AND s.as_of - interval '5 s' > (
                         SELECT coalesce((SELECT written_at FROM laneway.journal WHERE writer_id = 0
                                          ORDER BY seq DESC LIMIT 1), '-infinity'))
                     AND q.id NOT IN (SELECT queue_id FROM laneway.survey_findings UNION ALL
                                      SELECT queue_id FROM laneway.removals WHERE minute > now() - interval '2 min')
                     AND NOT EXISTS (
                         SELECT FROM laneway.traffic t
                         WHERE (t.step_s, t.queue_id, t.group_id, t.tenant) = (60, q.id, 0, q.tenant)
                           AND t.bucket > s.as_of - interval '70 s'
                           AND t.push_requests + t.pushed + t.delivered + t.consumed > 0 OFFSET 0)
                     AND NOT EXISTS (SELECT FROM laneway.groups
                                     WHERE queue_id = q.id AND created_at > s.as_of - interval '5 s' OFFSET 0)
                     AND NOT EXISTS (SELECT FROM laneway.timers
                                     WHERE tenant = q.tenant AND queue = q.name AND timer_key IS NOT NULL OFFSET 0)
                THEN s.visited_at + interval '5 min'
                ELSE s.visited_at + greatest(laneway.survey_interval(p_is_watched),
                    CASE WHEN p_is_watched THEN least(s.cost * 10, interval '20 s')
                         ELSE least(s.cost * 100, interval '5 min') END) END
    FROM laneway.queues q LEFT JOIN laneway.survey_queues s ON s.queue_id = q.id
$$;

-- Counts a queue's next slice. At the end of a pass, and now and then during a long one, it adds up
-- the figures, and returns those for history.
CREATE OR REPLACE FUNCTION laneway.visit_queue(q laneway.queues, p_is_watched boolean)
RETURNS laneway.gauge_reading[] LANGUAGE plpgsql AS $$
DECLARE
    c_began CONSTANT timestamptz := clock_timestamp();
    c_thresholds CONSTANT jsonb := laneway.thresholds_of(q.tenant);
    s laneway.survey_queues;
    v_readings laneway.gauge_reading[];
BEGIN
    INSERT INTO laneway.survey_queues (queue_id) VALUES (q.id) ON CONFLICT DO NOTHING;
    SELECT * INTO s FROM laneway.survey_queues WHERE queue_id = q.id;
    IF s.next_name IS NULL THEN
        s.began_at := now();
        s.cost := '0';
    END IF;
    s.next_name := laneway.survey_slice(q, coalesce(s.next_name, ''), c_thresholds);

    -- Just after a cut, some partitions are in no slice.
    IF s.next_name IS NULL
       OR (s.tallied_at < now() - 5 * laneway.survey_interval(p_is_watched)
           AND EXISTS (SELECT FROM laneway.survey_slices WHERE queue_id = q.id AND first_name = s.next_name))
    THEN
        v_readings := laneway.tally_queue(q, CASE WHEN s.next_name IS NULL THEN s.began_at ELSE s.as_of END);
        PERFORM laneway.keep_findings(q.id, laneway.judge_queue(q, c_thresholds));
    END IF;
    UPDATE laneway.survey_queues
    SET next_name = s.next_name, began_at = s.began_at, visited_at = clock_timestamp(),
        cost = s.cost + (clock_timestamp() - c_began)
    WHERE queue_id = q.id;
    RETURN v_readings;
END $$;

-- Deletes the rows of queues and groups that are gone, and snoozes that have ended.
CREATE OR REPLACE FUNCTION laneway.sweep_survey()
RETURNS void LANGUAGE plpgsql SET enable_seqscan = on AS $$
BEGIN
    WITH gone AS (
        DELETE FROM laneway.survey_queues s
        WHERE NOT EXISTS (SELECT FROM laneway.queues WHERE id = s.queue_id) RETURNING queue_id
    ), slices AS (
        DELETE FROM laneway.survey_slices WHERE queue_id = ANY (ARRAY(TABLE gone))
    )
    DELETE FROM laneway.survey_findings WHERE queue_id = ANY (ARRAY(TABLE gone));
    DELETE FROM laneway.survey_groups s WHERE NOT EXISTS (SELECT FROM laneway.groups WHERE id = s.group_id);
    DELETE FROM laneway.unread_losses s WHERE NOT EXISTS (SELECT FROM laneway.groups WHERE id = s.group_id);
    DELETE FROM laneway.finding_snoozes WHERE until < now();
END $$;

-- Does what is due, for about 40 ms at most, and returns the milliseconds until it is worth calling
-- again. One broker works at a time. The survey takes at most a fifth of the time of one connection
-- if someone is looking through the caller, and otherwise, or if the cell is busy, a twentieth.
CREATE OR REPLACE FUNCTION laneway.survey_step(p_is_watched boolean)
RETURNS bigint LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off
SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    c_lock_class CONSTANT int := x'4c53'::int;
    c_stop_at CONSTANT timestamptz := now() + interval '40 ms';
    c_rest_factor CONSTANT int := laneway.survey_rest_factor(p_is_watched);
    c_interval CONSTANT interval := laneway.survey_interval(p_is_watched);
    -- Taking in what is nearly due keeps small queues together in one step.
    c_due_by CONSTANT timestamptz := now() + c_interval / 4;
    v_pace laneway.survey_pace;
    v_next_at timestamptz;
    v_readings laneway.gauge_reading[] := '{}';
    q laneway.queues;
BEGIN
    IF NOT pg_try_advisory_xact_lock(c_lock_class, 1) THEN
        RETURN date_part('epoch', c_interval / 4) * 1000;
    END IF;
    PERFORM set_config('synchronous_commit', 'off', true);
    SELECT * INTO v_pace FROM laneway.survey_pace WHERE ended_at <= clock_timestamp();

    IF NOT FOUND OR v_pace.ended_at + v_pace.cost * c_rest_factor <= clock_timestamp() THEN
        IF v_pace.cell_judged_at IS NULL OR v_pace.cell_judged_at + c_interval * 2 <= c_due_by THEN
            PERFORM laneway.keep_findings(0, laneway.judge_cell()), laneway.sweep_survey();
            v_pace.cell_judged_at := now();
        END IF;
        <<rounds>>
        LOOP
            FOR q IN
                SELECT k.* FROM laneway.survey_schedule(p_is_watched) s
                JOIN laneway.queues k ON k.id = s.queue_id
                WHERE s.due_at <= c_due_by ORDER BY s.visited_at NULLS FIRST LIMIT 200
            LOOP
                v_readings := v_readings || laneway.visit_queue(q, p_is_watched);
                EXIT rounds WHEN clock_timestamp() >= c_stop_at;
            END LOOP;
            EXIT WHEN NOT FOUND;
        END LOOP;
        -- A queue may have been added up twice, and the later figures hold.
        PERFORM laneway.record_gauges(ARRAY(
            SELECT DISTINCT ON ((v_readings[i]).queue_id, (v_readings[i]).group_id) v_readings[i]
            FROM generate_subscripts(v_readings, 1) i
            ORDER BY (v_readings[i]).queue_id, (v_readings[i]).group_id, i DESC))
        WHERE cardinality(v_readings) > 0;

        -- One step that stalled must not leave the figures stale for many times as long.
        INSERT INTO laneway.survey_pace
        VALUES (true, clock_timestamp(), least(clock_timestamp() - now(), interval '2 s'),
                v_pace.cell_judged_at)
        ON CONFLICT (only_row) DO UPDATE
        SET ended_at = excluded.ended_at, cost = excluded.cost, cell_judged_at = excluded.cell_judged_at
        RETURNING * INTO v_pace;
    END IF;

    SELECT greatest(least(min(due_at), now() + c_interval), v_pace.ended_at + v_pace.cost * c_rest_factor)
    INTO v_next_at FROM laneway.survey_schedule(p_is_watched);
    RETURN greatest(ceil(date_part('epoch', v_next_at - clock_timestamp()) * 1000), 1);
END $$;
