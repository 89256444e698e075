-- Imports. Their messages reach the queue through the inbox, which keeps their order and moves
-- each once.

-- How many messages of an import the queue would drop now: those whose transaction id comes
-- earlier in the file, or is inside the partition's dedup window.
CREATE OR REPLACE FUNCTION laneway.import_duplicates(p_import uuid, q laneway.queues)
RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT coalesce(sum(f.repeats + (
        SELECT count(DISTINCT found.id_hash)
        FROM laneway.partitions p,
             laneway.find_ids(p.id, laneway.dedup_start(p, q.dedup_window_s), p.head, f.hashes) found
        WHERE p.queue_id = q.id AND p.name = f.partition)), 0)
    FROM (SELECT partition, count(*) - count(DISTINCT id_hash) AS repeats,
                 string_agg(DISTINCT id_hash, '') AS hashes
          FROM laneway.import_messages WHERE import_id = p_import GROUP BY partition) f
    WHERE q.dedup_window_s IS DISTINCT FROM 0
$$;

CREATE OR REPLACE FUNCTION laneway.preview_import(INOUT o laneway.operations)
LANGUAGE plpgsql AS $$
DECLARE
    c_has_new_ids CONSTANT boolean := coalesce((o.request ->> 'newIds')::boolean, false);
    i laneway.imports;
    q laneway.queues;
    v_duplicates bigint := 0;
    v_partitions bigint;
BEGIN
    UPDATE laneway.imports SET expires_at = now() + interval '1 hour'
    WHERE id = (o.request ->> 'importId')::uuid AND tenant = o.tenant AND messages IS NOT NULL
      AND queue = o.request ->> 'queue' AND expires_at > now()
    RETURNING * INTO i;
    IF NOT FOUND THEN
        PERFORM laneway.refuse(404, 'That upload is gone, or is for another queue; upload the file again',
                               'no_import', 'importId');
    ELSIF i.messages = 0 THEN
        PERFORM laneway.refuse(400, 'No line of the file can be read. ' || i.first_error,
                               'bad_lines', 'importId');
    ELSIF i.error_count > 0 AND NOT coalesce((o.request ->> 'skipBadLines')::boolean, false) THEN
        PERFORM laneway.refuse(400, format(
            '%s cannot be read. %s. Mend the file, or choose to skip such lines',
            laneway.count_text(i.error_count, 'line'), i.first_error), 'bad_lines', 'skipBadLines');
    END IF;

    IF i.key_id IS NULL THEN
        PERFORM laneway.refuse_plain(o.tenant, i.queue);
    END IF;
    SELECT * INTO q FROM laneway.queues WHERE tenant = o.tenant AND name = i.queue;
    IF NOT c_has_new_ids THEN
        v_duplicates := laneway.import_duplicates(i.id, q);
    END IF;
    SELECT count(DISTINCT partition) INTO v_partitions
    FROM laneway.import_messages WHERE import_id = i.id;

    o.title := 'Import into ' || i.queue;
    o.summary := format('Pushes %s of %s into %s.', laneway.count_text(i.messages, 'message'),
                        coalesce(i.file_name, 'the file'), i.queue);
    o.verb := 'Import ' || laneway.count_text(i.messages - v_duplicates, 'message');
    o.total := i.messages;
    o.queue := i.queue;
    o.place := laneway.place('/messages', 'queue', i.queue);
    o.note := i.reading;
    o.plan := jsonb_build_object('queueId', q.id, 'sent', 0);
    o.effects := o.effects || laneway.effect('messages', 'New messages', i.messages - v_duplicates)
                           || laneway.effect('duplicates', 'Dropped as duplicates', v_duplicates)
                           || laneway.effect('partitions', 'Partitions', v_partitions);
    IF i.error_count > 0 THEN
        o.effects := o.effects || laneway.effect('skipped', 'Lines skipped', i.error_count);
    END IF;
    IF v_duplicates > 0 THEN
        o.warnings := o.warnings || laneway.warning(
            format('%s would be dropped, because the transaction id is in the queue''s dedup window '
                   'or earlier in the file.', laneway.count_text(v_duplicates, 'message')),
            'Give them new ids', o.request || '{"action": "import", "newIds": true}');
    END IF;
    IF q.id IS NULL THEN
        o.warnings := o.warnings || laneway.warning(
            format('There is no queue %s yet. It will be created with the default options.', i.queue));
    END IF;
END $$;

-- Each step waits until the inbox has taken the last one's messages, so that a cancel leaves
-- little on its way and other users of the inbox are not kept waiting.
CREATE OR REPLACE FUNCTION laneway.apply_import(INOUT o laneway.operations)
LANGUAGE plpgsql AS $$
DECLARE
    c_import CONSTANT uuid := o.request ->> 'importId';
    c_sent CONSTANT bigint := o.plan -> 'sent';
    v_key_id text;
    v_last bigint;
    v_first_row bigint;
    v_last_row bigint;
BEGIN
    UPDATE laneway.imports SET expires_at = now() + interval '1 day'
    WHERE id = c_import AND messages IS NOT NULL RETURNING key_id INTO v_key_id;
    IF NOT FOUND THEN
        PERFORM laneway.refuse_stale('The upload is gone; upload the file again');
    ELSIF o.plan ->> 'queueId' IS NOT NULL
          AND NOT EXISTS (SELECT FROM laneway.queues WHERE id = (o.plan ->> 'queueId')::bigint) THEN
        PERFORM laneway.refuse_stale('The queue was deleted');
    END IF;

    o.done := c_sent;
    IF NOT EXISTS (SELECT FROM laneway.inbox
                   WHERE id BETWEEN (o.plan ->> 'firstRow')::bigint AND (o.plan ->> 'lastRow')::bigint
                     AND tenant = o.tenant AND queue = o.queue AND error IS NULL) THEN
        IF c_sent = o.total THEN
            UPDATE laneway.imports SET expires_at = now() + interval '1 hour' WHERE id = c_import;
            RETURN;
        ELSIF v_key_id IS NULL THEN
            PERFORM laneway.refuse_plain(o.tenant, o.queue);
        END IF;
        SELECT max(place) INTO v_last
        FROM (SELECT place, sum(length(payload)) OVER (ORDER BY place) - length(payload) AS before
              FROM laneway.import_messages
              WHERE import_id = c_import AND place >= c_sent AND place < c_sent + 5000) weighed
        WHERE before < 8 << 20;
        WITH sent AS (
            INSERT INTO laneway.inbox (tenant, queue, partition, transaction_id, payload, trace_id,
                                       envelope)
            SELECT o.tenant, o.queue, partition,
                   CASE WHEN o.request -> 'newIds' = 'true' THEN gen_random_uuid()::text
                        ELSE transaction_id END,
                   payload, trace_id, envelope
            FROM laneway.import_messages WHERE import_id = c_import AND place BETWEEN c_sent AND v_last
            ORDER BY place RETURNING id)
        SELECT min(id), max(id) INTO v_first_row, v_last_row FROM sent;
        o.done := v_last + 1;
        o.plan := o.plan || jsonb_build_object('sent', o.done, 'firstRow', v_first_row,
                                               'lastRow', v_last_row);
    END IF;
    o.state := 'running';
    o.due_at := clock_timestamp() + interval '50 ms';
END $$;

-- A chore, as those of retention.sql.
CREATE OR REPLACE FUNCTION laneway.expire_imports(p_after text, p_limit int)
RETURNS text LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    v_id uuid;
BEGIN
    -- Without its count it can no longer be previewed or begun.
    UPDATE laneway.imports SET messages = NULL
    WHERE id = (SELECT id FROM laneway.imports WHERE expires_at < now()
                ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED)
    RETURNING id INTO v_id;
    IF NOT FOUND THEN
        RETURN NULL;
    END IF;
    DELETE FROM laneway.import_messages WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM laneway.import_messages WHERE import_id = v_id LIMIT p_limit));
    IF NOT FOUND THEN
        DELETE FROM laneway.imports WHERE id = v_id;
    END IF;
    RETURN v_id;
END $$;
