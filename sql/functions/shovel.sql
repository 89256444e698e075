-- The shovel redrives a queue's dead letters in runs, one each shovelIntervalSeconds. A run takes
-- only the letters that were there when it began, in steps that the rate spaces out.

-- When each shovel that is turned on next has something to do.
CREATE OR REPLACE FUNCTION laneway.shovel_schedule()
RETURNS TABLE (queue_id bigint, due_at timestamptz) LANGUAGE sql STABLE AS $$
    SELECT q.id, coalesce((
        SELECT greatest(s.step_at, CASE WHEN s.last_id IS NULL THEN
            s.began_at + make_interval(secs => (q.options ->> 'shovelIntervalSeconds')::int) END)
        FROM laneway.shovels s WHERE s.queue_id = q.id), now())
    FROM laneway.queues q
    WHERE (q.options ->> 'shovelIntervalSeconds')::int > 0
$$;

-- The next letters of the most overdue shovel that has any, each partition's in offset order.
-- Those that need a key other than the broker's `p_key_ids` are left for a later run.
CREATE OR REPLACE FUNCTION laneway.step_shovel(p_limit int, p_bytes int, p_key_ids text[])
RETURNS TABLE (id bigint, lane text, tenant uuid, queue text, partition text, group_name text,
               body bytea)
LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off AS $$
DECLARE
    q laneway.queues;
    v_ids bigint[];
BEGIN
    DELETE FROM laneway.shovels WHERE queue_id NOT IN (SELECT queue_id FROM laneway.shovel_schedule());
    FOR q IN
        SELECT k.* FROM laneway.shovel_schedule() s JOIN laneway.queues k ON k.id = s.queue_id
        WHERE s.due_at <= now() ORDER BY s.due_at LIMIT 100
    LOOP
        INSERT INTO laneway.shovels (queue_id) VALUES (q.id) ON CONFLICT DO NOTHING;
        CONTINUE WHEN FOUND;
        v_ids := laneway.advance_shovel(q, p_limit, p_bytes, p_key_ids);
        CONTINUE WHEN v_ids IS NULL;
        RETURN QUERY
        SELECT d.id, laneway.lane_name(q.tenant, q.name, p.name), q.tenant, q.name, p.name,
               d.group_name, d.body
        FROM laneway.dead_letters d JOIN laneway.partitions p ON p.id = d.partition_id
        WHERE d.id = ANY (v_ids)
        ORDER BY d.partition_id, d.message_offset, d.id;
        RETURN;
    END LOOP;
END $$;

-- Picks a due shovel's next letters and charges them to its rate; null ends the run. Its place
-- moves only up to the first of them, so any that are not redriven are picked again.
CREATE OR REPLACE FUNCTION laneway.advance_shovel(q laneway.queues, p_limit int, p_bytes int, p_key_ids text[])
RETURNS bigint[] LANGUAGE plpgsql AS $$
DECLARE
    c_steps_per_second CONSTANT int := 10;
    c_rate CONSTANT float8 := coalesce(q.options ->> 'shovelRatePerSecond', '100');
    c_most_redrives CONSTANT int := coalesce(q.options ->> 'shovelMaxRedrives', '3');
    s laneway.shovels;
    v_ids bigint[];
BEGIN
    SELECT * INTO s FROM laneway.shovels WHERE queue_id = q.id AND step_at <= now() FOR UPDATE;
    IF NOT FOUND THEN
        RETURN NULL;
    ELSIF s.last_id IS NULL THEN
        s := ROW(q.id, now(), now(), (SELECT max(id) FROM laneway.dead_letters), 0, 0);
    END IF;

    SELECT array_agg(id), min(partition_id), (min(ARRAY[partition_id, message_offset]))[2]
    INTO v_ids, s.from_partition_id, s.from_offset
    FROM (SELECT *, sum(bytes) OVER (ORDER BY partition_id, message_offset, id) - bytes AS bytes_before
          FROM (SELECT id, partition_id, message_offset, length(body) AS bytes
                FROM laneway.dead_letters
                WHERE queue_id = q.id
                  AND (queue_id, partition_id, message_offset)
                      >= (q.id, s.from_partition_id, s.from_offset)
                  -- The sum keeps the planner from choosing the primary key.
                  AND id + 0 <= s.last_id AND redrives < c_most_redrives AND NOT has_expired
                  AND (key_id IS NULL OR key_id = ANY (p_key_ids))
                ORDER BY partition_id, message_offset, id
                LIMIT least(ceil(c_rate / c_steps_per_second), p_limit)) next) weighed
    WHERE bytes_before < p_bytes;

    -- A step that is a little late does not lower the rate, and a long wait earns no burst.
    UPDATE laneway.shovels
    SET began_at = s.began_at, last_id = CASE WHEN v_ids IS NOT NULL THEN s.last_id END,
        from_partition_id = coalesce(s.from_partition_id, 0), from_offset = coalesce(s.from_offset, 0),
        step_at = greatest(s.step_at, now() - interval '20 ms')
                  + make_interval(secs => coalesce(cardinality(v_ids), 0) / c_rate)
    WHERE queue_id = q.id;
    RETURN v_ids;
END $$;

-- Counts a redrive against letters that cannot be read, so that the shovel gives up on them too.
CREATE OR REPLACE FUNCTION laneway.charge_redrive(p_ids bigint[])
RETURNS void LANGUAGE sql SET enable_seqscan = off AS $$
    UPDATE laneway.dead_letters SET redrives = redrives + 1 WHERE id = ANY (p_ids)
$$;
