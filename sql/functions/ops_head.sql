-- The actions on the message that a group has next in one partition: `deadLetterHead`, `skipHead`,
-- `hold` and `releaseHold`.

-- The cursor that aim() found, stored or implied, with the group's position as its `next_offset`.
CREATE OR REPLACE FUNCTION laneway.aimed_cursor(o laneway.operations)
RETURNS laneway.cursors LANGUAGE plpgsql STABLE AS $$
DECLARE
    g CONSTANT laneway.groups := laneway.aimed_group(o);
    p CONSTANT laneway.partitions := laneway.aimed_partition(o);
    c laneway.cursors;
BEGIN
    SELECT * INTO c FROM laneway.cursors WHERE group_id = g.id AND partition_id = p.id;
    c.group_id := g.id;
    c.partition_id := p.id;
    c.next_offset := laneway.seek_origin(g, p, c.next_offset);
    IF c.next_offset IS NULL THEN
        PERFORM laneway.refuse(404, format('%s has not started in partition %s', g.name, p.name),
                               'no_cursor', 'partition');
    END IF;
    RETURN c;
END $$;

-- The same, stored and locked.
CREATE OR REPLACE FUNCTION laneway.lock_aimed_cursor(o laneway.operations)
RETURNS laneway.cursors LANGUAGE plpgsql AS $$
DECLARE
    c CONSTANT laneway.cursors := laneway.aimed_cursor(o);
BEGIN
    PERFORM laneway.create_cursor(c.group_id, c.partition_id, c.next_offset);
    PERFORM FROM laneway.cursors WHERE group_id = c.group_id AND partition_id = c.partition_id
    FOR NO KEY UPDATE;
    RETURN laneway.aimed_cursor(o);
END $$;

-- The segment of the message that a group has next. No row if there is none.
CREATE OR REPLACE FUNCTION laneway.head_segment(p_tenant uuid, p_group text, p_queue text, p_partition text)
RETURNS TABLE (next_offset bigint, frame bigint, body bytea, pushed_at timestamptz, last_error bytea,
               is_flagged boolean)
LANGUAGE sql STABLE AS $$
    SELECT k.next_offset, k.next_offset - s.first_offset, s.body, s.created_at,
           (SELECT last_error FROM laneway.cursors WHERE group_id = k.group_id AND partition_id = k.partition_id),
           laneway.is_flagged(p_tenant, p_queue)
    FROM laneway.find_cursor(p_tenant, p_group, p_queue, p_partition) k,
         laneway.segments_in(k.partition_id, k.next_offset, k.next_offset + 1) s
$$;

-- Moves a locked cursor past the message at `c.next_offset`, which ends any lease, hold and backoff.
-- Given `p_body`, the message becomes a dead letter; the broker's HeadMessage has the `p_facts`.
CREATE OR REPLACE FUNCTION laneway.pass_head(c laneway.cursors, p_facts jsonb, p_body bytea)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    g laneway.groups;
BEGIN
    SELECT * INTO g FROM laneway.groups WHERE id = c.group_id;
    PERFORM laneway.refuse_plain(tenant, name) FROM laneway.queues
    WHERE id = g.queue_id AND p_body IS NOT NULL AND laneway.key_id_of(p_body) IS NULL;
    INSERT INTO laneway.dead_letters (queue_id, partition_id, group_name, message_offset, pushed_at,
                                      failures, deliveries, redrives, worker, id_hash, signature, error, body,
                                      original_offset, redriven_by)
    SELECT g.queue_id, c.partition_id, g.name, c.next_offset, (p_facts ->> 'pushedAt')::timestamptz, c.failures,
           laneway.deliveries_of(c.delivery_counts, c.next_offset), (p_facts -> 'redrives')::int,
           (SELECT worker FROM laneway.leases WHERE id = c.lease_id), decode(p_facts ->> 'idHash', 'hex'),
           p_facts ->> 'signature', decode(p_facts ->> 'error', 'hex'), p_body,
           (p_facts -> 'originalOffset')::bigint, (p_facts ->> 'redrivenBy')::uuid
    WHERE p_body IS NOT NULL;

    UPDATE laneway.cursors
    SET next_offset = c.next_offset + 1, version = version + 1, consumed = consumed + 1,
        fenced = fenced OR lease_id IS NOT NULL, lease_id = NULL, lease_end = NULL, lease_expires_at = NULL,
        failures = 0, last_error = NULL, not_before = NULL, held = false, sifted_offset = NULL
    WHERE group_id = c.group_id AND partition_id = c.partition_id;
    PERFORM laneway.count_passed(g, p_body IS NOT NULL);
    PERFORM laneway.announce('cursor_moved', g.queue_id, g.id, c.partition_id);
END $$;

-- Ends a hold, and passes its message if that is the one of `p_facts`. If retention has taken it,
-- the next one is not to blame.
CREATE OR REPLACE FUNCTION laneway.end_hold(
    p_tenant uuid, p_group text, p_queue text, p_partition text, p_facts jsonb, p_body bytea,
    OUT missing text, OUT was_held boolean
) LANGUAGE plpgsql AS $$
DECLARE
    k CONSTANT record := laneway.find_cursor(p_tenant, p_group, p_queue, p_partition);
    c laneway.cursors;
BEGIN
    missing := k.missing;
    SELECT * INTO c FROM laneway.cursors
    WHERE group_id = k.group_id AND partition_id = k.partition_id AND held FOR NO KEY UPDATE;
    was_held := FOUND;
    IF c.next_offset = (p_facts -> 'offset')::bigint THEN
        PERFORM laneway.pass_head(c, p_facts, p_body);
    ELSIF was_held THEN
        PERFORM laneway.retry_held(p_tenant, p_group, p_queue, p_partition);
    END IF;
END $$;

CREATE OR REPLACE FUNCTION laneway.lease_warning(c laneway.cursors)
RETURNS jsonb LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN c.lease_expires_at > now() THEN laneway.warning(format(
        '%s is working on %s here. Its lease on this partition is revoked, and its acks are refused.',
        coalesce((SELECT worker FROM laneway.leases WHERE id = c.lease_id), 'A worker'),
        laneway.count_text(c.lease_end - c.next_offset, 'message'))) ELSE '[]' END
$$;

-- What the previews of passing the head share. The plan starts with the broker's HeadMessage.
CREATE OR REPLACE FUNCTION laneway.describe_head(INOUT o laneway.operations, p_verb text, p_fate text)
LANGUAGE plpgsql AS $$
DECLARE
    v_offset CONSTANT bigint := o.plan ->> 'offset';
    v_deliveries bigint;
    v_behind bigint;
    p laneway.partitions;
    c laneway.cursors;
BEGIN
    o := laneway.aim(o);
    p := laneway.aimed_partition(o);
    c := laneway.aimed_cursor(o);
    IF v_offset IS NULL THEN
        PERFORM laneway.refuse(409, format('%s has no message waiting in partition %s',
                                           laneway.group_title(o.group_name), p.name), 'no_head');
    END IF;
    v_deliveries := laneway.deliveries_of(c.delivery_counts, v_offset);
    v_behind := laneway.group_lag(p, o.group_name, v_offset + 1);
    o.verb := p_verb;
    o.title := format('%s the head of %s for %s', p_verb, p.name, laneway.group_title(o.group_name));
    o.summary := format('The message %s at offset %s %s.', o.plan ->> 'transactionId', v_offset, p_fate)
        || CASE WHEN v_behind > 0
                THEN format(' The %s behind it can go on.', laneway.count_text(v_behind, 'message')) ELSE '' END;
    o.effects := laneway.effect('offset', 'Offset', v_offset)
              || laneway.effect('deliveries', 'Times delivered', v_deliveries)
              || laneway.effect('behind', 'Messages behind it', v_behind);
    o.warnings := laneway.lease_warning(c)
                  || laneway.pause_warnings(laneway.aimed_queue(o), laneway.aimed_group(o), p);
    IF v_deliveries = 0 AND NOT coalesce(c.held, false) THEN
        o.warnings := o.warnings || laneway.warning('This message has not been tried yet.');
    END IF;
END $$;

CREATE OR REPLACE FUNCTION laneway.preview_dead_letter_head(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
BEGIN
    o := laneway.describe_head(o, 'Dead-letter', 'becomes a dead letter');
    o.note := 'You can redrive it from the dead letters. Other groups are not affected.';
END $$;

CREATE OR REPLACE FUNCTION laneway.preview_skip_head(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
BEGIN
    o := laneway.describe_head(o, 'Skip', 'is passed over');
    o.confirm := o.request ->> 'partition';
    o.note := 'While the message is retained, a seek can bring it back. Other groups are not affected.';
    o.warnings := o.warnings || laneway.warning('No dead letter is kept.', 'Dead-letter it instead',
                                                o.request || '{"action": "deadLetterHead"}');
END $$;

CREATE OR REPLACE FUNCTION laneway.pass_previewed_head(o laneway.operations, p_body bytea)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    c CONSTANT laneway.cursors := laneway.lock_aimed_cursor(o);
BEGIN
    IF c.next_offset <> (o.plan -> 'offset')::bigint THEN
        PERFORM laneway.refuse_stale(format('The group has moved from offset %s to %s',
                                            o.plan -> 'offset', c.next_offset));
    END IF;
    PERFORM laneway.pass_head(c, o.plan, p_body);
END $$;

CREATE OR REPLACE FUNCTION laneway.apply_dead_letter_head(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM laneway.pass_previewed_head(o, (SELECT body FROM laneway.operation_items WHERE operation_id = o.id));
    o.place := laneway.place('/dead-letters', 'queue', o.queue, 'group', o.group_name);
END $$;

CREATE OR REPLACE FUNCTION laneway.apply_skip_head(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
BEGIN
    PERFORM laneway.pass_previewed_head(o, NULL);
END $$;

CREATE OR REPLACE FUNCTION laneway.preview_hold(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
DECLARE
    p laneway.partitions;
    c laneway.cursors;
BEGIN
    o := laneway.aim(o);
    p := laneway.aimed_partition(o);
    c := laneway.aimed_cursor(o);
    IF c.held THEN
        PERFORM laneway.refuse(409, format('%s is held already', p.name), 'already_held');
    END IF;
    o.verb := 'Hold';
    o.title := format('Hold %s for %s', p.name, laneway.group_title(o.group_name));
    o.summary := 'The group gets nothing from this partition until the hold is released.';
    o.note := 'Its other partitions, and other groups, go on.';
    o.effects := laneway.effect('lag', 'Messages waiting', laneway.group_lag(p, o.group_name, c.next_offset));
    o.warnings := laneway.lease_warning(c);
END $$;

CREATE OR REPLACE FUNCTION laneway.apply_hold(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
DECLARE
    c CONSTANT laneway.cursors := laneway.lock_aimed_cursor(o);
BEGIN
    UPDATE laneway.cursors
    SET held = true, version = version + 1, lease_id = NULL, lease_end = NULL, lease_expires_at = NULL,
        not_before = NULL, last_error = coalesce(last_error, convert_to(
            concat('Held by ', o.actor, ': ' || o.reason), 'UTF8'))
    WHERE group_id = c.group_id AND partition_id = c.partition_id AND NOT held;
    PERFORM laneway.announce_cursors(laneway.aimed_group(o), ARRAY[c.partition_id]);
END $$;

CREATE OR REPLACE FUNCTION laneway.preview_release_hold(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
DECLARE
    p laneway.partitions;
    c laneway.cursors;
BEGIN
    o := laneway.aim(o);
    p := laneway.aimed_partition(o);
    c := laneway.aimed_cursor(o);
    IF c.held IS NOT TRUE THEN
        PERFORM laneway.refuse(409, format('%s is not held for %s', p.name, laneway.group_title(o.group_name)),
                               'not_held');
    END IF;
    o.plan := o.plan || jsonb_build_object('offset', c.next_offset);
    o.verb := 'Release';
    o.title := format('Release the hold on %s for %s', p.name, laneway.group_title(o.group_name));
    o.summary := format('Delivery goes on from offset %s, with all its retries.', c.next_offset);
    o.effects := laneway.effect('lag', 'Messages waiting', laneway.group_lag(p, o.group_name, c.next_offset));
    o.warnings := laneway.pause_warnings(laneway.aimed_queue(o), laneway.aimed_group(o), p);
    IF position('Held by ' IN c.last_error) IS DISTINCT FROM 1 THEN
        o.warnings := o.warnings || laneway.warning(
            'This message has failed before. Unless the cause is fixed, it will again.',
            'Dead-letter it instead', o.request || '{"action": "deadLetterHead"}');
    END IF;
END $$;

CREATE OR REPLACE FUNCTION laneway.apply_release_hold(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
DECLARE
    c CONSTANT laneway.cursors := laneway.lock_aimed_cursor(o);
BEGIN
    IF NOT c.held OR c.next_offset <> (o.plan -> 'offset')::bigint THEN
        PERFORM laneway.refuse_stale('That hold has ended');
    END IF;
    PERFORM laneway.retry_held(o.tenant, o.group_name, o.queue, o.request ->> 'partition');
END $$;
