-- The action `purge`. The preview keeps each partition's head, so later messages stay. Like
-- retention it is not announced: a ready set may hold too much.

CREATE OR REPLACE FUNCTION laneway.preview_purge(INOUT o laneway.operations)
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan SET work_mem = '128MB' AS $$
DECLARE
    c_chunk CONSTANT int := 200;
    v_id CONSTANT uuid := o.id;
    v_partition_id bigint;
    v_load record;
    n record;
    q laneway.queues;
    g laneway.groups;
BEGIN
    o := laneway.aim(o);
    q := laneway.aimed_queue(o);
    v_partition_id := o.plan ->> 'partitionId';
    WITH chunks AS (
        SELECT chunk, array_agg(id) || array_agg(head) AS keys, count(*) AS partitions,
               sum(head - tail) AS messages, sum(stored_bytes) AS bytes
        FROM (SELECT id, tail, head, stored_bytes, (row_number() OVER () - 1) / c_chunk AS chunk
              FROM laneway.partitions
              WHERE queue_id = q.id AND tail < head AND (v_partition_id IS NULL OR id = v_partition_id)) p
        GROUP BY chunk
    ), kept AS (
        INSERT INTO laneway.operation_items (operation_id, chunk, keys) SELECT v_id, chunk, keys FROM chunks
    )
    SELECT coalesce(sum(partitions), 0) AS partitions, coalesce(sum(messages), 0) AS messages,
           coalesce(sum(bytes), 0) AS bytes
    INTO n FROM chunks;

    o.plan := o.plan || '{"chunk": 0}';
    o.total := n.messages;
    o.verb := 'Purge';
    o.title := 'Purge ' || laneway.scope_text(q, NULL, laneway.aimed_partition(o));
    o.confirm := coalesce(o.request ->> 'partition', q.name);
    o.summary := CASE WHEN n.messages = 0 THEN 'It holds no messages, so nothing is deleted.' ELSE format(
        'Deletes %s for good. Those pushed after this preview stay.',
        laneway.count_text(n.messages, 'message')) END;
    o.note := 'Dead letters, timers, holds and settings stay, and deleted ids still count as duplicates.';
    o.effects := laneway.effect('messages', 'Messages deleted', n.messages)
              || laneway.effect('partitions', 'Partitions', n.partitions)
              || laneway.effect('bytes', 'Space freed', n.bytes, laneway.bytes_text(n.bytes));

    FOR g IN SELECT * FROM laneway.groups WHERE queue_id = q.id ORDER BY name LOOP
        v_load := laneway.scope_load(q, g.id, v_partition_id);
        IF v_load.lag > 0 THEN
            o.warnings := o.warnings || laneway.warning(format(
                '%s has not finished %s of them.', laneway.group_title(g.name), laneway.number_text(v_load.lag)));
        END IF;
    END LOOP;
END $$;

-- A step ends with its chunk or with its share of segments. It then takes that chunk up again.
CREATE OR REPLACE FUNCTION laneway.apply_purge(INOUT o laneway.operations)
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off AS $$
DECLARE
    q CONSTANT laneway.queues := laneway.aimed_queue(o);
    v_chunk CONSTANT bigint := o.plan -> 'chunk';
    v_segments_left int := 2000;
    k record;
    p laneway.partitions;
BEGIN
    o.state := 'running';
    FOR k IN SELECT * FROM laneway.offset_pairs(laneway.kept_keys(o.id, v_chunk)) LOOP
        SELECT * INTO p FROM laneway.partitions
        WHERE id = k.partition_id AND tail < k.message_offset FOR NO KEY UPDATE;
        CONTINUE WHEN NOT FOUND;
        v_segments_left := v_segments_left
                           - laneway.trim_partition(p, k.message_offset, q.dedup_window_s, v_segments_left);
        o.done := o.done + (SELECT tail FROM laneway.partitions WHERE id = p.id) - p.tail;
        IF v_segments_left = 0 THEN
            RETURN;
        END IF;
    END LOOP;

    o.plan := o.plan || jsonb_build_object('chunk', v_chunk + 1);
    IF laneway.kept_keys(o.id, v_chunk + 1) IS NULL THEN
        o.state := 'done';
        IF o.done < o.total THEN
            o.detail := format('%s gone already.',
                               laneway.count_text(o.total - o.done, 'message was', 'messages were'));
            o.total := o.done;
        END IF;
    END IF;
END $$;
