-- Redrive. The preview keeps the letters' keys in the order of their partitions. Each step names a
-- batch of them in the plan; the broker pushes those, each in a commit that also deletes its
-- letter; and the next step counts the ones that are gone. So a step that is repeated sends only
-- what is left.

-- The filter of an action's request.
CREATE OR REPLACE FUNCTION laneway.requested_letters(o laneway.operations, p_is_binned boolean)
RETURNS laneway.letter_filter LANGUAGE sql STABLE AS $$
    SELECT laneway.read_letter_filter(o.tenant, o.request -> 'filter', p_is_binned)
$$;

-- Fills in what the previews of a set of letters share, and refuses an empty set.
CREATE OR REPLACE FUNCTION laneway.keep_letters(
    INOUT o laneway.operations, p_ids bigint[], p_is_binned boolean, p_verb text
) LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    c_unsearched CONSTANT text := CASE WHEN o.request -> 'filter' ? 'q'
        THEN laneway.unsearched_note(laneway.requested_letters(o, p_is_binned)) END;
    v_set record;
    v_queues text[];
BEGIN
    IF cardinality(p_ids) = 0 THEN
        PERFORM laneway.refuse(409, CASE WHEN p_is_binned THEN 'Nothing in the bin matches'
                                         ELSE 'No dead letter matches' END
                                    || coalesce('. ' || c_unsearched, ''), 'nothing_matches', 'filter');
    ELSIF c_unsearched IS NOT NULL THEN
        o.warnings := o.warnings || laneway.warning(c_unsearched);
    END IF;
    PERFORM laneway.keep_keys(o.id, p_ids, 500);
    SELECT count(partition_id) AS partitions,
           array_agg(queue_id) FILTER (WHERE queue_id IS NOT NULL) AS queue_ids,
           array_agg(group_name) FILTER (WHERE group_name IS NOT NULL) AS groups
    INTO v_set
    FROM (SELECT queue_id, partition_id, group_name FROM laneway.letters
          WHERE is_binned = p_is_binned AND id = ANY (p_ids)
          GROUP BY GROUPING SETS (queue_id, partition_id, group_name)) distinct_values;
    v_queues := ARRAY(SELECT name FROM laneway.queues WHERE id = ANY (v_set.queue_ids));

    o.total := cardinality(p_ids);
    o.queue := CASE cardinality(v_queues) WHEN 1 THEN v_queues[1] END;
    o.group_name := CASE cardinality(v_set.groups) WHEN 1 THEN v_set.groups[1] END;
    o.title := format('%s %s of %s', p_verb, laneway.count_text(o.total, 'dead letter'),
                      coalesce(o.queue, laneway.count_text(cardinality(v_queues), 'queue')));
    o.verb := p_verb || ' ' || laneway.number_text(o.total);
    o.place := laneway.place('/dead-letters', 'queue', o.queue);
    o.effects := o.effects || laneway.effect('deadLetters', 'Dead letters', o.total)
                           || laneway.effect('partitions', 'Partitions', v_set.partitions);
END $$;

-- The queue that a request's `toQueue` names, if it names one. A slip must not make a new queue.
CREATE OR REPLACE FUNCTION laneway.target_queue(o laneway.operations)
RETURNS laneway.queues LANGUAGE plpgsql STABLE AS $$
DECLARE
    c_name CONSTANT text := nullif(o.request ->> 'toQueue', '');
    q laneway.queues;
BEGIN
    SELECT * INTO q FROM laneway.queues WHERE tenant = o.tenant AND name = c_name;
    IF NOT FOUND AND c_name IS NOT NULL THEN
        PERFORM laneway.refuse(404, format('There is no queue %s', c_name), 'no_queue', 'toQueue');
    END IF;
    RETURN q;
END $$;

-- Whether a letter has somewhere to go: another queue, or a group that still exists.
CREATE OR REPLACE FUNCTION laneway.can_redrive(p_queue_id bigint, p_group text, p_to_queue_id bigint)
RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT EXISTS (SELECT FROM laneway.queues WHERE id = p_queue_id)
           AND (coalesce(p_to_queue_id <> p_queue_id, false)
                OR EXISTS (SELECT FROM laneway.groups WHERE queue_id = p_queue_id AND name = p_group))
$$;

-- Warns where a group has gone on past letters that are to come back to it.
CREATE OR REPLACE FUNCTION laneway.warn_of_overtaking(INOUT o laneway.operations, p_ids bigint[])
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    c_most_letters CONSTANT int := 100000;
    c_most_lanes CONSTANT int := 20000;
    v_later record;
BEGIN
    WITH checked AS MATERIALIZED (
        SELECT partition_id, laneway.processed_after(partition_id, group_name, first_offset) AS messages
        FROM (SELECT partition_id, group_name, min(message_offset) AS first_offset
              FROM unnest(p_ids[:c_most_letters]) kept (id) JOIN laneway.dead_letters USING (id)
              WHERE queue_id = coalesce((o.plan ->> 'toQueueId')::bigint, queue_id)
              GROUP BY 1, 2 LIMIT c_most_lanes) lanes)
    SELECT sum(messages) AS messages,
           count(*) = c_most_lanes OR cardinality(p_ids) > c_most_letters AS is_partial,
           count(DISTINCT partition_id) FILTER (WHERE messages > 0) AS partitions
    INTO v_later FROM checked;
    IF v_later.messages > 0 THEN
        o.warnings := o.warnings || laneway.warning(format(
            '%s%s in %s %s already processed. The redriven %s after %s.',
            CASE WHEN v_later.is_partial THEN 'At least ' END,
            laneway.count_text(v_later.messages, 'later message'),
            laneway.count_text(v_later.partitions, 'partition'),
            CASE v_later.messages WHEN 1 THEN 'was' ELSE 'were' END,
            CASE o.total WHEN 1 THEN 'message arrives' ELSE 'messages arrive' END,
            CASE v_later.messages WHEN 1 THEN 'it' ELSE 'them' END));
    ELSIF v_later.is_partial AND v_later.messages = 0 THEN
        o.warnings := o.warnings || laneway.warning(
            'Later messages may have been processed already: there are too many letters to check all.');
    END IF;
END $$;

CREATE OR REPLACE FUNCTION laneway.preview_redrive(INOUT o laneway.operations)
LANGUAGE plpgsql SET plan_cache_mode = force_custom_plan AS $$
DECLARE
    f CONSTANT laneway.letter_filter := laneway.requested_letters(o, false);
    c_to CONSTANT laneway.queues := laneway.target_queue(o);
    c_rate CONSTANT bigint := o.request ->> 'rate';
    c_sample CONSTANT bigint := o.request ->> 'sample';
    c_is_edited CONSTANT boolean := o.request ->> 'payload' IS NOT NULL;
    c_most_failures CONSTANT bigint := coalesce(o.request -> 'stopAfterFailures', '10') #>> '{}';
    v_ids bigint[];
    v_sendable bigint;
    v_orphans bigint;
BEGIN
    -- A sample is spread over partitions, and is the start of each, which keeps their order.
    WITH matched AS MATERIALIZED (
        SELECT d.id, d.queue_id, d.partition_id, d.group_name,
               coalesce(d.original_offset, d.message_offset) AS position
        FROM unnest(f.queue_ids) q (id), laneway.matching_letters(f, q.id) d
    ), readers AS MATERIALIZED (
        SELECT *, laneway.can_redrive(queue_id, group_name, c_to.id) AS can_redrive
        FROM (SELECT queue_id, group_name, count(*) AS letters FROM matched GROUP BY 1, 2) counted
    )
    SELECT ARRAY(SELECT id FROM (
                     SELECT * FROM matched JOIN readers USING (queue_id, group_name) WHERE can_redrive
                     ORDER BY CASE WHEN c_sample IS NOT NULL THEN row_number() OVER (
                         PARTITION BY partition_id ORDER BY position, id) END, partition_id
                     LIMIT c_sample) taken
                 ORDER BY partition_id, position, id),
           sum(letters) FILTER (WHERE can_redrive), sum(letters) FILTER (WHERE NOT can_redrive)
    INTO v_ids, v_sendable, v_orphans
    FROM readers;
    IF v_sendable IS NULL AND v_orphans > 0 THEN
        PERFORM laneway.refuse(409, 'The group that failed them was deleted; send them to another queue',
                               'no_group', 'toQueue');
    ELSIF c_is_edited AND v_sendable > 1 THEN
        PERFORM laneway.refuse(400, format('payload can replace that of one dead letter, but %s match',
                                           laneway.number_text(v_sendable)), NULL, 'payload');
    END IF;

    o := laneway.keep_letters(o, v_ids, false, 'Redrive');
    o.plan := o.plan || jsonb_build_object('toQueueId', c_to.id, 'mostFailures', c_most_failures);
    o.summary := concat_ws(', ',
        format('%s to %s', CASE WHEN c_is_edited THEN 'The edited message goes'
                                WHEN o.total = 1 THEN 'It goes' ELSE 'They go' END,
               CASE WHEN c_to.name IS DISTINCT FROM o.queue AND c_to.id IS NOT NULL
                        THEN 'the queue ' || c_to.name
                    ELSE coalesce(laneway.group_title(o.group_name), 'the groups that failed them')
                         || ' only' END),
        laneway.number_text(c_rate) || ' a second',
        CASE WHEN c_most_failures < o.total
             THEN format('stopping if %s again', laneway.count_text(c_most_failures, 'fails', 'fail')) END)
        || '.';
    IF v_sendable > o.total THEN
        o.effects := o.effects || laneway.effect('left', 'Left for later', v_sendable - o.total);
    END IF;
    IF c_rate IS NOT NULL THEN
        o.effects := o.effects || laneway.effect('seconds', 'Takes about', o.total / c_rate,
                                                 laneway.duration_text(o.total::float8 / c_rate));
    ELSIF c_most_failures < o.total THEN
        o.note := 'With no rate, all may be sent before the first fails again.';
    END IF;
    IF v_orphans > 0 THEN
        o.warnings := o.warnings || laneway.warning(format(
            'This leaves out %s whose group was deleted.', laneway.count_text(v_orphans, 'dead letter')));
    END IF;
    o := laneway.warn_of_overtaking(o, v_ids);
END $$;

-- Puts the next batch into the plan: a tenth of a second's worth, and about one commit. Letters
-- that others have removed meanwhile are passed over.
CREATE OR REPLACE FUNCTION laneway.plan_redrive_batch(INOUT o laneway.operations)
LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    c_position CONSTANT int := o.plan ->> 'position';
    c_size CONSTANT int := least(ceil((o.request ->> 'rate')::numeric / 10), 500);
    c_next CONSTANT bigint[] :=
        (laneway.kept_keys(o.id, c_position / 500))[c_position % 500 + 1 : c_position % 500 + c_size];
    v_passed int;
    v_batch bigint[];
BEGIN
    SELECT count(*), coalesce(array_agg(id ORDER BY place) FILTER (WHERE id IS NOT NULL), '{}')
    INTO v_passed, v_batch
    FROM (SELECT d.id, k.place,
                 sum(length(d.body)) OVER (ORDER BY k.place ROWS UNBOUNDED PRECEDING EXCLUDE CURRENT ROW)
                     AS bytes_before
          FROM unnest(c_next) WITH ORDINALITY k (id, place)
          LEFT JOIN laneway.dead_letters d ON d.id = k.id
               AND laneway.can_redrive(d.queue_id, d.group_name, (o.plan ->> 'toQueueId')::bigint)) weighed
    WHERE coalesce(bytes_before, 0) < 4 << 20;
    o.plan := o.plan || jsonb_build_object('position', c_position + v_passed, 'batch', v_batch);
END $$;

CREATE OR REPLACE FUNCTION laneway.begin_redrive(INOUT o laneway.operations) LANGUAGE plpgsql AS $$
BEGIN
    IF o.plan ->> 'toQueueId' IS NOT NULL
       AND NOT EXISTS (SELECT FROM laneway.queues WHERE id = (o.plan ->> 'toQueueId')::bigint) THEN
        PERFORM laneway.refuse_stale('The queue to send them to was deleted');
    END IF;
    o.plan := o.plan || jsonb_build_object('position', 0, 'sent', 0, 'pacedUntil', clock_timestamp());
    o := laneway.plan_redrive_batch(o);
END $$;

-- What is left of the planned batch, in order, each letter with where it goes and where it is from.
-- `audience` is null for one that goes to another queue.
CREATE OR REPLACE FUNCTION laneway.redrive_batch(p_tenant uuid, p_plan jsonb)
RETURNS TABLE (id bigint, lane text, tenant uuid, queue text, partition text, audience text,
               own_queue text, message_offset bigint, body bytea)
LANGUAGE sql STABLE SET enable_seqscan = off AS $$
    SELECT d.id, laneway.lane_name(t.tenant, t.name, p.name), t.tenant, t.name, p.name,
           CASE WHEN t.id = q.id THEN d.group_name END, q.name, d.message_offset, d.body
    FROM jsonb_array_elements_text(p_plan -> 'batch') WITH ORDINALITY k (id, place)
    JOIN laneway.dead_letters d ON d.id = k.id::bigint
    JOIN laneway.queues q ON q.id = d.queue_id AND q.tenant = p_tenant
    JOIN laneway.queues t ON t.id = coalesce((p_plan ->> 'toQueueId')::bigint, q.id)
    JOIN laneway.partitions p ON p.id = d.partition_id
    ORDER BY k.place
$$;

CREATE OR REPLACE FUNCTION laneway.apply_redrive(INOUT o laneway.operations)
LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    c_batch CONSTANT bigint[] := ARRAY(SELECT jsonb_array_elements_text(o.plan -> 'batch')::bigint);
    c_sent CONSTANT int := cardinality(c_batch)
                           - (SELECT count(*) FROM laneway.dead_letters WHERE id = ANY (c_batch));
    c_left CONSTANT bigint[] := ARRAY(
        SELECT id FROM laneway.redrive_batch(o.tenant, o.plan)
        WHERE NOT coalesce(o.plan -> 'damaged', '[]') @> to_jsonb(id));
    c_failures CONSTANT bigint := (
        SELECT count(*) FROM laneway.dead_letters d JOIN laneway.queues q ON q.id = d.queue_id
        WHERE d.redriven_by = o.id AND q.tenant = o.tenant);
    v_passed_over bigint;
BEGIN
    o.done := (o.plan ->> 'sent')::bigint + c_sent;
    v_passed_over := (o.plan ->> 'position')::bigint - cardinality(c_left) - o.done;
    o.plan := o.plan || jsonb_build_object('sent', o.done, 'batch', c_left);
    o.detail := concat_ws('; ', laneway.number_text(o.done) || ' redriven',
        laneway.number_text(nullif(c_failures, 0)) || ' failed again',
        laneway.number_text(nullif(v_passed_over, 0)) || ' passed over as gone or damaged') || '.';

    IF o.done + v_passed_over = o.total THEN
        RETURN;
    ELSIF c_failures >= (o.plan ->> 'mostFailures')::bigint THEN
        o.state := 'stopped';
        o.detail := 'Stopped because failures returned: ' || o.detail;
        RETURN;
    ELSIF o.plan ->> 'toQueueId' IS NOT NULL
          AND NOT EXISTS (SELECT FROM laneway.queues WHERE id = (o.plan ->> 'toQueueId')::bigint) THEN
        o.state := 'stopped';
        o.detail := 'Stopped because the queue to send them to was deleted: ' || o.detail;
        RETURN;
    END IF;

    o.state := 'running';
    IF o.request ->> 'rate' IS NOT NULL THEN
        -- A step that is a little late does not lower the rate, and a long wait earns no burst.
        o.due_at := greatest((o.plan ->> 'pacedUntil')::timestamptz, clock_timestamp() - interval '200 ms')
                    + make_interval(secs => c_sent / (o.request ->> 'rate')::float8);
        o.plan := o.plan || jsonb_build_object('pacedUntil', o.due_at);
    END IF;
    IF cardinality(c_left) = 0 THEN
        o := laneway.plan_redrive_batch(o);
    END IF;
END $$;
