-- The database's side of a broker's spool.

-- The tickets of those of a file's records that have not been replayed. Records are asked about in
-- the file's order, and each is given a ticket only the first time.
CREATE OR REPLACE FUNCTION laneway.spool_tickets_for(p_file uuid, p_places bigint[])
RETURNS SETOF laneway.spool_tickets LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    v_ticketed_to bigint;
BEGIN
    INSERT INTO laneway.spool_files AS f (id) VALUES (p_file)
    ON CONFLICT (id) DO UPDATE SET ticketed_to = f.ticketed_to
    RETURNING ticketed_to INTO v_ticketed_to;
    INSERT INTO laneway.spool_tickets (file_id, place)
    SELECT p_file, k FROM unnest(p_places) k WHERE k > v_ticketed_to;
    UPDATE laneway.spool_files SET ticketed_to = greatest(ticketed_to, p_places[cardinality(p_places)])
    WHERE id = p_file;
    RETURN QUERY SELECT * FROM laneway.spool_tickets WHERE file_id = p_file AND place = ANY (p_places);
END $$;

-- Whether a commit that was in doubt stored a spooled push, whose ticket is then spent. If it did not,
-- it now never can. A commit has one append at most for each lane.
CREATE OR REPLACE FUNCTION laneway.settle_doubtful_push(
    p_ticket bigint, p_broker_id uuid, p_writer_id bigint, p_seq bigint, p_lane bigint
) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    c_done CONSTANT int := 0;
    v_appends bigint[];
BEGIN
    -- A database that was restored may have given that number to another broker's writer.
    IF NOT EXISTS (SELECT FROM laneway.writers WHERE id = p_writer_id AND broker_id = p_broker_id) THEN
        RETURN false;
    END IF;
    SELECT appends INTO v_appends FROM laneway.probe(p_writer_id, p_seq);
    IF NOT EXISTS (SELECT FROM generate_subscripts(v_appends, 1) i
                   WHERE v_appends[i][1] = c_done AND v_appends[i][2] = p_lane) THEN
        RETURN false;
    END IF;
    DELETE FROM laneway.spool_tickets WHERE id = p_ticket;
    RETURN true;
END $$;

-- Notes how a broker's spool stands, and says whether pushes are in maintenance.
CREATE OR REPLACE FUNCTION laneway.report_spool(p_broker uuid, p_spool jsonb)
RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    UPDATE laneway.brokers SET spool = p_spool WHERE id = p_broker AND spool <> p_spool;
    RETURN (SELECT push_maintenance FROM laneway.cell);
END $$;

-- The findings about the brokers' spools, as judge_cell() gives them.
CREATE OR REPLACE FUNCTION laneway.spool_findings()
RETURNS laneway.survey_findings[] LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN ARRAY(
        WITH spools AS (
            SELECT b.id::text, b.name, listed.alive, s.*
            FROM laneway.broker_list() listed JOIN laneway.brokers b USING (id),
                 jsonb_to_record(nullif(b.spool, 'null')) s (state text, messages bigint, since timestamptz,
                                                             unreplayable bigint, folder text, error text))
        SELECT laneway.finding(NULL, NULL, 'spooling',
            (CASE state WHEN 'full' THEN 'critical' ELSE 'warning' END)::laneway.severity, messages,
            'Spooling',
            format('The spool of %s %s', name, CASE state WHEN 'full' THEN 'is full' ELSE 'holds messages' END),
            format('%s wait on its disk, where no consumer sees them.', laneway.count_text(messages, 'message')),
            CASE WHEN alive THEN format('Keep that broker and %s until the spool has drained.', folder)
                 ELSE format('%s is not running. Unless another broker has taken over %s, start it again.',
                             name, folder) END, p_subject => id)
        FROM spools
        WHERE state = 'full' OR messages > 0 AND NOT alive
           OR since < now() - interval '10 s' AND NOT (SELECT push_maintenance FROM laneway.cell)
        UNION ALL
        SELECT laneway.finding(NULL, NULL, 'spoolUnreplayable', 'critical', unreplayable, 'Not replayed',
            format('%s could not replay %s', name, laneway.count_text(unreplayable, 'spooled push', 'spooled pushes')),
            'They were accepted, but are damaged on disk or were refused by the database.',
            format('They are kept in %s/failed. See the broker''s log, send them again, and delete the files.',
                   folder), p_subject => id)
        FROM spools WHERE unreplayable > 0
        UNION ALL
        SELECT laneway.finding(NULL, NULL, 'spoolUnusable', 'warning', 0, 'No spool',
            format('%s would refuse pushes in an outage', name), upper(left(error, 1)) || substr(error, 2) || '.',
            CASE WHEN error LIKE '%encrypted with the key%'
                 THEN 'Add that key to LANEWAY_OLD_ENCRYPTION_KEYS and restart it, so that its spool is replayed.'
                 ELSE 'Give it a folder that it can write, with --spool-dir.' END, p_subject => id)
        FROM spools WHERE error IS NOT NULL
        UNION ALL
        SELECT laneway.finding(NULL, NULL, 'pushMaintenance', 'warning', 0, 'Push maintenance',
            'Push maintenance is on',
            format('Brokers keep pushes in their spools, which hold %s.',
                   laneway.count_text((SELECT coalesce(sum(messages), 0) FROM spools), 'message')),
            'Turn it off when the maintenance is over.',
            laneway.maintenance_fix('End push maintenance', 'pushMaintenance'))
        FROM laneway.cell WHERE push_maintenance);
END $$;
