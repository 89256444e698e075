-- What each cluster has used. These are billing records, so they outlive their cluster.

-- Kept for 90 days.
CREATE TABLE laneway_gateway.usage_minutes (
    cluster_id uuid NOT NULL,
    minute timestamptz NOT NULL,
    op text NOT NULL CHECK (op IN ('push', 'txn', 'delivery', 'configure', 'read')),
    reqs bigint NOT NULL,
    msgs bigint NOT NULL,
    bytes_in bigint NOT NULL,
    bytes_out bigint NOT NULL,
    PRIMARY KEY (cluster_id, minute, op)
);
CREATE INDEX ON laneway_gateway.usage_minutes (minute);

-- By UTC day, and kept for ever.
CREATE TABLE laneway_gateway.usage_days (
    cluster_id uuid NOT NULL,
    day date NOT NULL,
    op text NOT NULL,
    reqs bigint NOT NULL,
    msgs bigint NOT NULL,
    bytes_in bigint NOT NULL,
    bytes_out bigint NOT NULL,
    PRIMARY KEY (cluster_id, day, op)
);

-- The batches already added, so that one sent again after a crash counts once. Kept for 90 days.
CREATE TABLE laneway_gateway.usage_batches (
    id uuid PRIMARY KEY,
    added_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX ON laneway_gateway.usage_batches (added_at);

-- The last measurement of each cluster that has a storage limit.
CREATE TABLE laneway_gateway.storage (
    cluster_id uuid PRIMARY KEY,
    retained_bytes bigint NOT NULL,
    was_over boolean NOT NULL,
    measured_at timestamptz NOT NULL DEFAULT now()
);
