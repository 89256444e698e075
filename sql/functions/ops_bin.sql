-- Discarding dead letters into the bin, and restoring them. A letter keeps its keys on both ways.

CREATE OR REPLACE FUNCTION laneway.discard_letters(p_ids bigint[], p_operation_id uuid)
RETURNS bigint LANGUAGE sql SET enable_seqscan = off AS $$
    WITH taken AS (DELETE FROM laneway.dead_letters WHERE id = ANY (p_ids) RETURNING *),
    binned AS (
        INSERT INTO laneway.discarded_letters
        SELECT *, clock_timestamp(), p_operation_id FROM taken RETURNING 1)
    SELECT count(*) FROM binned
$$;

CREATE OR REPLACE FUNCTION laneway.restore_letters(p_ids bigint[])
RETURNS bigint LANGUAGE sql SET enable_seqscan = off AS $$
    WITH taken AS (DELETE FROM laneway.discarded_letters WHERE id = ANY (p_ids) RETURNING *),
    restored AS (
        INSERT INTO laneway.dead_letters (
            id, public_id, queue_id, partition_id, message_offset, pushed_at, failed_at, failures,
            deliveries, redrives, has_expired, group_name, worker, id_hash, signature, error,
            body, original_offset, redriven_by)
        OVERRIDING SYSTEM VALUE
        SELECT id, public_id, queue_id, partition_id, message_offset, pushed_at, failed_at, failures,
               deliveries, redrives, has_expired, group_name, worker, id_hash, signature, error,
               body, original_offset, redriven_by
        FROM taken RETURNING 1)
    SELECT count(*) FROM restored
$$;

CREATE OR REPLACE FUNCTION laneway.letter_keys(f laneway.letter_filter)
RETURNS bigint[] LANGUAGE plpgsql STABLE SET plan_cache_mode = force_custom_plan AS $$
BEGIN
    RETURN ARRAY(SELECT d.id FROM unnest(f.queue_ids) q (id), laneway.matching_letters(f, q.id) d
                 ORDER BY d.id);
END $$;

-- Counts a step that moved some of its chunk's letters.
CREATE OR REPLACE FUNCTION laneway.count_moved_letters(
    INOUT o laneway.operations, p_moved bigint, p_participle text
) LANGUAGE plpgsql AS $$
BEGIN
    o.done := CASE WHEN o.steps > 0 THEN o.done ELSE 0 END + p_moved;
    o.detail := laneway.number_text(o.done) || ' ' || p_participle;
    IF laneway.kept_keys(o.id, o.steps::int + 1) IS NOT NULL THEN
        o.state := 'running';
    ELSIF o.done < o.total THEN
        o.detail := format('%s; %s already gone', o.detail, laneway.number_text(o.total - o.done));
    END IF;
    o.detail := o.detail || '.';
END $$;

CREATE OR REPLACE FUNCTION laneway.preview_discard(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
BEGIN
    o := laneway.keep_letters(o, laneway.letter_keys(laneway.requested_letters(o, false)), false, 'Discard');
    o.summary := format('%s to the bin, and can be restored for %s.',
                        CASE o.total WHEN 1 THEN 'It goes' ELSE 'They go' END, laneway.bin_lifetime());
    o.place := laneway.place('/dead-letters', 'queue', o.queue, 'bin', 'true');
    o.destructive := true;
    o.undoable := true;
END $$;

CREATE OR REPLACE FUNCTION laneway.apply_discard(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
BEGIN
    o := laneway.count_moved_letters(
        o, laneway.discard_letters(laneway.kept_keys(o.id, o.steps::int), o.id), 'discarded');
END $$;

CREATE OR REPLACE FUNCTION laneway.preview_restoring(INOUT o laneway.operations, p_ids bigint[])
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    v_too_old bigint;
BEGIN
    o := laneway.keep_letters(o, p_ids, true, 'Restore');
    o.summary := CASE o.total WHEN 1 THEN 'It leaves' ELSE 'They leave' END
                 || ' the bin for the dead letters. Nothing is delivered.';
    SELECT count(*) INTO v_too_old
    FROM laneway.queues q, CAST(q.options ->> 'deadLetterRetentionSeconds' AS int) keep_s,
         laneway.discarded_letters d JOIN unnest(p_ids) kept (id) USING (id)
    WHERE q.tenant = o.tenant AND keep_s > 0 AND d.queue_id = q.id
      AND d.failed_at < now() - make_interval(secs => keep_s);
    IF v_too_old > 0 THEN
        o.warnings := o.warnings || laneway.warning(format(
            'deadLetterRetentionSeconds will delete %s of them for good, as too old, once restored.',
            laneway.number_text(v_too_old)));
    END IF;
END $$;

CREATE OR REPLACE FUNCTION laneway.preview_restore(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
BEGIN
    o := laneway.preview_restoring(o, laneway.letter_keys(laneway.requested_letters(o, true)));
END $$;

CREATE OR REPLACE FUNCTION laneway.apply_restore(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
BEGIN
    o := laneway.count_moved_letters(
        o, laneway.restore_letters(laneway.kept_keys(o.id, o.steps::int)), 'restored');
END $$;

CREATE OR REPLACE FUNCTION laneway.preview_undo_discard(
    INOUT o laneway.operations, original laneway.operations
) LANGUAGE plpgsql AS $$
BEGIN
    o := laneway.preview_restoring(o, ARRAY(
        SELECT d.id FROM laneway.discarded_letters d JOIN laneway.queues q ON q.id = d.queue_id
        WHERE q.tenant = o.tenant AND d.discarded_by = original.id ORDER BY d.id));
END $$;

CREATE OR REPLACE FUNCTION laneway.apply_undo_discard(
    INOUT o laneway.operations, original laneway.operations
) LANGUAGE plpgsql AS $$
BEGIN
    o := laneway.apply_restore(o);
END $$;
