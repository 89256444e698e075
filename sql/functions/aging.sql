-- Chores that delete old dead letters and traces. retention.sql gives their protocol.

-- Applies deadLetterRetentionSeconds. Its place is a queue's key.
CREATE OR REPLACE FUNCTION laneway.expire_dead_letters(p_after text, p_limit int)
RETURNS text LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off AS $$
DECLARE
    v_left int := p_limit;
    v_deleted int;
    q record;
BEGIN
    FOR q IN
        SELECT id, now() - make_interval(secs => keep_s) AS before
        FROM laneway.queues, CAST(options ->> 'deadLetterRetentionSeconds' AS int) keep_s
        WHERE id >= coalesce(p_after, '0')::bigint AND keep_s > 0
        ORDER BY id
    LOOP
        DELETE FROM laneway.dead_letters WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM laneway.dead_letters WHERE queue_id = q.id AND failed_at < q.before
            ORDER BY failed_at LIMIT v_left FOR UPDATE SKIP LOCKED));
        GET DIAGNOSTICS v_deleted = ROW_COUNT;
        v_left := v_left - v_deleted - 1;
        IF v_left <= 0 THEN
            RETURN q.id;
        END IF;
    END LOOP;
    RETURN NULL;
END $$;

-- How long a discarded letter can be restored.
CREATE OR REPLACE FUNCTION laneway.bin_lifetime() RETURNS interval LANGUAGE sql IMMUTABLE AS $$
    SELECT interval '7 days'
$$;

CREATE OR REPLACE FUNCTION laneway.empty_bin(p_after text, p_limit int)
RETURNS text LANGUAGE sql SET enable_seqscan = off SET enable_bitmapscan = off AS $$
    WITH deleted AS (
        DELETE FROM laneway.discarded_letters WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM laneway.discarded_letters
            WHERE discarded_at < now() - laneway.bin_lifetime()
            ORDER BY discarded_at LIMIT p_limit FOR UPDATE SKIP LOCKED))
        RETURNING 1)
    SELECT CASE WHEN count(*) = p_limit THEN '' END FROM deleted
$$;

-- Applies traceRetentionSeconds. The traces of a deleted queue can still be read by address, and go
-- when they are a day old. Its place is a queue's key.
CREATE OR REPLACE FUNCTION laneway.expire_traces(p_after text, p_limit int)
RETURNS text LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off AS $$
DECLARE
    v_queue_id bigint := coalesce(p_after, '0');
    v_left int := p_limit;
    v_keep_s int;
    v_before timestamptz;
BEGIN
    LOOP
        SELECT queue_id INTO v_queue_id FROM laneway.traces
        WHERE queue_id >= v_queue_id ORDER BY queue_id LIMIT 1;
        EXIT WHEN NOT FOUND;

        SELECT options ->> 'traceRetentionSeconds' INTO v_keep_s
        FROM laneway.queues WHERE id = v_queue_id;
        v_before := CASE WHEN NOT FOUND THEN now() - interval '1 day'
                         WHEN v_keep_s > 0 THEN now() - make_interval(secs => v_keep_s) END;
        WITH deleted AS (
            DELETE FROM laneway.traces WHERE ctid = ANY (ARRAY(
                SELECT ctid FROM laneway.traces WHERE queue_id = v_queue_id AND created_at < v_before
                ORDER BY created_at LIMIT v_left))
            RETURNING id, tenant, names
        ), unnamed AS (
            DELETE FROM laneway.trace_names WHERE ctid = ANY (ARRAY(
                SELECT n.ctid FROM deleted d, unnest(d.names) AS given,
                LATERAL (SELECT ctid FROM laneway.trace_names
                         WHERE tenant = d.tenant AND name = given AND trace_id = d.id OFFSET 0) n))
        )
        SELECT v_left - count(*) - 1 INTO v_left FROM deleted;
        IF v_left <= 0 THEN
            RETURN v_queue_id;
        END IF;
        v_queue_id := v_queue_id + 1;
    END LOOP;
    RETURN NULL;
END $$;

-- Another tenant's partition counts as unknown, so that its retention never applies.
CREATE OR REPLACE FUNCTION laneway.note_trace_queue() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    SELECT p.queue_id INTO NEW.queue_id FROM laneway.partitions p
    WHERE p.id = NEW.partition_id
      AND NOT EXISTS (SELECT FROM laneway.queues q WHERE q.id = p.queue_id AND q.tenant <> NEW.tenant);
    RETURN NEW;
END $$;

CREATE OR REPLACE TRIGGER note_queue BEFORE INSERT ON laneway.traces
FOR EACH ROW EXECUTE FUNCTION laneway.note_trace_queue();
