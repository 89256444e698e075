-- Finding the messages that wait in a table for a broker to move them into their partitions.
-- Each source gives a batch of about `p_limit` rows or `p_bytes` bytes, without locks: the commit
-- that appends a message deletes its row, and fails if the row is gone. A batch never leaves out a
-- row that comes before one it holds for the same partition, so brokers that race keep the order.

-- Names a partition that may not exist yet. No name holds a control character.
CREATE OR REPLACE FUNCTION laneway.lane_name(p_tenant uuid, p_queue text, p_partition text)
RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT p_tenant::text || p_queue || chr(1) || p_partition
$$;

-- Says which sources have work outside the busy lanes, and how long it is until a timer or a shovel
-- next has. The caller gives up the turn if it had it, and takes it if there is work. With
-- `p_rings` it tells the other brokers to look too.
CREATE OR REPLACE FUNCTION laneway.find_due(
    p_rings boolean, p_busy text[],
    OUT timers boolean, OUT inbox boolean, OUT shovel boolean, OUT has_turn boolean, OUT wait_us bigint
) LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    v_timer_at timestamptz;
    v_shovel_at timestamptz;
BEGIN
    IF p_rings THEN
        NOTIFY laneway_due;
    END IF;
    IF (SELECT timers_fire_enabled FROM laneway.cell) THEN
        SELECT t.deliver_at INTO v_timer_at FROM laneway.timers t
        WHERE laneway.lane_name(t.tenant, t.queue, t.partition) <> ALL (p_busy)
        ORDER BY t.deliver_at LIMIT 1;
    END IF;
    PERFORM FROM laneway.inbox i
    WHERE i.error IS NULL AND laneway.lane_name(i.tenant, i.queue, i.partition) <> ALL (p_busy)
    ORDER BY i.id LIMIT 1;
    inbox := FOUND;
    SELECT min(due_at) INTO v_shovel_at FROM laneway.shovel_schedule();

    timers := coalesce(v_timer_at <= now(), false);
    shovel := coalesce(v_shovel_at <= now(), false);
    PERFORM pg_advisory_unlock_all();
    has_turn := CASE WHEN timers OR inbox OR shovel THEN laneway.take_moving_turn() ELSE false END;
    wait_us := ceil(1e6 * extract(epoch FROM
        least(CASE WHEN NOT timers THEN v_timer_at END, CASE WHEN NOT shovel THEN v_shovel_at END)
        - clock_timestamp()));
END $$;

-- The turn is a session's advisory lock, so a broker that dies gives it up at once. One that has
-- held it for a second without a statement may be frozen, and is ignored.
CREATE OR REPLACE FUNCTION laneway.take_moving_turn() RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    c_class CONSTANT int := x'4c57'::int;
    c_turn CONSTANT int := 2;
BEGIN
    IF pg_try_advisory_lock(c_class, c_turn) THEN
        RETURN true;
    END IF;
    RETURN EXISTS (
        SELECT FROM pg_locks l, pg_stat_get_activity(l.pid) a
        WHERE l.locktype = 'advisory' AND l.granted AND l.objsubid = 2
          AND l.classid = c_class::oid AND l.objid = c_turn::oid
          AND l.database = (SELECT oid FROM pg_database WHERE datname = current_database())
          AND coalesce(a.state_change < now() - interval '1 s', true));
END $$;

-- The timers and delayed pushes that are due, in due order. A delayed push whose queue was deleted
-- is discarded instead, even if the name is in use again.
CREATE OR REPLACE FUNCTION laneway.due_timers(p_busy text[], p_limit int, p_bytes int)
RETURNS TABLE (id bigint, lane text, tenant uuid, queue text, partition text, body bytea,
               deliver_at timestamptz)
LANGUAGE sql SET enable_seqscan = off SET enable_bitmapscan = off AS $$
    WITH due AS MATERIALIZED (
        SELECT t.*, laneway.lane_name(t.tenant, t.queue, t.partition) AS lane,
               t.timer_key IS NULL AND NOT EXISTS (
                   SELECT FROM laneway.partitions p JOIN laneway.queues q ON q.id = p.queue_id
                   WHERE p.id = t.partition_id OFFSET 0) AS is_orphan
        FROM laneway.timers t
        WHERE t.deliver_at <= now()
          AND laneway.lane_name(t.tenant, t.queue, t.partition) <> ALL (p_busy)
        ORDER BY t.deliver_at, t.id LIMIT p_limit
    ), discarded AS (
        DELETE FROM laneway.timers WHERE id = ANY (ARRAY(SELECT id FROM due WHERE is_orphan))
    )
    SELECT id, lane, tenant, queue, partition, body, deliver_at
    FROM (SELECT *, sum(length(body)) OVER (ORDER BY deliver_at, id) - length(body) AS bytes_before
          FROM due WHERE NOT is_orphan) weighed
    WHERE bytes_before < p_bytes
    ORDER BY deliver_at, id
$$;

-- Records a failed firing. With `p_postpones` the timers step aside for 1 to 60 seconds.
CREATE OR REPLACE FUNCTION laneway.fail_timers(p_ids bigint[], p_error text, p_postpones boolean)
RETURNS void LANGUAGE sql SET enable_seqscan = off AS $$
    UPDATE laneway.timers
    SET attempts = attempts + 1, last_error = p_error,
        deliver_at = CASE WHEN p_postpones
            THEN now() + make_interval(secs => least(1 << least(attempts, 6), 60)) ELSE deliver_at END
    WHERE id = ANY (ARRAY(
        SELECT id FROM laneway.timers WHERE id = ANY (p_ids) FOR NO KEY UPDATE SKIP LOCKED))
$$;
