-- The brokers and the database, and what fills it.

-- A broker that stopped cleanly has no row. One that died is listed until one of its name starts.
CREATE OR REPLACE FUNCTION laneway.broker_list()
RETURNS TABLE (id uuid, name text, version text, started_at timestamptz, last_seen timestamptz,
               alive boolean, memory_bytes bigint) LANGUAGE sql STABLE AS $$
    SELECT b.id, b.name, b.version, b.started_at, b.seen_at, alive, b.memory_bytes
    FROM laneway.brokers b, LATERAL (SELECT b.seen_at >= now() - interval '10 s' AS alive) state
    WHERE alive OR NOT EXISTS (SELECT FROM laneway.brokers successor
                               WHERE successor.name = b.name AND successor.started_at > b.seen_at)
$$;

-- What keeps vacuum from removing dead rows, the furthest behind first. No statement's text is
-- shown, since it may hold another application's data. PostgreSQL hides the times of other roles'
-- backends from a role without pg_read_all_stats, so those are judged by transactions alone.
CREATE OR REPLACE FUNCTION laneway.vacuum_holders()
RETURNS TABLE (kind text, name text, detail text, age_seconds float8, age_transactions bigint)
LANGUAGE sql STABLE AS $$
    SELECT 'backend', format('%s (pid %s)', coalesce(nullif(application_name, ''), usename), pid),
           format('%s, as %s. To end it: SELECT pg_terminate_backend(%s)',
                  CASE backend_type WHEN 'walsender' THEN 'a standby with feedback on'
                                    ELSE coalesce(state, 'in a transaction') END, usename, pid),
           date_part('epoch', now() - xact_start), behind::bigint
    FROM pg_stat_activity, greatest(age(backend_xmin), age(backend_xid)) behind
    WHERE behind IS NOT NULL AND pid <> pg_backend_pid() AND usename IS NOT NULL
      AND (datname = current_database() OR datname IS NULL)
      AND coalesce(query, '') !~* '^\s*vacuum'
      AND coalesce(xact_start < now() - interval '5 s', behind > 1000)
    UNION ALL
    SELECT 'slot', slot_name::text,
           format('%s %s replication slot. To drop it: SELECT pg_drop_replication_slot(%L)',
                  CASE WHEN active THEN 'an active' ELSE 'an inactive' END, slot_type, slot_name),
           NULL, greatest(age(xmin), age(catalog_xmin))
    FROM pg_replication_slots WHERE xmin IS NOT NULL OR catalog_xmin IS NOT NULL
    UNION ALL
    SELECT 'prepared', gid, format('prepared by %s. To end it: ROLLBACK PREPARED %L', owner, gid),
           date_part('epoch', now() - prepared), age(transaction)
    FROM pg_prepared_xacts WHERE database = current_database()
    ORDER BY 5 DESC
$$;

CREATE OR REPLACE FUNCTION laneway.table_sizes()
RETURNS TABLE (name text, bytes bigint, live_rows bigint, dead_rows bigint, vacuumed_at timestamptz)
LANGUAGE sql STABLE AS $$
    SELECT relname::text, pg_total_relation_size(oid), pg_stat_get_live_tuples(oid),
           pg_stat_get_dead_tuples(oid),
           greatest(pg_stat_get_last_vacuum_time(oid), pg_stat_get_last_autovacuum_time(oid))
    FROM pg_class WHERE relnamespace = 'laneway'::regnamespace AND relkind = 'r'
$$;

-- When a queue deletes its messages, in words, and the group that keeps it from doing so.
CREATE OR REPLACE FUNCTION laneway.retention_of(q laneway.queues)
RETURNS TABLE (words text, pinned_by text) LANGUAGE sql STABLE AS $$
    SELECT CASE WHEN coalesce(any_s, completed_s) IS NULL THEN 'Kept for ever'
                ELSE 'Deleted ' || concat_ws(', or ',
                    'once consumed and ' || laneway.duration_text(completed_s) || ' old',
                    'after ' || laneway.duration_text(any_s) || ', read or not') END,
           (SELECT g.name FROM laneway.groups g
            JOIN laneway.gauges k ON k.queue_id = g.queue_id AND k.group_id = g.id
            WHERE g.queue_id = q.id AND laneway.lag_age(k) > completed_s
            ORDER BY k.waiting_since, g.name LIMIT 1)
    FROM (SELECT least(CASE WHEN enabled THEN nullif(greatest((q.options -> 'retentionSeconds')::int, 0), 0) END,
                       nullif(greatest((q.options -> 'maxWaitTimeSeconds')::int, 0), 0)) AS any_s,
                 CASE WHEN enabled THEN nullif(greatest((q.options -> 'completedRetentionSeconds')::int, 0), 0)
                 END AS completed_s
          FROM (SELECT (q.options -> 'retentionEnabled')::boolean AS enabled) o) limits
$$;

-- A tenant's largest queues.
CREATE OR REPLACE FUNCTION laneway.storage_json(p_tenant uuid) RETURNS json LANGUAGE sql STABLE AS $$
    SELECT coalesce(json_agg(json_build_object(
               'queue', (q).name, 'bytes', bytes, 'bytesPerDay', laneway.bytes_per_day(p_tenant, (q).id),
               'retention', r.words, 'pinnedBy', r.pinned_by) ORDER BY bytes DESC NULLS LAST, (q).name), '[]')
    FROM (SELECT q, k.bytes FROM laneway.queues q
          LEFT JOIN laneway.gauges k ON k.queue_id = q.id AND k.group_id = 0
          WHERE q.tenant = p_tenant ORDER BY k.bytes DESC NULLS LAST, q.name LIMIT 50) largest,
         laneway.retention_of(q) r
$$;

-- All of GET /api/v1/ops/cell. `p_self` is the broker that asks, which has reached the database
-- since `p_up_since`.
CREATE OR REPLACE FUNCTION laneway.ops_cell(
    p_tenant uuid, p_self uuid, p_version text, p_up_since timestamptz
) RETURNS json LANGUAGE sql STABLE AS $$
    SELECT json_build_object(
        'asOf', laneway.iso_time(now()), 'version', p_version,
        'brokers', (SELECT coalesce(json_agg(json_build_object(
                        'id', id, 'name', name, 'version', version,
                        'startedAt', laneway.iso_time(started_at), 'lastSeen', laneway.iso_time(last_seen),
                        'alive', alive OR id = p_self, 'self', id = p_self, 'memoryBytes', memory_bytes,
                        'spool', (SELECT b.spool FROM laneway.brokers b WHERE b.id = listed.id))
                         ORDER BY name, started_at), '[]')
                    FROM laneway.broker_list() listed),
        'database', json_build_object(
            'up', true, 'since', laneway.iso_time(p_up_since), 'error', NULL,
            'version', split_part(current_setting('server_version'), ' ', 1),
            'sizeBytes', pg_database_size(current_database()),
            'fsync', current_setting('fsync')::boolean,
            'synchronousCommit', current_setting('synchronous_commit'),
            'connections', (SELECT count(*) FROM pg_stat_activity WHERE datid IS NOT NULL AND usesysid IS NOT NULL),
            'maxConnections', current_setting('max_connections')::int,
            'tables', (SELECT json_agg(json_build_object('name', name, 'bytes', bytes, 'deadRows', dead_rows)
                                       ORDER BY bytes DESC, name)
                       FROM laneway.table_sizes()),
            'vacuumHolders', (SELECT coalesce(json_agg(json_build_object(
                                  'kind', kind, 'name', name, 'detail', detail,
                                  'ageSeconds', round(age_seconds), 'ageTransactions', age_transactions)), '[]')
                              FROM laneway.vacuum_holders())),
        'storage', laneway.storage_json(p_tenant),
        'switches', (SELECT json_agg(json_build_object('name', name, 'label', label, 'help', help, 'on', is_on))
                     FROM laneway.switches()))
$$;
