-- The reports' counters for a queue that is too wide to count within a request.

CREATE OR REPLACE FUNCTION laneway.is_wide(p_queue_id bigint)
RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT EXISTS (SELECT FROM laneway.survey_queues WHERE queue_id = p_queue_id AND partitions > 100000)
$$;

-- The sums of partition_counters() as the survey last saw them, but for `processing`, which is live.
-- Queue mode counts as one more group in `pending`.
CREATE OR REPLACE FUNCTION laneway.surveyed_counters(p_queue_id bigint)
RETURNS TABLE (partitions bigint, stored_bytes numeric, total numeric, pending numeric, processing numeric,
               dead_letters numeric, queue_mode_pending numeric, pending_since timestamptz)
LANGUAGE sql STABLE AS $$
    SELECT s.partitions, s.bytes, s.messages, behind.pending, least(leased.messages, behind.pending),
           s.dead_letters,
           coalesce((SELECT k.lag FROM laneway.groups g JOIN laneway.survey_groups k ON k.group_id = g.id
                     WHERE g.queue_id = p_queue_id AND g.name = '__QUEUE_MODE__'), 0),
           s.waiting_since
    FROM laneway.survey_queues s,
    LATERAL (SELECT CASE WHEN NOT EXISTS (SELECT FROM laneway.groups WHERE queue_id = p_queue_id) THEN s.messages
                    ELSE (SELECT coalesce(sum(lag), 0)
                          FROM (SELECT unnest(lags) AS lag FROM laneway.survey_slices
                                WHERE queue_id = p_queue_id AND group_id = 0) each_partition)
                    END AS pending OFFSET 0) behind,
    (SELECT coalesce(sum(c.lease_end - c.next_offset), 0) AS messages
     FROM laneway.leases l, laneway.leased_cursors(l.tenant, l.id) c
     WHERE l.group_ids && ARRAY(SELECT id FROM laneway.groups WHERE queue_id = p_queue_id)
       AND c.group_id IN (SELECT id FROM laneway.groups WHERE queue_id = p_queue_id)
       AND c.lease_expires_at > now()) leased
    WHERE s.queue_id = p_queue_id
$$;
