-- The cursors whose outstanding batch belongs to a lease, expired or not.
CREATE OR REPLACE FUNCTION laneway.leased_cursors(p_tenant uuid, p_lease_id uuid)
RETURNS SETOF laneway.cursors LANGUAGE sql STABLE AS $$
    SELECT c.*
    FROM laneway.leases l,
         unnest(l.group_ids, l.partition_ids) held (group_id, partition_id),
         LATERAL (SELECT * FROM laneway.cursors k
                  WHERE k.group_id = held.group_id AND k.partition_id = held.partition_id
                    AND EXISTS (SELECT FROM laneway.groups g WHERE g.id = held.group_id)
                  OFFSET 0) c
    WHERE l.id = p_lease_id AND l.tenant = p_tenant AND c.lease_id = p_lease_id
$$;

-- Keeps each of a lease's live cursors for at least `p_seconds` more. Nothing is journalled: a
-- broker that tries the partition at the old expiry learns the new one.
CREATE OR REPLACE FUNCTION laneway.extend_lease(
    p_tenant uuid, p_lease_id uuid, p_seconds int, OUT renewed bigint, OUT expires_at timestamptz
) LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    v_tids tid[];
BEGIN
    v_tids := ARRAY(
        SELECT locked.ctid
        FROM (SELECT * FROM laneway.leased_cursors(p_tenant, p_lease_id)
              ORDER BY group_id, partition_id) held,
        LATERAL (SELECT c.ctid FROM laneway.cursors c
                 WHERE c.group_id = held.group_id AND c.partition_id = held.partition_id
                   AND c.lease_id = p_lease_id AND c.lease_expires_at > clock_timestamp()
                 FOR NO KEY UPDATE) locked);
    WITH extended AS (
        UPDATE laneway.cursors
        SET lease_expires_at = greatest(lease_expires_at, now() + make_interval(secs => p_seconds))
        WHERE ctid = ANY (v_tids)
        RETURNING lease_expires_at
    )
    SELECT count(*), min(lease_expires_at) INTO renewed, expires_at FROM extended;
END $$;

-- Removes finished leases among the next `p_limit` after `p_after`. Returns where to go on from,
-- or null at the end.
CREATE OR REPLACE FUNCTION laneway.sweep_leases(p_after text, p_limit int)
RETURNS text LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    v_after CONSTANT uuid := coalesce(p_after, '00000000-0000-0000-0000-000000000000');
    v_last uuid;
BEGIN
    SELECT id INTO v_last FROM laneway.leases
    WHERE id > v_after ORDER BY id OFFSET p_limit - 1 LIMIT 1;
    DELETE FROM laneway.leases l
    WHERE l.id > v_after AND l.id <= coalesce(v_last, 'ffffffff-ffff-ffff-ffff-ffffffffffff')
      AND NOT EXISTS (
          SELECT FROM unnest(l.group_ids, l.partition_ids) held (group_id, partition_id)
          WHERE l.id = (SELECT c.lease_id FROM laneway.cursors c
                        WHERE c.group_id = held.group_id AND c.partition_id = held.partition_id));
    RETURN v_last;
END $$;

-- Counts a new lease against its group's limit. Returns null if it may be granted, and otherwise
-- the claim's verdict. `p_unwritten` were granted by this commit and are on no cursor yet.
CREATE OR REPLACE FUNCTION laneway.admit_lease(
    p_tenant uuid, p_group_id bigint, p_lease_id uuid, p_unwritten uuid[]
) RETURNS int LANGUAGE plpgsql AS $$
DECLARE
    c_busy CONSTANT int := 2;
    c_limited CONSTANT int := 11;
    v_most int;
    v_ids uuid[];
BEGIN
    SELECT max_leases, lease_ids INTO v_most, v_ids FROM laneway.groups
    WHERE id = p_group_id FOR NO KEY UPDATE SKIP LOCKED;
    IF NOT FOUND THEN
        RETURN c_busy;
    ELSIF p_lease_id = ANY (v_ids) THEN
        RETURN NULL;
    END IF;
    IF cardinality(v_ids) >= v_most OR cardinality(v_ids) % 32 = 0 THEN
        v_ids := ARRAY(
            SELECT id FROM unnest(v_ids) id
            WHERE id = ANY (p_unwritten) OR EXISTS (
                SELECT FROM laneway.leased_cursors(p_tenant, id) c
                WHERE c.group_id = p_group_id AND c.lease_expires_at > clock_timestamp()));
    END IF;
    IF cardinality(v_ids) >= v_most THEN
        RETURN c_limited;
    END IF;
    UPDATE laneway.groups SET lease_ids = v_ids || p_lease_id WHERE id = p_group_id;
    RETURN NULL;
END $$;
