-- Tells every broker of a change that was not made by commit(). The counter's row lock is held to
-- the end of the transaction, which keeps the numbers gapless: call this after other writes.
--   queue_created   queue
--   queue_changed   queue: its options changed, or it was deleted
--   group_changed   queue, group: any of its cursors may have moved, or it was deleted
--   cursor_moved    queue, group, partition: that one cursor moved
--   pops_stopped, pops_resumed   queue 0: pop maintenance was turned on or off
-- The journal's `changes` row is: kind, queue, group, partition, next offset, head, version.
CREATE OR REPLACE FUNCTION laneway.announce(
    p_kind text, p_queue_id bigint, p_group_id bigint DEFAULT NULL, p_partition_id bigint DEFAULT NULL
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_kind CONSTANT int NOT NULL := array_position(
        '{queue_created,queue_changed,group_changed,cursor_moved,pops_stopped,pops_resumed}'::text[], p_kind);
    v_cursor laneway.cursors;
BEGIN
    SELECT * INTO v_cursor FROM laneway.cursors
    WHERE group_id = p_group_id AND partition_id = p_partition_id;
    PERFORM laneway.journal_changes(ARRAY[
        v_kind, p_queue_id, p_group_id, p_partition_id, v_cursor.next_offset,
        (SELECT head FROM laneway.partitions WHERE id = p_partition_id), v_cursor.version]);
END $$;

-- Announces cursor_moved for each of some partitions, in one journal row.
CREATE OR REPLACE FUNCTION laneway.announce_cursors(g laneway.groups, p_partition_ids bigint[])
RETURNS void LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    c_cursor_moved CONSTANT int := 4;
BEGIN
    PERFORM laneway.journal_changes(
        array_agg(ARRAY[c_cursor_moved, g.queue_id, g.id, p.id, c.next_offset, p.head, c.version]))
    FROM unnest(p_partition_ids) k (id),
    LATERAL (SELECT id, head FROM laneway.partitions WHERE id = k.id OFFSET 0) p,
    LATERAL (SELECT next_offset, version FROM laneway.cursors
             WHERE group_id = g.id AND partition_id = k.id OFFSET 0) c
    HAVING count(*) > 0;
END $$;

-- The setting lets audit_announced() tell that this transaction changed something.
CREATE OR REPLACE FUNCTION laneway.journal_changes(p_changes bigint[])
RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    WITH counted AS (UPDATE laneway.cell SET change_seq = change_seq + 1 RETURNING change_seq)
    INSERT INTO laneway.journal (writer_id, seq, changes) SELECT 0, change_seq, p_changes FROM counted;
    PERFORM pg_notify('laneway', ''), set_config('laneway.has_announced', 'on', true);
END $$;

-- The advisory lock that a writer's connection holds for as long as it lives.
CREATE OR REPLACE FUNCTION laneway.writer_lock(p_writer_id bigint)
RETURNS bigint LANGUAGE sql IMMUTABLE AS $$
    SELECT (x'4c57'::bigint << 48) | p_writer_id
$$;

-- Makes this connection a writer.
CREATE OR REPLACE FUNCTION laneway.open_writer(
    p_broker_id uuid, OUT writer_id bigint, OUT server_started_at timestamptz
) LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO laneway.writers (broker_id) VALUES (p_broker_id) RETURNING id INTO writer_id;
    PERFORM pg_advisory_lock(laneway.writer_lock(writer_id));
    PERFORM set_config('lock_timeout', '50ms', false), set_config('work_mem', '64MB', false);
    server_started_at := pg_postmaster_start_time();
END $$;

-- Settles a commit whose connection was lost: returns its journal row if it landed, and otherwise
-- a void row that now holds its key. It always writes, so that it waits for a synchronous standby.
CREATE OR REPLACE FUNCTION laneway.probe(p_writer_id bigint, p_seq bigint)
RETURNS laneway.journal LANGUAGE plpgsql AS $$
DECLARE
    v_entry laneway.journal;
BEGIN
    -- The old backend may not know yet that its client is gone.
    PERFORM pg_terminate_backend(pid) FROM pg_locks
    WHERE locktype = 'advisory' AND granted AND objsubid = 1 AND pid <> pg_backend_pid()
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
      AND (classid::bigint << 32) | objid::bigint = laneway.writer_lock(p_writer_id);

    INSERT INTO laneway.journal AS j (writer_id, seq, is_void) VALUES (p_writer_id, p_seq, true)
    ON CONFLICT (writer_id, seq) DO UPDATE SET is_void = j.is_void
    RETURNING * INTO v_entry;
    UPDATE laneway.writers SET retired_at = clock_timestamp() WHERE id = p_writer_id;
    RETURN v_entry;
END $$;

-- The writers whose rows a broker that keeps up may not have read.
CREATE OR REPLACE FUNCTION laneway.recent_writers() RETURNS SETOF bigint LANGUAGE sql STABLE AS $$
    SELECT id FROM laneway.writers WHERE retired_at IS NULL OR retired_at > now() - interval '2 min'
$$;

-- Where a broker with empty caches starts to read.
CREATE OR REPLACE FUNCTION laneway.journal_ends()
RETURNS TABLE (writer_id bigint, seq bigint) LANGUAGE sql STABLE AS $$
    SELECT w, coalesce((SELECT max(j.seq) FROM laneway.journal j WHERE j.writer_id = w), 0)
    FROM laneway.recent_writers() w
$$;

-- Each recent writer's next rows after the given ones, in order; a writer with none gets one row
-- with a null seq.
CREATE OR REPLACE FUNCTION laneway.read_journal(p_writer_ids bigint[], p_seqs bigint[], p_limit int)
RETURNS SETOF laneway.journal LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET enable_bitmapscan = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN QUERY
    SELECT w, j.seq, j.written_at, j.is_void, j.appends, j.moves, NULL::bigint[],
           NULL::bigint[], NULL::text[], j.claims, NULL::text[], NULL::bytea[], j.changes
    FROM laneway.recent_writers() w
    LEFT JOIN LATERAL (
        SELECT * FROM laneway.journal k
        WHERE k.writer_id = w AND k.seq > coalesce(p_seqs[array_position(p_writer_ids, w)], 0)
        ORDER BY k.seq LIMIT p_limit) j ON true;
END $$;

-- Deletes up to `p_limit` old rows of each writer, but never its last: a probe may still ask for
-- it. Returns non-null while there may be more.
CREATE OR REPLACE FUNCTION laneway.trim_journal(p_after text, p_limit int)
RETURNS text LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off AS $$
DECLARE
    v_deleted bigint;
BEGIN
    DELETE FROM laneway.journal WHERE ctid = ANY (ARRAY(
        SELECT old.ctid
        FROM laneway.writers w,
        LATERAL (SELECT j.ctid, j.written_at FROM laneway.journal j
                 WHERE j.writer_id = w.id
                   AND j.seq < (SELECT max(k.seq) FROM laneway.journal k WHERE k.writer_id = w.id)
                 ORDER BY j.seq LIMIT p_limit) old
        WHERE old.written_at < now() - interval '15 s'));
    GET DIAGNOSTICS v_deleted = ROW_COUNT;
    RETURN CASE WHEN v_deleted >= p_limit THEN '' END;
END $$;
