-- Encryption at rest. The database has no key: it only knows which key each body needs, keeps
-- plain bodies out of flagged queues, and hands brokers the bodies that an old key encrypts.

-- Null for a body that is not encrypted. The generated `key_id` columns repeat this.
CREATE OR REPLACE FUNCTION laneway.key_id_of(p_body bytea) RETURNS text LANGUAGE sql IMMUTABLE AS $$
    SELECT CASE WHEN substring(p_body FOR 2) = '\x0102' THEN encode(substring(p_body FROM 3 FOR 4), 'hex') END
$$;

-- It has a random salt, so it tells a body from every other.
CREATE OR REPLACE FUNCTION laneway.cipher_header(p_body bytea) RETURNS bytea LANGUAGE sql IMMUTABLE AS $$
    SELECT substring(p_body FOR 30)
$$;

CREATE OR REPLACE FUNCTION laneway.note_encryption() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    NEW.was_encrypted := true;
    RETURN NEW;
END $$;

CREATE OR REPLACE TRIGGER note_encryption BEFORE INSERT OR UPDATE OF options ON laneway.queues
FOR EACH ROW WHEN (NEW.options -> 'encryptionEnabled' = 'true') EXECUTE FUNCTION laneway.note_encryption();

CREATE OR REPLACE FUNCTION laneway.is_flagged(p_tenant uuid, p_queue text)
RETURNS boolean LANGUAGE sql STABLE AS $$
    SELECT EXISTS (SELECT FROM laneway.queues WHERE tenant = p_tenant AND name = p_queue AND is_encrypted)
$$;

-- Refuses a payload that is not encrypted, if it is meant for a flagged queue.
CREATE OR REPLACE FUNCTION laneway.refuse_plain(p_tenant uuid, p_queue text)
RETURNS void LANGUAGE plpgsql STABLE AS $$
BEGIN
    IF laneway.is_flagged(p_tenant, p_queue) THEN
        PERFORM laneway.refuse(409, format(
            '%s is flagged for encryption, but this payload is not encrypted: the broker has no key, '
            'or the flag is newer than the payload''s upload or preview', p_queue), 'not_encrypted');
    END IF;
END $$;

-- A flagged queue for which one of the ops schedules a plain body, if there is one.
CREATE OR REPLACE FUNCTION laneway.plain_timer_queue(p_tenant uuid, p_ops laneway.timer_op[])
RETURNS text LANGUAGE plpgsql STABLE SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
BEGIN
    RETURN (SELECT o.queue FROM unnest(p_ops) o,
            LATERAL (SELECT FROM laneway.queues
                     WHERE tenant = p_tenant AND name = o.queue AND is_encrypted OFFSET 0) q
            WHERE get_byte(o.body, 1) <> 2 LIMIT 1);
END $$;

-- Where a range of a partition first needs a key that is not among those given; null if nowhere.
CREATE OR REPLACE FUNCTION laneway.first_unreadable(
    p_partition_id bigint, p_first bigint, p_end bigint, p_key_ids text[]
) RETURNS bigint LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT min(first_offset) FROM laneway.segments_in(p_partition_id, p_first, p_end)
            WHERE key_id IS NOT NULL AND key_id <> ALL (p_key_ids));
END $$;

-- What to tell someone who searches these dead letters for text; null if all of it can be searched.
CREATE OR REPLACE FUNCTION laneway.unsearched_note(f laneway.letter_filter)
RETURNS text LANGUAGE sql STABLE AS $$
    SELECT format('Encrypted dead letters (of %s) were searched by their errors only, not by their payloads.',
                  CASE count(*) WHEN 1 THEN min(name) ELSE laneway.count_text(count(*), 'queue') END)
    FROM laneway.queues WHERE id = ANY (f.queue_ids) AND was_encrypted AND f.words IS NOT NULL
    HAVING count(*) > 0
$$;

-- With `p_encrypts`, the first of the keys is the broker's current one.
CREATE OR REPLACE FUNCTION laneway.report_keys(p_broker uuid, p_key_ids text[], p_encrypts boolean)
RETURNS void LANGUAGE sql AS $$
    UPDATE laneway.brokers SET key_ids = p_key_ids, current_key_id = CASE WHEN p_encrypts THEN p_key_ids[1] END
    WHERE id = p_broker AND key_ids IS NULL
$$;

CREATE OR REPLACE FUNCTION laneway.live_brokers() RETURNS SETOF laneway.brokers LANGUAGE sql STABLE AS $$
    SELECT b.* FROM laneway.broker_list() listed JOIN laneway.brokers b USING (id) WHERE listed.alive
$$;

-- The key that all live brokers encrypt with; null unless they agree.
CREATE OR REPLACE FUNCTION laneway.agreed_key_id() RETURNS text LANGUAGE sql STABLE AS $$
    SELECT min(current_key_id) FROM laneway.live_brokers()
    HAVING count(DISTINCT current_key_id) = 1 AND count(current_key_id) = count(*)
$$;

-- The next bodies for a broker to encrypt again, less those with a header among `p_passed`. There
-- are none until all brokers have the same current key: one that lagged could not read the result,
-- or would turn it back. Each old key falls to the first of the brokers that have it.
CREATE OR REPLACE FUNCTION laneway.bodies_to_rotate(p_broker uuid, p_passed bytea[], p_limit int, p_bytes int)
RETURNS SETOF laneway.stored_body LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET enable_bitmapscan = off AS $$
DECLARE
    c_old CONSTANT text[] := ARRAY(
        SELECT k FROM laneway.brokers me, unnest(me.key_ids[2:]) k
        WHERE me.id = p_broker AND me.current_key_id = laneway.agreed_key_id()
          AND NOT EXISTS (SELECT FROM laneway.live_brokers() b WHERE b.id < me.id AND k = ANY (b.key_ids)));
BEGIN
    RETURN QUERY
    SELECT home, owner_id, id, laneway.cipher_header(body), body
    FROM (SELECT *, sum(length(body)) OVER (ROWS UNBOUNDED PRECEDING) - length(body) AS bytes_before
          FROM (SELECT * FROM (
                    SELECT 'timers' AS home, 0::bigint AS owner_id, id, key_id, body FROM laneway.timers
                    UNION ALL
                    SELECT 'dead_letters', queue_id, id, key_id, body FROM laneway.dead_letters
                    UNION ALL
                    SELECT 'discarded_letters', queue_id, id, key_id, body FROM laneway.discarded_letters
                    UNION ALL
                    SELECT 'segments', partition_id, end_offset, key_id, body FROM laneway.segments) every_body
                WHERE key_id = ANY (c_old) AND laneway.cipher_header(body) <> ALL (p_passed)
                LIMIT p_limit) next) weighed
    WHERE bytes_before < p_bytes;
END $$;

-- Each body replaces the one with its `header`, if that is still there and no lock is in the way.
-- Retention and purging delete by a row's place, which an update changes, so the locks on the
-- partition and the queue keep them away.
CREATE OR REPLACE FUNCTION laneway.replace_bodies(p_bodies laneway.stored_body[])
RETURNS void LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off AS $$
DECLARE
    v_home text;
BEGIN
    UPDATE laneway.segments s SET body = b.body, key_id = laneway.key_id_of(b.body)
    FROM unnest(p_bodies) b
    WHERE b.home = 'segments' AND (s.partition_id, s.end_offset) = (b.owner_id, b.id)
      AND laneway.cipher_header(s.body) = b.header
      AND b.owner_id = ANY (ARRAY(
          SELECT p.id FROM laneway.partitions p JOIN laneway.queues q ON q.id = p.queue_id
          WHERE p.id = ANY (ARRAY(SELECT owner_id FROM unnest(p_bodies) WHERE home = 'segments'))
          FOR NO KEY UPDATE OF p SKIP LOCKED FOR KEY SHARE OF q SKIP LOCKED));

    FOREACH v_home IN ARRAY '{timers, dead_letters, discarded_letters}'::text[] LOOP
        EXECUTE format($update$
            UPDATE laneway.%1$I t SET body = b.body, key_id = %2$s
            FROM unnest($1) b,
            LATERAL (SELECT id FROM laneway.%1$I WHERE id = b.id AND laneway.cipher_header(body) = b.header
                     FOR NO KEY UPDATE SKIP LOCKED) held
            WHERE b.home = %1$L AND t.id = held.id
              AND (b.home = 'timers'
                   OR EXISTS (SELECT FROM laneway.queues WHERE id = b.owner_id FOR KEY SHARE SKIP LOCKED))
            $update$, v_home,
            -- Only the bin's is not a generated column.
            CASE v_home WHEN 'discarded_letters' THEN 'laneway.key_id_of(b.body)' ELSE 'DEFAULT' END)
        USING p_bodies;
    END LOOP;
END $$;

-- The keys that messages, dead letters and timers need, found without reading more than a row of each.
CREATE OR REPLACE FUNCTION laneway.stored_key_ids() RETURNS text[] LANGUAGE plpgsql STABLE
SET enable_seqscan = off AS $$
DECLARE
    v_ids text[] := '{}';
    v_id text := '';
BEGIN
    LOOP
        v_id := least((SELECT min(key_id) FROM laneway.segments WHERE key_id > v_id),
                      (SELECT min(key_id) FROM laneway.dead_letters WHERE key_id > v_id),
                      (SELECT min(key_id) FROM laneway.discarded_letters WHERE key_id > v_id),
                      (SELECT min(key_id) FROM laneway.timers WHERE key_id > v_id));
        EXIT WHEN v_id IS NULL;
        v_ids := v_ids || v_id;
    END LOOP;
    RETURN v_ids;
END $$;

-- The whole cell's keys: who has each, and what needs it. A count stops at a million.
CREATE OR REPLACE FUNCTION laneway.ops_encryption() RETURNS json LANGUAGE sql STABLE AS $$
    WITH brokers AS MATERIALIZED (
        SELECT * FROM laneway.live_brokers()
    ), staged AS MATERIALIZED (
        SELECT key_id, count(*) AS items
        FROM (SELECT laneway.key_id_of(body) AS key_id FROM laneway.operation_items
              UNION ALL SELECT key_id FROM laneway.imports
              UNION ALL SELECT laneway.key_id_of(payload) FROM laneway.inbox) waiting
        WHERE key_id IS NOT NULL GROUP BY 1
    ), keys AS (
        SELECT k.id, coalesce((SELECT items FROM staged WHERE key_id = k.id), 0) AS staged,
               (SELECT count(*) FROM (SELECT FROM laneway.segments WHERE key_id = k.id LIMIT 1e6) s) AS segments,
               (SELECT count(*) FROM (SELECT FROM laneway.letters WHERE key_id = k.id LIMIT 1e6) d) AS letters,
               (SELECT count(*) FROM (SELECT FROM laneway.timers WHERE key_id = k.id LIMIT 1e6) t) AS timers
        FROM (SELECT unnest(laneway.stored_key_ids()) AS id
              UNION SELECT key_id FROM staged UNION SELECT unnest(key_ids) FROM brokers) k
    )
    SELECT json_build_object(
        'asOf', laneway.iso_time(now()), 'currentKeyId', laneway.agreed_key_id(),
        'keys', (SELECT coalesce(json_agg(json_build_object(
                     'id', k.id, 'segments', segments, 'deadLetters', letters, 'timers', timers, 'staged', staged,
                     'state', CASE WHEN EXISTS (SELECT FROM brokers WHERE current_key_id = k.id) THEN 'current'
                                   WHEN segments + letters + timers + staged = 0 THEN 'unused'
                                   WHEN EXISTS (SELECT FROM brokers WHERE k.id = ANY (key_ids)) THEN 'needed'
                                   ELSE 'missing' END) ORDER BY k.id), '[]') FROM keys k),
        'brokers', (SELECT coalesce(json_agg(json_build_object(
                        'id', id, 'name', name, 'currentKeyId', current_key_id, 'keyIds', coalesce(key_ids, '{}'))
                        ORDER BY name, id), '[]') FROM brokers))
$$;

-- The finding of a flagged queue, if any. Its tenant sees it, so it names no broker.
CREATE OR REPLACE FUNCTION laneway.judge_encryption(q laneway.queues)
RETURNS laneway.survey_findings LANGUAGE plpgsql STABLE SET enable_seqscan = on AS $$
DECLARE
    c_keyless CONSTANT bigint := (SELECT count(*) FROM laneway.live_brokers()
                                  WHERE key_ids IS NOT NULL AND current_key_id IS NULL);
BEGIN
    IF c_keyless = 0 THEN
        RETURN NULL;
    END IF;
    RETURN laneway.finding(q, NULL, 'noEncryptionKey', 'critical', 0, 'No encryption key',
        format('Pushes to %s are refused: there is no encryption key', q.name),
        format('The queue is flagged for encryption, and %s no key.',
               laneway.count_text(c_keyless, 'broker has', 'brokers have')),
        'Give every broker the same LANEWAY_ENCRYPTION_KEY and restart it, or turn the queue''s encryption off.',
        jsonb_set(laneway.fix_of('Turn encryption off', 'configureQueue', 'queue', q.name),
                  '{request, options}', '{"encryptionEnabled": false}'));
END $$;

-- The findings about the cell's keys, as judge_cell() gives them.
CREATE OR REPLACE FUNCTION laneway.key_findings()
RETURNS laneway.survey_findings[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        SELECT CASE WHEN lacking.names IS NOT NULL THEN
            laneway.finding(NULL, NULL, 'missingEncryptionKey', 'critical', 0, 'Key missing',
                format('Stored data needs the encryption key %s', k.id),
                format('That key is not set on %s, where what it encrypts cannot be read. Those messages '
                       'wait, but retention still applies to them.', lacking.names),
                'Add the key to LANEWAY_OLD_ENCRYPTION_KEYS on every broker, and restart it.', p_subject => k.id)
        ELSE
            laneway.finding(NULL, NULL, 'keyRotation', 'info', 0, 'Key rotation',
                format('Stored data still needs the old encryption key %s', k.id),
                CASE WHEN laneway.agreed_key_id() IS NULL
                     THEN 'It is encrypted again once all brokers have the same current key.'
                     ELSE format('It is being encrypted again with the key %s.', laneway.agreed_key_id()) END,
                'Keep the old key on every broker until lanectl keys shows it as unused.', p_subject => k.id)
        END
        FROM unnest(laneway.stored_key_ids()) k (id),
        LATERAL (SELECT string_agg(DISTINCT name, ', ') FILTER (WHERE k.id <> ALL (key_ids)) AS names,
                        bool_or(current_key_id = k.id OR key_ids IS NULL) AS may_be_current
                 FROM laneway.live_brokers()) lacking
        WHERE lacking.names IS NOT NULL OR lacking.may_be_current IS NOT true);
END $$;
