-- Records that a broker is alive. Returns how many others are, and whether pops are stopped as of
-- announce()'s number `seq`. A broker that has been silent for long may be frozen in mid-commit,
-- so its open transactions are ended; it finds out what became of them by probing.
CREATE OR REPLACE FUNCTION laneway.heartbeat(
    p_broker_id uuid, p_name text, p_version text,
    OUT peers bigint, OUT pop_maintenance boolean, OUT seq bigint
) LANGUAGE plpgsql AS $$
DECLARE
    c_silent_since CONSTANT timestamptz := now() - interval '10 s';
BEGIN
    -- Losing the last heartbeat in a crash harms nothing, so it need not wait for a flush.
    PERFORM set_config('synchronous_commit', 'off', true);
    INSERT INTO laneway.brokers (id, name, version) VALUES (p_broker_id, p_name, p_version)
    ON CONFLICT (id) DO UPDATE SET seen_at = clock_timestamp();

    IF EXISTS (SELECT FROM laneway.brokers WHERE seen_at < c_silent_since) THEN
        PERFORM pg_terminate_backend(a.pid)
        FROM laneway.brokers b
        JOIN pg_stat_activity a ON a.application_name = 'laneway ' || b.id
        WHERE b.seen_at < c_silent_since AND a.usename = session_user
          AND a.xact_start < c_silent_since AND a.wait_event_type = 'Client';
    END IF;
    SELECT count(*) INTO peers FROM laneway.brokers WHERE id <> p_broker_id AND seen_at >= c_silent_since;
    SELECT c.pop_maintenance, c.change_seq INTO pop_maintenance, seq FROM laneway.cell c;
END $$;

-- Whether this caller is the one to do a chore now. It is next due after `p_interval_ms`.
CREATE OR REPLACE FUNCTION laneway.take_chore(p_name text, p_interval_ms bigint)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    v_interval CONSTANT interval := make_interval(secs => p_interval_ms / 1000.0);
BEGIN
    PERFORM set_config('synchronous_commit', 'off', true);
    -- The margin lets a lone broker, whose timer may fire a little early, take every turn.
    INSERT INTO laneway.chores AS c (name, due_at) VALUES (p_name, now() + v_interval * 0.9)
    ON CONFLICT (name) DO UPDATE SET due_at = excluded.due_at
    WHERE c.due_at <= now() OR c.due_at > now() + v_interval;
    RETURN FOUND;
END $$;

-- Forgets brokers, writers and early starts that are long gone.
CREATE OR REPLACE FUNCTION laneway.sweep_cell(p_after text, p_limit int)
RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    UPDATE laneway.writers SET retired_at = clock_timestamp()
    WHERE CASE WHEN id <> 0 AND retired_at IS NULL
               THEN pg_try_advisory_xact_lock(laneway.writer_lock(id)) END;
    WITH forgotten AS (
        DELETE FROM laneway.writers WHERE retired_at < now() - interval '30 days' RETURNING id
    )
    DELETE FROM laneway.journal WHERE writer_id IN (TABLE forgotten);
    DELETE FROM laneway.brokers WHERE seen_at < now() - interval '1 day';
    DELETE FROM laneway.early_starts
    WHERE route = 'partition' AND asked_at < now() - interval '30 days';
    RETURN NULL;
END $$;
