-- Pushing and resending one message. The preview stages it as an item, which the commit that pushes
-- it also deletes. The plan has its `queue`, `partition`, `audience` and `delayMs`.

-- Its chunk lies before those of any keys. A broker with a key encrypts whatever it stages.
CREATE OR REPLACE FUNCTION laneway.stage_item(p_operation_id uuid, p_body bytea)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    o CONSTANT laneway.operations := (SELECT k FROM laneway.operations k WHERE k.id = p_operation_id);
    c_to CONSTANT text := coalesce(nullif(o.request ->> 'toQueue', ''), o.request ->> 'queue');
BEGIN
    IF laneway.key_id_of(p_body) IS NULL AND c_to IS NOT NULL THEN
        PERFORM laneway.refuse_plain(o.tenant, c_to);
    ELSIF laneway.key_id_of(p_body) IS NULL THEN
        PERFORM laneway.refuse_plain(tenant, name) FROM laneway.queues
        WHERE id = ANY ((laneway.requested_letters(o, false)).queue_ids);
    END IF;
    INSERT INTO laneway.operation_items (operation_id, chunk, body) VALUES (p_operation_id, -1, p_body);
END $$;

CREATE OR REPLACE FUNCTION laneway.staged_item(p_operation_id uuid)
RETURNS TABLE (id bigint, body bytea) LANGUAGE sql STABLE AS $$
    SELECT id, body FROM laneway.operation_items WHERE operation_id = p_operation_id AND chunk = -1
$$;

-- The segment that holds the message that a request names, and the message's place in it.
CREATE OR REPLACE FUNCTION laneway.message_to_resend(
    p_tenant uuid, p_request jsonb, OUT message_offset bigint, OUT place bigint, OUT body bytea
) LANGUAGE plpgsql STABLE AS $$
DECLARE
    p CONSTANT laneway.partitions := laneway.named_partition(
        laneway.named_queue(p_tenant, p_request ->> 'queue'), p_request ->> 'partition');
BEGIN
    message_offset := p_request ->> 'offset';
    IF message_offset < p.tail OR message_offset >= p.head THEN
        PERFORM laneway.refuse(404, format('%s holds no message at offset %s', p.name, message_offset),
                               'no_message', 'offset');
    END IF;
    SELECT message_offset - s.first_offset, s.body INTO place, body FROM laneway.segments s
    WHERE s.partition_id = p.id AND s.end_offset > message_offset ORDER BY s.end_offset LIMIT 1;
END $$;

-- `q` is null for a queue that the push is to create.
CREATE OR REPLACE FUNCTION laneway.preview_sending(
    INOUT o laneway.operations, q laneway.queues, p_queue text, p_partition text, p_audience text
) LANGUAGE plpgsql AS $$
DECLARE
    c_bytes CONSTANT bigint := o.plan ->> 'bytes';
BEGIN
    o.queue := p_queue;
    o.group_name := p_audience;
    o.place := laneway.place('/partition', 'queue', p_queue, 'partition', p_partition);
    o.plan := o.plan || jsonb_build_object('queueId', q.id, 'queue', p_queue, 'partition', p_partition,
                                           'audience', p_audience, 'delayMs', o.request -> 'delayMs');
    o.effects := o.effects || laneway.effect('bytes', 'Payload', c_bytes, laneway.bytes_text(c_bytes));
    IF q.id IS NULL THEN
        o.warnings := o.warnings
            || laneway.warning(format('There is no queue %s yet. This creates it.', p_queue));
    END IF;
END $$;

CREATE OR REPLACE FUNCTION laneway.check_sending(o laneway.operations)
RETURNS void LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF o.plan ->> 'queueId' IS NOT NULL
       AND NOT EXISTS (SELECT FROM laneway.queues WHERE id = (o.plan ->> 'queueId')::bigint) THEN
        PERFORM laneway.refuse_stale(format('%s was deleted', o.queue));
    END IF;
END $$;

CREATE OR REPLACE FUNCTION laneway.finish_sending(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
BEGIN
    IF EXISTS (SELECT FROM laneway.staged_item(o.id)) THEN
        o.state := 'running';
    ELSIF o.plan ? 'duplicate' THEN
        o.state := 'stopped';
        o.detail := 'Not stored: the partition already has a message with this transaction id.';
    ELSE
        o.detail := format('Its message id is %s.', o.plan ->> 'messageId');
    END IF;
END $$;

CREATE OR REPLACE FUNCTION laneway.preview_push(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
DECLARE
    c_queue CONSTANT text := o.request ->> 'queue';
    c_partition CONSTANT text := coalesce(nullif(o.request ->> 'partition', ''), 'Default');
    c_delay_ms CONSTANT float8 := nullif((o.request ->> 'delayMs')::bigint, 0);
    q laneway.queues;
BEGIN
    SELECT * INTO q FROM laneway.queues WHERE tenant = o.tenant AND name = c_queue;
    o := laneway.preview_sending(o, q, c_queue, c_partition, NULL);
    o.title := 'Push to ' || c_queue;
    o.verb := 'Push';
    o.summary := format('One message goes to partition %s%s.', c_partition,
                        ', due in ' || laneway.duration_text(c_delay_ms / 1000));
    IF q.dedup_window_s > 0 AND EXISTS (
        SELECT FROM laneway.partitions p,
        laneway.find_ids(p.id, laneway.dedup_start(p, q.dedup_window_s), p.head,
                         decode(o.plan ->> 'idHash', 'hex'))
        WHERE p.queue_id = q.id AND p.name = c_partition)
    THEN
        o.warnings := o.warnings || laneway.warning(
            'The partition already has a message with this transaction id, so this one will be dropped '
            'as a duplicate.');
    END IF;
END $$;

CREATE OR REPLACE FUNCTION laneway.begin_push(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM laneway.check_sending(o);
END $$;

CREATE OR REPLACE FUNCTION laneway.apply_push(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
BEGIN
    o := laneway.finish_sending(o);
END $$;

CREATE OR REPLACE FUNCTION laneway.preview_resend(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
DECLARE
    c_partition CONSTANT text := coalesce(nullif(o.request ->> 'toPartition', ''), o.request ->> 'partition');
    c_group CONSTANT text := nullif(o.request ->> 'group', '');
    q laneway.queues := laneway.target_queue(o);
BEGIN
    IF q.id IS NULL THEN
        q := laneway.named_queue(o.tenant, o.request ->> 'queue');
    END IF;
    IF c_group IS NOT NULL THEN
        PERFORM laneway.named_group(q, c_group);
    END IF;
    o := laneway.preview_sending(o, q, q.name, c_partition, c_group);
    o.title := 'Resend a message';
    o.verb := 'Resend';
    o.summary := format(
        '%s copy of offset %s in partition %s of %s goes to %s, for %s.',
        CASE WHEN o.request ->> 'payload' IS NULL THEN 'A' ELSE 'An edited' END,
        laneway.number_text((o.request ->> 'offset')::bigint), o.request ->> 'partition',
        o.request ->> 'queue',
        CASE WHEN (q.name, c_partition) = (o.request ->> 'queue', o.request ->> 'partition')
             THEN 'the end of that partition' ELSE format('partition %s of %s', c_partition, q.name) END,
        coalesce(laneway.group_title(c_group) || ' only', 'every group'));
    o.note := 'The copy gets a new message id and transaction id, and links to its original.';
END $$;

CREATE OR REPLACE FUNCTION laneway.begin_resend(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM laneway.check_sending(o);
END $$;

CREATE OR REPLACE FUNCTION laneway.apply_resend(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
BEGIN
    o := laneway.finish_sending(o);
END $$;
