-- Notes, for each group, the messages of deleted segments that it had still to finish.
CREATE OR REPLACE FUNCTION laneway.note_unread_losses() RETURNS trigger
LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    INSERT INTO laneway.unread_losses (group_id, messages, aged_out_at)
    SELECT k.group_id, sum(s.end_offset - greatest(s.first_offset, k.next_offset)),
           CASE WHEN bool_or(s.created_at <= now() - make_interval(secs => k.any_s)) THEN now() END
    FROM (SELECT DISTINCT partition_id FROM deleted) touched,
    LATERAL (SELECT g.id AS group_id, g.name, limits.any_s,
                    (SELECT c.next_offset FROM laneway.cursors c
                     WHERE c.group_id = g.id AND c.partition_id = p.id) AS next_offset,
                    CASE WHEN p.created_at <= g.subscribed_at THEN least(g.start_at, g.subscribed_at)
                         ELSE g.start_at END AS start_at
             FROM laneway.partitions p JOIN laneway.groups g ON g.queue_id = p.queue_id
             JOIN laneway.queues q ON q.id = p.queue_id, laneway.retention_limits(q) limits
             WHERE p.id = touched.partition_id AND (p.name LIKE g.partition_like) IS NOT false
             OFFSET 0) k,
    deleted s
    WHERE s.partition_id = touched.partition_id
      AND coalesce(s.end_offset > k.next_offset, s.created_at >= k.start_at)
      AND (k.name = ANY (s.audience)) IS NOT false
    GROUP BY k.group_id;
    RETURN NULL;
END $$;

-- Replacing the trigger at every upgrade would hold up the pushes of brokers that are running.
DO $$ BEGIN
    IF NOT EXISTS (SELECT FROM pg_trigger
                   WHERE tgrelid = 'laneway.segments'::regclass AND tgname = 'note_unread_losses') THEN
        CREATE TRIGGER note_unread_losses AFTER DELETE ON laneway.segments
        REFERENCING OLD TABLE AS deleted FOR EACH STATEMENT EXECUTE FUNCTION laneway.note_unread_losses();
    END IF;
END $$;
