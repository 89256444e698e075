-- Who may use which cluster, and where that cluster lives.

-- Every administrative change locks this row first.
CREATE TABLE laneway_gateway.directory (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    changed_at timestamptz NOT NULL DEFAULT now()
);
INSERT INTO laneway_gateway.directory DEFAULT VALUES;

CREATE TABLE laneway_gateway.cells (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    slug text COLLATE "C" NOT NULL UNIQUE,
    region text NOT NULL DEFAULT '',
    -- A dedicated cell holds the clusters of one tenant only.
    class text NOT NULL DEFAULT 'shared' CHECK (class IN ('shared', 'dedicated')),
    -- One for each broker, as scheme://host:port.
    urls text[] NOT NULL CHECK (cardinality(urls) > 0),
    -- The LANEWAY_GATEWAY_SECRET of its brokers.
    secret text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE laneway_gateway.plans (
    code text COLLATE "C" PRIMARY KEY,
    -- Numbers by the names of limit_names(), and `features`. A missing or null limit is no limit.
    limits jsonb NOT NULL
);
INSERT INTO laneway_gateway.plans
SELECT code, to_jsonb(plan) - 'code'
FROM (VALUES
    ('free', 5, 25, 20, 100, 20, 8, 50, 256 << 10, 1000, 1::bigint << 30, 7 * 86400, '{}'::text[]),
    ('dev', 10, 50, 40, 200, 50, 16, 150, 512 << 10, 2000, 3::bigint << 30, 14 * 86400, '{kv,timers}'),
    ('pro', 50, 200, 200, 800, 200, 32, 1000, 1 << 20, 5000, 20::bigint << 30, 30 * 86400,
     '{kv,streams,timers,traces}'),
    ('dedicated-s', 200, 800, 600, 2000, 1000, 64, 5000, 4 << 20, 10000, 200::bigint << 30, 90 * 86400,
     '{kv,streams,timers,traces}')
) AS plan (code, max_req_per_sec, req_burst, max_msgs_per_sec, msgs_burst, max_queues,
           max_partitions_per_queue, max_parked_pops, max_payload_bytes, max_batch_items,
           max_retained_bytes, max_retention_seconds, features);

CREATE TABLE laneway_gateway.tenants (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    slug text COLLATE "C" NOT NULL UNIQUE,
    name text NOT NULL,
    status text NOT NULL DEFAULT 'active' CHECK (status IN ('active', 'grace', 'suspended', 'deleting')),
    created_at timestamptz NOT NULL DEFAULT now()
);

CREATE TABLE laneway_gateway.clusters (
    -- Also the tenant that the cell's brokers know it as.
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    slug text COLLATE "C" NOT NULL UNIQUE,
    tenant_id uuid NOT NULL REFERENCES laneway_gateway.tenants,
    cell_id uuid NOT NULL REFERENCES laneway_gateway.cells,
    plan_code text COLLATE "C" NOT NULL REFERENCES laneway_gateway.plans,
    -- Replaces the plan's limits by name.
    limit_overrides jsonb NOT NULL DEFAULT '{}',
    status text NOT NULL DEFAULT 'active'
        CHECK (status IN ('active', 'push_blocked', 'suspended', 'deleting')),
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX clusters_by_tenant ON laneway_gateway.clusters (tenant_id);

CREATE TABLE laneway_gateway.users (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    tenant_id uuid NOT NULL REFERENCES laneway_gateway.tenants,
    email text COLLATE "C" NOT NULL UNIQUE,
    -- In the PHC format, which names its algorithm and cost. Null if only a provider signs them in.
    password_hash text,
    is_operator boolean NOT NULL DEFAULT false,
    is_disabled boolean NOT NULL DEFAULT false,
    created_at timestamptz NOT NULL DEFAULT now(),
    signed_in_at timestamptz
);

-- A user's account at Google or GitHub, linked when it first signs them in.
CREATE TABLE laneway_gateway.identities (
    provider text,
    subject text,
    user_id uuid NOT NULL REFERENCES laneway_gateway.users ON DELETE CASCADE,
    linked_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (provider, subject),
    UNIQUE (user_id, provider)
);

CREATE TABLE laneway_gateway.roles (
    cluster_id uuid REFERENCES laneway_gateway.clusters ON DELETE CASCADE,
    user_id uuid REFERENCES laneway_gateway.users ON DELETE CASCADE,
    role text NOT NULL CHECK (role IN ('admin', 'producer', 'consumer', 'viewer')),
    granted_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (cluster_id, user_id)
);
CREATE INDEX roles_by_user ON laneway_gateway.roles (user_id);

CREATE TABLE laneway_gateway.api_keys (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    cluster_id uuid NOT NULL REFERENCES laneway_gateway.clusters ON DELETE CASCADE,
    name text NOT NULL,
    -- SHA-256 of the whole key, in lower-case hex.
    key_hash text COLLATE "C" NOT NULL UNIQUE,
    scopes text[] NOT NULL,
    created_by text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    last_used_at timestamptz,
    revoked_at timestamptz
);
CREATE INDEX api_keys_by_cluster ON laneway_gateway.api_keys (cluster_id, created_at);

-- A token names its session, and is good only until that expires. The row is kept 30 days longer.
CREATE TABLE laneway_gateway.sessions (
    id uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    user_id uuid NOT NULL REFERENCES laneway_gateway.users ON DELETE CASCADE,
    address text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    expires_at timestamptz NOT NULL
);
CREATE INDEX sessions_by_user ON laneway_gateway.sessions (user_id);
CREATE INDEX sessions_by_expiry ON laneway_gateway.sessions (expires_at);

-- The Ed25519 key that signs tokens when the gateway's settings name none.
CREATE TABLE laneway_gateway.signing_key (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    private_pem text NOT NULL
);

-- Recent tries to sign in, by address and by account. Every gateway counts in the same rows.
CREATE TABLE laneway_gateway.tries (
    subject text COLLATE "C" PRIMARY KEY,
    count int NOT NULL,
    resets_at timestamptz NOT NULL
);
CREATE INDEX tries_by_reset ON laneway_gateway.tries (resets_at);

-- A program that waits for its user to approve it in a browser.
CREATE TABLE laneway_gateway.devices (
    code_hash text COLLATE "C" PRIMARY KEY,
    user_code text COLLATE "C" NOT NULL UNIQUE,
    address text NOT NULL,
    expires_at timestamptz NOT NULL,
    -- The session of the user who approved it.
    approved_in uuid REFERENCES laneway_gateway.sessions ON DELETE CASCADE
);

-- One row for each administrative change and each sign-in, written by the transaction that makes it.
CREATE TABLE laneway_gateway.audit (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    recorded_at timestamptz NOT NULL DEFAULT clock_timestamp(),
    actor text NOT NULL,
    action text NOT NULL,
    summary text NOT NULL,
    tenant_id uuid,
    cluster_id uuid
);
CREATE INDEX audit_by_cluster ON laneway_gateway.audit (cluster_id, id) WHERE cluster_id IS NOT NULL;
