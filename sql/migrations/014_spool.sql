ALTER TABLE laneway.cell ADD push_maintenance boolean NOT NULL DEFAULT false;

-- How its spool stands, in the API's form.
ALTER TABLE laneway.brokers ADD spool jsonb NOT NULL DEFAULT 'null';

-- A spool file that is being replayed.
CREATE TABLE laneway.spool_files (
    id uuid PRIMARY KEY,
    -- Every record that begins up to this byte has been given its ticket.
    ticketed_to bigint NOT NULL DEFAULT 0
);

-- A record that is still to be replayed. The commit that stores its messages deletes the row.
CREATE TABLE laneway.spool_tickets (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    file_id uuid NOT NULL,
    -- The byte at which the record begins.
    place bigint NOT NULL,
    UNIQUE (file_id, place)
);
