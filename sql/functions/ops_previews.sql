-- What actions build their previews from, and how they find what was previewed again.

-- An element of `effects`, to be added with ||.
CREATE OR REPLACE FUNCTION laneway.effect(p_name text, p_label text, p_value numeric, p_text text DEFAULT NULL)
RETURNS jsonb LANGUAGE sql IMMUTABLE AS $$
    SELECT jsonb_build_array(jsonb_build_object(
        'name', p_name, 'label', p_label, 'value', p_value,
        'text', coalesce(p_text, laneway.number_text(p_value), 'unknown')))
$$;

-- An element of `warnings`. Its fix is the body of another preview.
CREATE OR REPLACE FUNCTION laneway.warning(p_text text, p_fix text DEFAULT NULL, p_request jsonb DEFAULT NULL)
RETURNS jsonb LANGUAGE sql IMMUTABLE AS $$
    SELECT jsonb_build_array(jsonb_build_object('text', p_text, 'fix',
        CASE WHEN p_fix IS NOT NULL THEN jsonb_build_object('label', p_fix, 'request', p_request) END))
$$;

-- 2027-01-05 02:10:00 UTC
CREATE OR REPLACE FUNCTION laneway.moment_text(p_time timestamptz)
RETURNS text LANGUAGE sql STABLE AS $$
    SELECT to_char(p_time AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24:MI:SS "UTC"')
$$;

CREATE OR REPLACE FUNCTION laneway.refuse_stale(p_what text)
RETURNS void LANGUAGE sql STABLE AS $$
    SELECT laneway.refuse(409, rtrim(p_what, '.') || '. Preview again.', 'preview_stale')
$$;

-- Keeps a set in chunks 0, 1, 2... of `p_size` keys, in order.
CREATE OR REPLACE FUNCTION laneway.keep_keys(p_operation_id uuid, p_keys bigint[], p_size int)
RETURNS void LANGUAGE sql AS $$
    INSERT INTO laneway.operation_items (operation_id, chunk, keys)
    SELECT p_operation_id, (n - 1) / p_size, array_agg(key ORDER BY n)
    FROM unnest(p_keys) WITH ORDINALITY k (key, n) GROUP BY 2
$$;

CREATE OR REPLACE FUNCTION laneway.kept_keys(p_operation_id uuid, p_chunk bigint)
RETURNS bigint[] LANGUAGE sql STABLE AS $$
    SELECT keys FROM laneway.operation_items WHERE operation_id = p_operation_id AND chunk = p_chunk
$$;

-- A chunk that holds some partitions' keys and then an offset for each.
CREATE OR REPLACE FUNCTION laneway.offset_pairs(p_keys bigint[])
RETURNS TABLE (partition_id bigint, message_offset bigint) LANGUAGE sql IMMUTABLE AS $$
    SELECT * FROM unnest(p_keys[:cardinality(p_keys) / 2], p_keys[cardinality(p_keys) / 2 + 1:])
$$;

-- Finds what a request's `queue`, `group` and `partition` name, notes their keys in the plan, and
-- sets where the consoles show them.
CREATE OR REPLACE FUNCTION laneway.aim(INOUT o laneway.operations) LANGUAGE plpgsql STABLE AS $$
DECLARE
    q CONSTANT laneway.queues := laneway.named_queue(o.tenant, o.request ->> 'queue');
    g laneway.groups;
    p laneway.partitions;
BEGIN
    IF o.request ->> 'group' IS NOT NULL THEN
        g := laneway.named_group(q, o.request ->> 'group');
    END IF;
    IF o.request ->> 'partition' IS NOT NULL THEN
        p := laneway.named_partition(q, o.request ->> 'partition');
    END IF;
    o.queue := q.name;
    o.group_name := g.name;
    o.plan := o.plan || jsonb_build_object('queueId', q.id, 'groupId', g.id, 'partitionId', p.id);
    o.place := laneway.place(
        CASE WHEN p.id IS NOT NULL THEN '/partition' WHEN g.id IS NOT NULL THEN '/group' ELSE '/queue' END,
        'queue', q.name, 'partition', p.name, 'group', g.name);
END $$;

-- These give what aim() found, or nulls if the request named none. Something of the same name that
-- was made since will not do.

CREATE OR REPLACE FUNCTION laneway.aimed_queue(o laneway.operations)
RETURNS laneway.queues LANGUAGE plpgsql STABLE AS $$
DECLARE
    q laneway.queues;
BEGIN
    SELECT * INTO q FROM laneway.queues WHERE id = (o.plan ->> 'queueId')::bigint;
    IF NOT FOUND THEN
        PERFORM laneway.refuse_stale(format('The queue %s was deleted', o.queue));
    END IF;
    RETURN q;
END $$;

CREATE OR REPLACE FUNCTION laneway.aimed_group(o laneway.operations)
RETURNS laneway.groups LANGUAGE plpgsql STABLE AS $$
DECLARE
    g laneway.groups;
BEGIN
    SELECT * INTO g FROM laneway.groups WHERE id = (o.plan ->> 'groupId')::bigint;
    IF NOT FOUND AND o.plan ->> 'groupId' IS NOT NULL THEN
        PERFORM laneway.refuse_stale(format('The group %s was deleted', laneway.group_title(o.group_name)));
    END IF;
    RETURN g;
END $$;

CREATE OR REPLACE FUNCTION laneway.aimed_partition(o laneway.operations)
RETURNS laneway.partitions LANGUAGE plpgsql STABLE AS $$
DECLARE
    p laneway.partitions;
BEGIN
    SELECT * INTO p FROM laneway.partitions WHERE id = (o.plan ->> 'partitionId')::bigint;
    IF NOT FOUND AND o.plan ->> 'partitionId' IS NOT NULL THEN
        PERFORM laneway.refuse_stale('The partition was removed');
    END IF;
    RETURN p;
END $$;

-- Keeps the aimed queue and group from being deleted until the transaction ends, for an action that
-- goes on to find them by name. Returns the queue.
CREATE OR REPLACE FUNCTION laneway.hold_aimed(o laneway.operations)
RETURNS laneway.queues LANGUAGE plpgsql AS $$
DECLARE
    q laneway.queues;
BEGIN
    PERFORM FROM laneway.queues WHERE id = (o.plan ->> 'queueId')::bigint FOR KEY SHARE;
    q := laneway.aimed_queue(o);
    PERFORM FROM laneway.groups WHERE id = (o.plan ->> 'groupId')::bigint FOR KEY SHARE;
    PERFORM laneway.aimed_group(o);
    RETURN q;
END $$;
