-- The actions on timers, key/value entries and stream queries. Each acts only on the version that
-- its preview showed.

CREATE OR REPLACE FUNCTION laneway.preview_cancel_timer(INOUT o laneway.operations)
LANGUAGE plpgsql AS $$
DECLARE
    t laneway.timers;
BEGIN
    o.queue := o.request ->> 'queue';
    IF num_nonnulls(o.request ->> 'key', o.request ->> 'id') = 0 THEN
        PERFORM laneway.refuse(400, 'key is required, or the id of a delayed message', NULL, 'key');
    ELSIF o.request ->> 'key' IS NOT NULL THEN
        SELECT * INTO t FROM laneway.timers
        WHERE tenant = o.tenant AND queue = o.queue AND timer_key = o.request ->> 'key';
    ELSE
        SELECT * INTO t FROM laneway.timers
        WHERE tenant = o.tenant AND queue = o.queue AND id = (o.request ->> 'id')::bigint;
    END IF;
    IF t.id IS NULL THEN
        PERFORM laneway.refuse(404, 'That timer has fired or was cancelled', 'no_timer', 'key');
    END IF;
    o.plan := jsonb_build_object('id', t.id);
    o.title := 'Cancel ' || coalesce(t.timer_key, 'a delayed message');
    o.summary := format('Cancels %s for partition %s of %s.',
                        coalesce('the timer ' || t.timer_key, 'a delayed message'), t.partition, t.queue);
    o.verb := 'Cancel the timer';
    o.confirm := coalesce(t.timer_key, t.partition);
    o.place := laneway.place('/state', 'tab', 'timers');
    o.note := 'Its message is never delivered.';
    o.effects := o.effects || laneway.effect('dueIn', 'Due in', NULL, laneway.duration_text(
        greatest(extract(epoch FROM t.deliver_at - now()), 0)));
END $$;

CREATE OR REPLACE FUNCTION laneway.apply_cancel_timer(INOUT o laneway.operations)
LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM laneway.timers WHERE id = (o.plan ->> 'id')::bigint;
    IF NOT FOUND THEN
        PERFORM laneway.refuse_stale('The timer has fired, or was cancelled or rescheduled');
    END IF;
END $$;

-- The request's entry; all nulls if there is none.
CREATE OR REPLACE FUNCTION laneway.requested_entry(o laneway.operations)
RETURNS laneway.kv LANGUAGE sql STABLE AS $$
    SELECT * FROM laneway.kv
    WHERE tenant = o.tenant AND namespace = o.request ->> 'namespace' AND key = o.request ->> 'key'
      AND coalesce(expires_at > now(), true)
$$;

-- An operator may write while the key/value switch is off, which is when state gets repaired.
CREATE OR REPLACE FUNCTION laneway.write_previewed_entry(o laneway.operations, p_kind text)
RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    v_op laneway.kv_op;
BEGIN
    v_op.kind := p_kind;
    v_op.namespace := o.request ->> 'namespace';
    v_op.key := o.request ->> 'key';
    v_op.value := o.plan ->> 'value';
    v_op.ttl_s := o.request ->> 'ttlSeconds';
    v_op.expect := o.plan ->> 'version';
    v_op.required := true;
    PERFORM laneway.lock_state(laneway.written_keys(o.tenant, ARRAY[v_op]), true);
    IF NOT (laneway.apply_kv(o.tenant, ARRAY[v_op])).is_applied THEN
        PERFORM laneway.refuse_stale('The entry has changed');
    END IF;
END $$;

CREATE OR REPLACE FUNCTION laneway.preview_put_kv(INOUT o laneway.operations)
LANGUAGE plpgsql AS $$
DECLARE
    e CONSTANT laneway.kv := laneway.requested_entry(o);
    c_ttl_s CONSTANT bigint := o.request ->> 'ttlSeconds';
BEGIN
    o.plan := o.plan || jsonb_build_object('version', coalesce(e.version, 0));
    o.title := 'Set ' || (o.request ->> 'key');
    o.summary := format('%s %s in %s.',
                        CASE WHEN e.key IS NULL THEN 'Creates' ELSE 'Replaces the value of' END,
                        o.request ->> 'key', o.request ->> 'namespace');
    o.verb := CASE WHEN e.key IS NULL THEN 'Create the entry' ELSE 'Replace the value' END;
    o.place := laneway.place('/state', 'tab', 'kv');
    o.effects := o.effects
        || laneway.effect('bytes', 'Size', octet_length(o.plan ->> 'value'), concat_ws(' → ',
               laneway.bytes_text(octet_length(e.value)),
               laneway.bytes_text(octet_length(o.plan ->> 'value'))))
        || laneway.effect('ttlSeconds', 'Expires', c_ttl_s,
                          CASE WHEN c_ttl_s IS NULL THEN 'never'
                               ELSE 'in ' || laneway.duration_text(c_ttl_s) END);
    IF e.expires_at IS NOT NULL AND c_ttl_s IS NULL THEN
        o.warnings := o.warnings || laneway.warning(
            'The entry has an expiry now, and would lose it.', 'Keep the expiry',
            o.request || jsonb_build_object('action', 'putKv', 'ttlSeconds',
                                            ceil(extract(epoch FROM e.expires_at - now()))));
    END IF;
END $$;

CREATE OR REPLACE FUNCTION laneway.apply_put_kv(INOUT o laneway.operations)
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM laneway.write_previewed_entry(o, 'put');
END $$;

CREATE OR REPLACE FUNCTION laneway.preview_delete_kv(INOUT o laneway.operations)
LANGUAGE plpgsql AS $$
DECLARE
    e CONSTANT laneway.kv := laneway.requested_entry(o);
BEGIN
    IF e.key IS NULL THEN
        PERFORM laneway.refuse(404, format('%s has no key %s', o.request ->> 'namespace',
                                           o.request ->> 'key'), 'no_entry', 'key');
    END IF;
    o.plan := jsonb_build_object('version', e.version);
    o.title := 'Delete ' || e.key;
    o.summary := format('Deletes %s in %s.', e.key, e.namespace);
    o.verb := 'Delete the entry';
    o.confirm := e.key;
    o.place := laneway.place('/state', 'tab', 'kv');
    o.effects := o.effects || laneway.effect('bytes', 'Size', octet_length(e.value),
                                             laneway.bytes_text(octet_length(e.value)));
END $$;

CREATE OR REPLACE FUNCTION laneway.apply_delete_kv(INOUT o laneway.operations)
LANGUAGE plpgsql AS $$
BEGIN
    PERFORM laneway.write_previewed_entry(o, 'delete');
END $$;

CREATE OR REPLACE FUNCTION laneway.preview_delete_stream(INOUT o laneway.operations)
LANGUAGE plpgsql AS $$
DECLARE
    s laneway.stream_queries;
    v_windows bigint;
BEGIN
    SELECT * INTO s FROM laneway.stream_queries WHERE tenant = o.tenant AND name = o.request ->> 'name';
    IF NOT FOUND THEN
        PERFORM laneway.refuse(404, 'There is no stream query ' || (o.request ->> 'name'),
                               'no_stream', 'name');
    END IF;
    SELECT count(*), count(window_end) INTO o.total, v_windows
    FROM laneway.stream_state WHERE query_id = s.id;
    o.plan := jsonb_build_object('id', s.id);
    o.title := 'Delete ' || s.name;
    o.summary := format('Deletes the stream query %s with %s of state.', s.name,
                        laneway.count_text(o.total, 'row'));
    o.verb := 'Delete the query';
    o.confirm := s.name;
    o.queue := s.source_queue;
    o.place := laneway.place('/state', 'tab', 'streams');
    o.note := 'Its open windows are never emitted. Its group keeps its place in the source queue.';
    o.effects := o.effects || laneway.effect('stateRows', 'Rows of state', o.total)
                           || laneway.effect('openWindows', 'Open windows', v_windows);
END $$;

CREATE OR REPLACE FUNCTION laneway.apply_delete_stream(INOUT o laneway.operations)
LANGUAGE plpgsql AS $$
DECLARE
    c_id CONSTANT uuid := o.plan ->> 'id';
BEGIN
    -- The row and then the lock, as a reset takes them.
    DELETE FROM laneway.stream_queries WHERE id = c_id;
    IF NOT FOUND THEN
        PERFORM laneway.refuse_stale('The stream query was deleted');
    END IF;
    PERFORM pg_advisory_xact_lock(laneway.stream_lock_key(c_id));
    DELETE FROM laneway.stream_state WHERE query_id = c_id;
END $$;
