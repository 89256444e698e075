-- An uploaded file, read and waiting for its preview and operation.
CREATE TABLE laneway.imports (
    id uuid PRIMARY KEY,
    tenant uuid NOT NULL,
    -- Put off while an operation uses it.
    expires_at timestamptz NOT NULL DEFAULT now() + interval '1 hour',
    queue text NOT NULL,
    file_name text,
    reading text NOT NULL,
    -- If set, each message's `payload` is encrypted, and holds its trace id and envelope too.
    key_id text COLLATE "C",
    -- Null until all its messages are stored.
    messages bigint,
    error_count bigint NOT NULL DEFAULT 0,
    first_error text
);

CREATE TABLE laneway.import_messages (
    import_id uuid,
    -- From 0, without gaps.
    place bigint,
    partition text COLLATE "C" NOT NULL,
    transaction_id text NOT NULL,
    id_hash bytea NOT NULL,
    trace_id text NOT NULL,
    envelope bytea NOT NULL,
    payload bytea NOT NULL,
    PRIMARY KEY (import_id, place)
);
