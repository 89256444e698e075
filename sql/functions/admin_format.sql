-- Values as clients see them.

-- The twin of the broker's PartitionIds: half the cell's salt, the variant bits, then the key.
CREATE OR REPLACE FUNCTION laneway.partition_uuid(p_key bigint)
RETURNS uuid LANGUAGE sql STABLE AS $$
    SELECT encode(substring(uuid_send(salt) FOR 8) || int8send(p_key | (1::bigint << 63)),
                  'hex')::uuid
    FROM laneway.cell
$$;

CREATE OR REPLACE FUNCTION laneway.iso_time(p_time timestamptz)
RETURNS text LANGUAGE sql STABLE AS $$
    SELECT to_char(p_time AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')
$$;

-- Whole seconds since a time; 0 for null.
CREATE OR REPLACE FUNCTION laneway.age_seconds(p_time timestamptz)
RETURNS bigint LANGUAGE sql STABLE AS $$
    SELECT greatest(floor(date_part('epoch', now() - p_time)), 0)::bigint
$$;
