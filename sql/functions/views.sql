-- The read-only views for applications, described in docs/sql.md. They show the default tenant,
-- which they spell out because a reader may not call default_tenant().

-- A view's functions run with the reader's rights, so this one must bring its own.
CREATE OR REPLACE FUNCTION laneway.lag_of(p_group_id bigint, p_partition_id bigint)
RETURNS TABLE (next_offset bigint, lag bigint, leased bigint, waiting_since timestamptz)
LANGUAGE plpgsql STABLE ROWS 1 SECURITY DEFINER
SET search_path = pg_catalog, pg_temp SET enable_seqscan = off SET jit = off AS $$
BEGIN
    RETURN QUERY
    SELECT k.next_offset, k.lag, k.leased, laneway.waiting_since(p, k.next_offset)
    FROM laneway.groups g
    JOIN laneway.queues q ON q.id = g.queue_id AND q.tenant = laneway.default_tenant()
    JOIN laneway.partitions p ON p.id = p_partition_id AND p.queue_id = q.id,
    laneway.group_place(g, p) k
    WHERE g.id = p_group_id;
END $$;

-- Replacing a view waits for every transaction that has read it, so an upgrade does that only when
-- `c_revision` has changed. Raise it with any change below. Grants outlive a replacement.
DO $$
DECLARE
    c_revision CONSTANT text := 'Laneway views, revision 1';
BEGIN
    IF obj_description(to_regclass('laneway.queues_view'), 'pg_class') = c_revision THEN
        RETURN;
    END IF;

    CREATE OR REPLACE VIEW laneway.queues_view WITH (security_barrier) AS
    SELECT q.name AS queue, q.namespace, q.task, q.options, q.created_at,
           (SELECT count(*) FROM laneway.partitions WHERE queue_id = q.id) AS partitions,
           (SELECT coalesce(sum(head - tail), 0)::bigint FROM laneway.partitions
            WHERE queue_id = q.id) AS messages,
           (SELECT coalesce(sum(stored_bytes), 0)::bigint FROM laneway.partitions
            WHERE queue_id = q.id) AS stored_bytes,
           (SELECT count(*) FROM laneway.dead_letters WHERE queue_id = q.id) AS dead_letters
    FROM laneway.queues q
    WHERE q.tenant = '00000000-0000-0000-0000-000000000001';

    CREATE OR REPLACE VIEW laneway.partitions_view WITH (security_barrier) AS
    SELECT q.name AS queue, p.name AS partition, p.tail AS first_offset, p.head AS end_offset,
           p.head - p.tail AS messages, p.stored_bytes, p.created_at, p.oldest_at, p.newest_at
    FROM laneway.queues q JOIN laneway.partitions p ON p.queue_id = q.id
    WHERE q.tenant = '00000000-0000-0000-0000-000000000001';

    CREATE OR REPLACE VIEW laneway.lag_view WITH (security_barrier) AS
    SELECT q.name AS queue, g.name AS consumer_group, p.name AS partition,
           k.next_offset, k.lag, k.leased, k.waiting_since
    FROM laneway.queues q
    JOIN laneway.groups g ON g.queue_id = q.id
    JOIN laneway.partitions p ON p.queue_id = q.id,
    laneway.lag_of(g.id, p.id) k
    WHERE q.tenant = '00000000-0000-0000-0000-000000000001';

    CREATE OR REPLACE VIEW laneway.dead_letters_view WITH (security_barrier) AS
    SELECT d.public_id AS id, q.name AS queue, p.name AS partition, d.group_name AS consumer_group,
           d.message_offset,
           -- Text cannot hold NUL, so each becomes a space.
           convert_from(CASE WHEN position(decode('00', 'hex') IN d.error) = 0 THEN d.error
               ELSE decode(replace(regexp_replace(encode(d.error, 'hex'), '..', E'\\& ', 'g'),
                                   '00 ', '20 '), 'hex') END, 'UTF8') AS error,
           d.signature AS error_signature, d.deliveries AS attempts, d.redrives, d.worker,
           d.pushed_at, d.failed_at
    FROM laneway.queues q
    JOIN laneway.dead_letters d ON d.queue_id = q.id
    JOIN laneway.partitions p ON p.id = d.partition_id
    WHERE q.tenant = '00000000-0000-0000-0000-000000000001';

    CREATE OR REPLACE VIEW laneway.inbox_view WITH (security_barrier) AS
    SELECT id, queue, partition, transaction_id, created_at, error
    FROM laneway.inbox
    WHERE tenant = '00000000-0000-0000-0000-000000000001';

    EXECUTE format('COMMENT ON VIEW laneway.queues_view IS %L', c_revision);
END $$;
