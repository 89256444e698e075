-- The actions `releaseLease` and `extendLease`.

-- What the two previews share. The plan gets the lease's worker and when it expires.
CREATE OR REPLACE FUNCTION laneway.describe_lease_action(INOUT o laneway.operations, p_verb text)
LANGUAGE plpgsql AS $$
DECLARE
    v_lease_id CONSTANT uuid := o.request ->> 'leaseId';
    v_worker CONSTANT text := (SELECT worker FROM laneway.leases WHERE id = v_lease_id);
    n record;
BEGIN
    SELECT count(*) AS partitions, sum(c.lease_end - c.next_offset) AS messages,
           min(c.lease_expires_at) AS expires_at, min(g.name) AS group_name,
           CASE WHEN count(DISTINCT q.id) = 1 THEN min(q.name) END AS queue
    INTO n
    FROM laneway.leased_cursors(o.tenant, v_lease_id) c
    JOIN laneway.groups g ON g.id = c.group_id JOIN laneway.queues q ON q.id = g.queue_id
    WHERE c.lease_expires_at > now();
    IF n.partitions = 0 THEN
        PERFORM laneway.refuse(404, 'There is no such lease. It may have been finished, or have expired.',
                               'no_lease', 'leaseId');
    END IF;
    o.queue := n.queue;
    o.group_name := n.group_name;
    o.place := laneway.place('/leases', 'queue', n.queue,
                             'group', CASE WHEN n.queue IS NOT NULL THEN n.group_name END);
    o.verb := p_verb;
    o.title := format('%s the lease of %s%s', p_verb, v_worker, ' on ' || n.queue);
    o.total := n.messages;
    o.effects := laneway.effect('messages', 'Messages', n.messages)
              || laneway.effect('partitions', 'Partitions', n.partitions);
    o.plan := jsonb_build_object('worker', v_worker, 'secondsLeft', date_part('epoch', n.expires_at - now()));
END $$;

CREATE OR REPLACE FUNCTION laneway.preview_release_lease(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
BEGIN
    o := laneway.describe_lease_action(o, 'Release');
    o.summary := format('%s to the next worker that asks, instead of waiting %s for the lease to expire.',
                        laneway.count_text(o.total, 'message goes', 'messages go'),
                        laneway.duration_text((o.plan -> 'secondsLeft')::float8));
    o.note := 'It costs no retry.';
    o.warnings := laneway.warning(format(
        'If %s is still working, its acks are refused and the messages are handled twice.', o.plan ->> 'worker'));
END $$;

CREATE OR REPLACE FUNCTION laneway.apply_release_lease(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
DECLARE
    v_lease_id CONSTANT uuid := o.request ->> 'leaseId';
    v_held laneway.cursors[];
BEGIN
    v_held := ARRAY(
        SELECT c FROM (SELECT * FROM laneway.leased_cursors(o.tenant, v_lease_id)
                       ORDER BY group_id, partition_id) k
        JOIN laneway.cursors c USING (group_id, partition_id)
        WHERE c.lease_id = v_lease_id FOR NO KEY UPDATE OF c);
    IF cardinality(v_held) = 0 THEN
        PERFORM laneway.refuse_stale('The lease has ended');
    END IF;
    UPDATE laneway.cursors c
    SET version = c.version + 1, lease_id = NULL, lease_end = NULL, lease_expires_at = NULL
    FROM unnest(v_held) k WHERE c.group_id = k.group_id AND c.partition_id = k.partition_id;
    o.total := (SELECT sum(lease_end - next_offset) FROM unnest(v_held));
    PERFORM laneway.announce_cursors(g, k.partition_ids)
    FROM (SELECT group_id, array_agg(partition_id) AS partition_ids FROM unnest(v_held) GROUP BY 1) k
    JOIN laneway.groups g ON g.id = k.group_id;
END $$;

CREATE OR REPLACE FUNCTION laneway.preview_extend_lease(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
DECLARE
    v_seconds CONSTANT int := o.request ->> 'seconds';
    v_left float8;
BEGIN
    o := laneway.describe_lease_action(o, 'Extend');
    v_left := o.plan -> 'secondsLeft';
    o.summary := format('%s keeps %s for %s from now. It has %s left.', o.plan ->> 'worker',
                        laneway.count_text(o.total, 'message'), laneway.duration_text(greatest(v_seconds, v_left)),
                        laneway.duration_text(v_left));
    o.note := 'Until it finishes, no other worker of the group gets anything from those partitions.';
    IF v_seconds < v_left THEN
        o.warnings := laneway.warning('The lease has longer than that left, and is never shortened.');
    END IF;
END $$;

CREATE OR REPLACE FUNCTION laneway.apply_extend_lease(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
DECLARE
    v_lease CONSTANT record :=
        laneway.extend_lease(o.tenant, (o.request ->> 'leaseId')::uuid, (o.request ->> 'seconds')::int);
BEGIN
    IF v_lease.renewed = 0 THEN
        PERFORM laneway.refuse_stale('The lease has ended');
    END IF;
    o.detail := format('It now expires at %s.', laneway.moment_text(v_lease.expires_at));
END $$;
