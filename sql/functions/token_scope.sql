-- Which queues an id leads to, for a token that is limited to some.

-- One row for each partition; its queue is null if the tenant has no such partition.
CREATE OR REPLACE FUNCTION laneway.queues_of_partitions(p_tenant uuid, p_ids bigint[])
RETURNS TABLE (partition_id bigint, queue text) LANGUAGE sql STABLE SET enable_seqscan = off AS $$
    SELECT wanted.id, (SELECT q.name FROM laneway.partitions p JOIN laneway.queues q ON q.id = p.queue_id
                       WHERE p.id = wanted.id AND q.tenant = p_tenant)
    FROM (SELECT DISTINCT unnest(p_ids) AS id) wanted
$$;

CREATE OR REPLACE FUNCTION laneway.queues_of_lease(p_tenant uuid, p_id uuid)
RETURNS SETOF text LANGUAGE sql STABLE SET enable_seqscan = off AS $$
    SELECT DISTINCT k.queue FROM laneway.leases l, laneway.queues_of_partitions(p_tenant, l.partition_ids) k
    WHERE l.id = p_id AND l.tenant = p_tenant AND k.queue IS NOT NULL
$$;

CREATE OR REPLACE FUNCTION laneway.queues_of_dead_letter(p_tenant uuid, p_id uuid)
RETURNS SETOF text LANGUAGE sql STABLE AS $$
    SELECT q.name FROM laneway.letters l JOIN laneway.queues q ON q.id = l.queue_id
    WHERE l.public_id = p_id AND q.tenant = p_tenant
$$;
