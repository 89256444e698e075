-- The action `seek`, and its undo. The preview keeps the offset that each partition is to go to, in
-- chunks 0, 1, 2... Each step replaces one with the offsets that it left, as chunk -1, -2, -3...

-- Where a seek starts from. Null if the group has no place in the partition yet.
CREATE OR REPLACE FUNCTION laneway.seek_origin(g laneway.groups, p laneway.partitions, p_cursor bigint)
RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT coalesce(laneway.cursor_position(g, p, p_cursor),
                    CASE WHEN g.name = '__QUEUE_MODE__' THEN p.tail END)
$$;

-- How many messages from `p_first` to just before `p_end` are meant for a group.
CREATE OR REPLACE FUNCTION laneway.messages_between(
    p_partition_id bigint, p_addressed_end bigint, p_group text, p_first bigint, p_end bigint
) RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN p_first < p_end THEN p_end - p_first - CASE WHEN p_first < p_addressed_end
        THEN laneway.count_foreign(p_partition_id, p_group, p_first)
             - laneway.count_foreign(p_partition_id, p_group, p_end) ELSE 0 END ELSE 0 END
$$;

-- Works out and keeps every partition's target in one statement, and puts the counts in the plan.
-- `p_to` is a request's `to`, or 'undo'. `p_source` is the group that `to: group` follows.
--
-- A cursor that is at its target now is kept too, as its workers may move it before the seek is
-- applied. That is needless at the head, and for a seek that only goes forward.
CREATE OR REPLACE FUNCTION laneway.plan_seek(
    INOUT o laneway.operations, g laneway.groups, p_to text, p_like text, p_source laneway.groups
) LANGUAGE plpgsql
SET plan_cache_mode = force_custom_plan SET work_mem = '128MB' SET enable_hashjoin = off AS $$
DECLARE
    c_chunk CONSTANT int := 2000;
    -- Up to this many, walking a partition's segments is quicker than a search.
    c_few_segments CONSTANT int := 32;
    v_partition_id CONSTANT bigint := o.plan ->> 'partitionId';
    v_time CONSTANT timestamptz := o.request ->> 'time';
    v_until CONSTANT timestamptz := o.request ->> 'until';
    v_offset CONSTANT bigint := o.request ->> 'offset';
    v_count CONSTANT bigint := o.request ->> 'count';
    v_only_forward CONSTANT boolean := p_to IN ('end', 'forward');
    v_now CONSTANT timestamptz := now();
    v_id CONSTANT uuid := o.id;
    v_original_id CONSTANT uuid := o.undoes;
    v_sampled float8;
    v_scans_segments boolean := false;
    v_counts jsonb;
BEGIN
    -- Looking into three partitions costs about as much as scanning a page of everyone's segments.
    IF p_to = 'time' AND v_partition_id IS NULL AND p_like IS NULL THEN
        v_sampled := least(1, 16e6 / greatest(pg_relation_size('laneway.partitions'), 1));
        SELECT count(*) / v_sampled > greatest(3 * pg_relation_size('laneway.segments') / 8192, c_chunk)
        INTO v_scans_segments FROM laneway.partitions TABLESAMPLE SYSTEM (100 * v_sampled)
        WHERE queue_id = g.queue_id AND oldest_at < v_time AND newest_at >= v_time;
    END IF;

    -- OFFSET 0 keeps a value from being worked out again wherever it is used.
    -- Unlike `p`, ROW(p.*) builds a row only in the rare branches that need one.
    WITH asked AS (
        SELECT p.id, p.tail, p.head, p.addressed_end, c.held, c.lease_expires_at > v_now AS is_leased,
               v_time < p.oldest_at AS is_early, origin, CASE p_to
            WHEN 'start' THEN p.tail
            WHEN 'end' THEN p.head
            WHEN 'offset' THEN v_offset
            WHEN 'back' THEN origin - v_count
            WHEN 'forward' THEN origin + v_count
            WHEN 'group' THEN laneway.cursor_position(p_source, ROW(p.*)::laneway.partitions, s.next_offset)
            WHEN 'undo' THEN s.next_offset
            ELSE CASE WHEN v_time > p.newest_at OR p.tail = p.head THEN p.head
                      WHEN v_time <= p.oldest_at THEN p.tail
                      WHEN v_scans_segments THEN s.next_offset
                      WHEN p.segment_count > c_few_segments
                          THEN laneway.offset_at(ROW(p.*)::laneway.partitions, v_time)
                      ELSE (SELECT first_offset FROM laneway.segments
                            WHERE partition_id = p.id AND created_at >= v_time
                            ORDER BY end_offset LIMIT 1) END
            END AS wanted,
               CASE WHEN v_until IS NULL THEN NULL
                    WHEN v_until > p.newest_at OR p.tail = p.head THEN p.head
                    WHEN v_until <= p.oldest_at THEN p.tail
                    ELSE laneway.offset_at(ROW(p.*)::laneway.partitions, v_until) END AS stop
        FROM laneway.partitions p
        LEFT JOIN (SELECT partition_id, next_offset, held, lease_expires_at FROM laneway.cursors
                   WHERE group_id = g.id AND (v_partition_id IS NULL OR partition_id = v_partition_id)
                   ORDER BY partition_id) c ON c.partition_id = p.id
        LEFT JOIN (SELECT partition_id, next_offset FROM laneway.cursors
                   WHERE p_to = 'group' AND group_id = p_source.id
                   UNION ALL
                   SELECT partition_id, min(first_offset) FROM laneway.segments
                   WHERE v_scans_segments AND created_at >= v_time GROUP BY partition_id
                   UNION ALL
                   SELECT k.* FROM laneway.operation_items i, laneway.offset_pairs(i.keys) k
                   WHERE p_to = 'undo' AND i.operation_id = v_original_id AND i.chunk < 0
                  ) s ON s.partition_id = p.id,
        LATERAL (SELECT laneway.seek_origin(g, ROW(p.*)::laneway.partitions, c.next_offset) AS origin) here
        WHERE p.queue_id = g.queue_id AND (v_partition_id IS NULL OR p.id = v_partition_id)
          AND (p_like IS NULL OR p.name LIKE p_like)
          AND (g.partition_like IS NULL OR p.name LIKE g.partition_like)
        OFFSET 0
    ), placed AS (
        SELECT id, head, addressed_end, held, is_leased, origin, stop,
               p_to = 'offset' AND wanted > head AS is_beyond,
               tail > 0 AND (wanted < tail OR is_early) AS is_short,
               CASE WHEN wanted < addressed_end THEN laneway.skip_foreign(id, g.name, greatest(wanted, tail))
                    ELSE least(greatest(wanted, tail), head) END AS target
        FROM asked WHERE wanted IS NOT NULL OFFSET 0
    ), moves AS (
        SELECT *, (count(*) FILTER (WHERE is_kept) OVER (ROWS UNBOUNDED PRECEDING) - 1) / c_chunk AS chunk
        FROM (SELECT *, origin IS DISTINCT FROM target AS is_moved,
                     origin IS DISTINCT FROM target OR (target < head AND NOT v_only_forward) AS is_kept
              FROM placed) judged
    ), chunks AS (
        SELECT chunk, array_agg(id) FILTER (WHERE is_kept) || array_agg(target) FILTER (WHERE is_kept) AS keys,
               count(*) AS partitions, count(*) FILTER (WHERE is_moved) AS moved,
               count(*) FILTER (WHERE is_leased AND is_moved) AS leases,
               count(*) FILTER (WHERE held AND is_moved) AS holds,
               count(*) FILTER (WHERE is_short) AS short, count(*) FILTER (WHERE is_beyond) AS beyond,
               sum(laneway.messages_between(id, addressed_end, g.name, target, stop))
                   FILTER (WHERE v_until IS NOT NULL) AS before_pause,
               sum(laneway.messages_between(id, addressed_end, g.name, target, origin)) AS again,
               sum(laneway.messages_between(id, addressed_end, g.name, origin, target)) AS skipped,
               sum(laneway.messages_between(id, addressed_end, g.name, target, head)) AS lag,
               min(origin) AS origin, min(target) AS target
        FROM moves GROUP BY chunk
    ), kept AS (
        INSERT INTO laneway.operation_items (operation_id, chunk, keys)
        SELECT v_id, chunk, keys FROM chunks WHERE keys IS NOT NULL
    )
    SELECT jsonb_build_object(
        'partitions', coalesce(sum(partitions), 0), 'moved', coalesce(sum(moved), 0),
        'leases', coalesce(sum(leases), 0), 'holds', coalesce(sum(holds), 0),
        'short', coalesce(sum(short), 0), 'again', coalesce(sum(again), 0),
        'skipped', coalesce(sum(skipped), 0), 'lag', coalesce(sum(lag), 0),
        'beyond', coalesce(sum(beyond), 0), 'beforePause', coalesce(sum(before_pause), 0),
        'origin', min(origin), 'target', min(target))
    INTO v_counts FROM chunks;

    o.plan := o.plan || jsonb_build_object('previewed', v_counts, 'onlyForward', v_only_forward);
    o.total := v_counts ->> 'moved';
END $$;

CREATE OR REPLACE FUNCTION laneway.seek_effects(p_counts jsonb)
RETURNS jsonb LANGUAGE sql IMMUTABLE AS $$
    SELECT laneway.effect('deliveredAgain', 'Delivered again', (p_counts -> 'again')::numeric)
        || laneway.effect('skipped', 'Skipped', (p_counts -> 'skipped')::numeric)
        || laneway.effect('partitionsMoved', 'Partitions moved', (p_counts -> 'moved')::numeric)
        || laneway.effect('leasesRevoked', 'Leases revoked', (p_counts -> 'leases')::numeric)
$$;

-- How long a group needs for `p_lag` messages beside those that keep coming, at the rate of its best
-- ten seconds in the last quarter hour. Null if that rate would not be enough.
CREATE OR REPLACE FUNCTION laneway.catch_up_seconds(p_tenant uuid, g laneway.groups, p_lag bigint)
RETURNS float8 LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN best > pushed THEN p_lag / (best - pushed) END
    FROM laneway.rates(p_tenant, g.queue_id, g.id),
         (SELECT max(consumed) / 10 AS best
          FROM (SELECT sum(consumed)::float8 AS consumed
                FROM laneway.traffic_of(p_tenant, g.queue_id, g.id, 1, now() - interval '15 min', now())
                GROUP BY date_bin('10 s', bucket, 'epoch')) spans) recent
$$;

-- Puts plan_seek()'s counts into words. `p_where` is like "to the start".
CREATE OR REPLACE FUNCTION laneway.describe_seek(INOUT o laneway.operations, g laneway.groups, p_where text)
LANGUAGE plpgsql AS $$
DECLARE
    p CONSTANT laneway.partitions := laneway.aimed_partition(o);
    v_seconds float8;
    n record;
BEGIN
    SELECT * INTO n FROM jsonb_to_record(o.plan -> 'previewed') AS (
        partitions bigint, moved bigint, leases bigint, holds bigint, short bigint, again bigint,
        skipped bigint, lag bigint, beyond bigint, origin bigint, target bigint);
    o.summary := CASE
        WHEN n.partitions = 0 THEN 'No partition matches, so nothing moves.'
        WHEN n.moved = 0 THEN 'The group is there already, so nothing moves.'
        WHEN p.id IS NULL THEN format('Moves %s %s.', laneway.count_text(n.moved, 'partition'), p_where)
        ELSE format('Moves %s%s to offset %s.', p.name, ' from offset ' || n.origin, n.target) END
        || CASE WHEN n.again > 0 THEN format(
               ' %s delivered again.', laneway.count_text(n.again, 'message is', 'messages are')) ELSE '' END
        || CASE WHEN n.skipped > 0 THEN format(
               ' %s skipped.', laneway.count_text(n.skipped, 'message is', 'messages are')) ELSE '' END;
    o.effects := laneway.seek_effects(o.plan -> 'previewed') || laneway.effect('lag', 'Lag afterwards', n.lag);
    IF n.again > 0 THEN
        v_seconds := ceil(laneway.catch_up_seconds(o.tenant, g, n.lag));
        o.effects := o.effects || laneway.effect('catchUpSeconds', 'Time to catch up', v_seconds::numeric,
                                                 'about ' || laneway.duration_text(v_seconds));
    END IF;

    IF n.short > 0 THEN
        o.warnings := o.warnings || laneway.warning(format(
            'Older messages have been deleted in %s. There the group goes to the oldest that is left.',
            laneway.count_text(n.short, 'partition')));
    END IF;
    IF n.beyond > 0 THEN
        o.warnings := o.warnings || laneway.warning(format(
            'That offset is past the end of %s. There the group goes to the end.',
            laneway.count_text(n.beyond, 'partition')));
    END IF;
    IF n.leases > 0 THEN
        o.warnings := o.warnings || laneway.warning(format(
            'Workers are busy in %s. They keep running, but their acks for those batches are refused.',
            laneway.count_text(n.leases, 'partition')));
    END IF;
    IF n.holds > 0 THEN
        o.warnings := o.warnings || laneway.warning(format(
            'It also releases %s.', laneway.count_text(n.holds, 'held partition')));
    END IF;
    IF g.header_filter IS NOT NULL AND n.again + n.skipped > 0 THEN
        o.warnings := o.warnings || laneway.warning(
            'The group has a header filter, and the counts include messages that it passes over.');
    END IF;
    IF g.partition_like IS NOT NULL AND (p.id IS NULL OR n.partitions = 0) THEN
        o.warnings := o.warnings || laneway.warning(format(
            'The group reads only the partitions %s. Others are left alone.', g.partition_pattern));
    END IF;
    o.warnings := o.warnings || laneway.pause_warnings(laneway.aimed_queue(o), g, p);
END $$;

CREATE OR REPLACE FUNCTION laneway.check_seek(p_request jsonb, p_to text)
RETURNS void LANGUAGE plpgsql STABLE AS $$
DECLARE
    v_needed CONSTANT text := CASE p_to WHEN 'time' THEN 'time' WHEN 'offset' THEN 'offset'
        WHEN 'back' THEN 'count' WHEN 'forward' THEN 'count' WHEN 'group' THEN 'fromGroup' END;
    v_field text;
BEGIN
    IF v_needed IS NOT NULL AND p_request ->> v_needed IS NULL THEN
        PERFORM laneway.refuse(400, format('%s is required when `to` is %s', v_needed, p_to), NULL, v_needed);
    END IF;
    FOREACH v_field IN ARRAY '{time,offset,count,fromGroup}'::text[] LOOP
        IF v_field IS DISTINCT FROM v_needed AND p_request ->> v_field IS NOT NULL THEN
            PERFORM laneway.refuse(400, format('%s has no use when `to` is %s', v_field, p_to), NULL, v_field);
        END IF;
    END LOOP;
    IF num_nonnulls(p_request ->> 'partition', nullif(p_request ->> 'pattern', '')) > 1 THEN
        PERFORM laneway.refuse(400, 'Give a partition or a pattern, not both', NULL, 'pattern');
    ELSIF (p_request ->> 'until')::timestamptz <= (p_request ->> 'time')::timestamptz THEN
        PERFORM laneway.refuse(400, 'until must be later than time', NULL, 'until');
    ELSIF p_request ->> 'fromGroup' = p_request ->> 'group' THEN
        PERFORM laneway.refuse(400, 'fromGroup must be another group', NULL, 'fromGroup');
    END IF;
END $$;

-- The plan starts with `like`, the request's pattern as LIKE takes it.
CREATE OR REPLACE FUNCTION laneway.preview_seek(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
DECLARE
    v_to CONSTANT text := coalesce(o.request ->> 'to', 'time');
    v_time CONSTANT timestamptz := o.request ->> 'time';
    v_until CONSTANT timestamptz := o.request ->> 'until';
    v_partition CONSTANT text := o.request ->> 'partition';
    v_pattern CONSTANT text := nullif(o.request ->> 'pattern', '');
    v_like CONSTANT text := coalesce(o.plan ->> 'like', regexp_replace(v_partition, '[\\%_]', '\\\&', 'g'));
    v_before_pause bigint;
    v_source laneway.groups;
    g laneway.groups;
BEGIN
    PERFORM laneway.check_seek(o.request, v_to);
    o := laneway.aim(o);
    g := laneway.aimed_group(o);
    IF v_to = 'group' THEN
        SELECT * INTO v_source FROM laneway.groups
        WHERE queue_id = g.queue_id AND name = o.request ->> 'fromGroup';
        IF NOT FOUND THEN
            PERFORM laneway.refuse(404, format('%s has no group %s', o.queue, o.request ->> 'fromGroup'),
                                   'no_group', 'fromGroup');
        END IF;
    END IF;
    o := laneway.plan_seek(o, g, v_to, o.plan ->> 'like', v_source);
    o := laneway.describe_seek(o, g, concat_ws(' ', 'matching ' || v_pattern, CASE v_to
        WHEN 'time' THEN 'to ' || laneway.moment_text(v_time)
        WHEN 'offset' THEN 'to offset ' || (o.request ->> 'offset')
        WHEN 'group' THEN format('to where %s is', laneway.group_title(v_source.name))
        WHEN 'start' THEN 'to the start'
        WHEN 'end' THEN 'to the end'
        ELSE format('%s by up to %s', v_to, laneway.count_text((o.request -> 'count')::numeric, 'message')) END));
    o.title := format('Seek %s on %s', laneway.group_title(g.name), o.queue);
    o.verb := 'Seek';
    o.undoable := true;
    o.note := 'Undo restores the cursors. It cannot undo what consumers did.';
    IF v_partition IS NULL OR (o.plan #> '{previewed,skipped}')::bigint > 0 THEN
        o.confirm := laneway.group_title(g.name);
    END IF;

    IF v_time > now() THEN
        o.warnings := o.warnings || laneway.warning('That time is still to come, so the group goes to the end.');
    END IF;
    IF v_until IS NOT NULL THEN
        v_before_pause := o.plan #> '{previewed,beforePause}';
        o.summary := o.summary || format(
            ' It pauses again after %s, at those of %s. The rest follow when it is resumed.',
            laneway.count_text(v_before_pause, 'message'), laneway.moment_text(v_until));
        o.effects := o.effects || laneway.effect('beforePause', 'Delivered before the pause', v_before_pause);
    END IF;
    -- A group has one end of replay. A seek of the whole queue that names none lifts it.
    IF v_until IS NOT NULL OR v_like IS NULL THEN
        o.plan := o.plan || jsonb_build_object('stop', jsonb_build_object('at', v_until, 'like', v_like));
        IF g.stop_at IS NOT NULL THEN
            o.warnings := o.warnings || laneway.warning(format(
                'An earlier seek pauses the group at the messages of %s. This one ends that.',
                laneway.moment_text(g.stop_at)));
        END IF;
    END IF;
END $$;

-- Sets the plan's end of replay, and notes the one before.
CREATE OR REPLACE FUNCTION laneway.begin_seek(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
DECLARE
    g laneway.groups;
BEGIN
    PERFORM FROM laneway.groups WHERE id = (o.plan ->> 'groupId')::bigint FOR NO KEY UPDATE;
    g := laneway.aimed_group(o);
    IF EXISTS (SELECT FROM laneway.operations k
               WHERE k.state = 'running' AND k.plan ? 'onlyForward'
                 AND k.plan -> 'groupId' = o.plan -> 'groupId') THEN
        PERFORM laneway.refuse_stale('Another seek of this group is still running');
    END IF;
    IF o.plan ? 'stop' THEN
        o.plan := o.plan
                  || jsonb_build_object('oldStop', jsonb_build_object('at', g.stop_at, 'like', g.stop_like));
        UPDATE laneway.groups
        SET stop_at = (o.plan #>> '{stop,at}')::timestamptz, stop_like = o.plan #>> '{stop,like}'
        WHERE id = g.id;
    END IF;
END $$;

-- Moves one chunk's cursors, adds what that did to the plan's `applied`, and gives the partitions.
CREATE OR REPLACE FUNCTION laneway.move_cursors(
    INOUT o laneway.operations, g laneway.groups, p_keys bigint[], OUT partition_ids bigint[]
) LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off AS $$
DECLARE
    v_only_forward CONSTANT boolean := o.plan -> 'onlyForward';
    v_before CONSTANT jsonb := coalesce(o.plan -> 'applied', '{"moved":0,"leases":0,"again":0,"skipped":0}');
    v_origins bigint[];
    v_counts jsonb;
BEGIN
    WITH moves AS MATERIALIZED (
        SELECT p.id, a.origin, a.target, c.lease_expires_at > clock_timestamp() AS is_leased,
               laneway.messages_between(p.id, p.addressed_end, g.name, a.target, a.origin) AS again,
               laneway.messages_between(p.id, p.addressed_end, g.name, a.origin, a.target) AS skipped
        FROM (SELECT * FROM laneway.offset_pairs(p_keys) ORDER BY partition_id) k
        JOIN laneway.partitions p ON p.id = k.partition_id
        LEFT JOIN LATERAL (SELECT next_offset, lease_expires_at FROM laneway.cursors
                           WHERE group_id = g.id AND partition_id = k.partition_id
                           FOR NO KEY UPDATE) c ON true,
        LATERAL (SELECT laneway.seek_origin(g, p, c.next_offset) AS origin,
                        laneway.cursor_position(g, p, k.message_offset) AS target OFFSET 0) a
        WHERE a.origin IS NULL OR a.origin < a.target OR a.origin > a.target AND NOT v_only_forward
    ), moved AS (
        INSERT INTO laneway.cursors AS c (group_id, partition_id, next_offset, version, fenced)
        SELECT g.id, id, target, 1, true FROM moves
        ON CONFLICT (group_id, partition_id) DO UPDATE
        SET next_offset = excluded.next_offset, version = c.version + 1, fenced = true,
            lease_id = NULL, lease_end = NULL, lease_expires_at = NULL,
            failures = 0, delivery_counts = NULL, last_error = NULL, not_before = NULL, held = false,
            sifted_offset = NULL
        WHERE c.next_offset < excluded.next_offset OR NOT v_only_forward
    )
    SELECT array_agg(id), array_agg(coalesce(origin, target)), jsonb_build_object(
        'moved', (v_before -> 'moved')::bigint + count(*),
        'leases', (v_before -> 'leases')::bigint + count(*) FILTER (WHERE is_leased),
        'again', (v_before -> 'again')::bigint + coalesce(sum(again), 0),
        'skipped', (v_before -> 'skipped')::bigint + coalesce(sum(skipped), 0))
    INTO partition_ids, v_origins, v_counts FROM moves;

    o.plan := o.plan || jsonb_build_object('applied', v_counts);
    UPDATE laneway.operation_items SET chunk = -1 - chunk, keys = partition_ids || v_origins
    WHERE operation_id = o.id AND chunk = o.steps;
END $$;

CREATE OR REPLACE FUNCTION laneway.apply_seek(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
DECLARE
    g CONSTANT laneway.groups := laneway.aimed_group(o);
    v_step CONSTANT record := laneway.move_cursors(o, g, laneway.kept_keys(o.id, o.steps));
    v_is_last CONSTANT boolean := laneway.kept_keys(o.id, o.steps + 1) IS NULL;
BEGIN
    o := v_step.o;
    o.effects := laneway.seek_effects(o.plan -> 'applied');
    o.done := o.plan #> '{applied,moved}';
    o.total := CASE WHEN v_is_last THEN o.done ELSE greatest(o.total, o.done) END;
    IF NOT v_is_last THEN
        o.state := 'running';
    END IF;
    -- Brokers rebuild a changed group's ready set, which is too much to ask at every step.
    IF v_is_last AND o.done > 1 OR o.steps = 0 AND o.plan -> 'stop' <> o.plan -> 'oldStop' THEN
        PERFORM laneway.announce('group_changed', g.queue_id, g.id);
    ELSE
        PERFORM laneway.announce_cursors(g, v_step.partition_ids);
    END IF;
END $$;

CREATE OR REPLACE FUNCTION laneway.preview_undo_seek(INOUT o laneway.operations, original laneway.operations)
LANGUAGE plpgsql AS $$
DECLARE
    g laneway.groups;
BEGIN
    SELECT * INTO g FROM laneway.groups WHERE id = (original.plan ->> 'groupId')::bigint;
    IF NOT FOUND THEN
        PERFORM laneway.refuse(409, 'The group has been deleted since', 'not_undoable', 'operationId');
    END IF;
    o.plan := jsonb_build_object('queueId', g.queue_id, 'groupId', g.id,
                                 'partitionId', original.plan -> 'partitionId');
    IF original.plan -> 'stop' <> original.plan -> 'oldStop' THEN
        o.plan := o.plan || jsonb_build_object('stop', original.plan -> 'oldStop');
    END IF;
    o := laneway.plan_seek(o, g, 'undo', NULL, NULL);
    o := laneway.describe_seek(o, g, 'back to where the seek found them');
    o.note := 'It restores the cursors. It cannot undo what consumers did.';
    IF EXISTS (SELECT FROM laneway.operations k
               WHERE k.tenant = o.tenant AND k.started_at > original.started_at AND k.action = 'seek'
                 AND k.plan -> 'groupId' = o.plan -> 'groupId' AND laneway.undone_by(k) IS NULL) THEN
        o.warnings := o.warnings || laneway.warning(
            'The group has had another seek since. Where both moved a cursor, this overrides that one too.');
    END IF;
END $$;

CREATE OR REPLACE FUNCTION laneway.apply_undo_seek(INOUT o laneway.operations, original laneway.operations)
LANGUAGE plpgsql AS $$
BEGIN
    IF o.steps = 0 THEN
        o := laneway.begin_seek(o);
    END IF;
    o := laneway.apply_seek(o);
END $$;
