-- Keeps letter_tallies true to dead_letters and the bin.

CREATE OR REPLACE FUNCTION laneway.letter_bucket(p_time timestamptz)
RETURNS timestamptz LANGUAGE sql IMMUTABLE AS $$
    SELECT date_bin('10 min', p_time, 'epoch')
$$;

-- Counts the rows of the transition table `changed`, with the sign that the trigger gives.
CREATE OR REPLACE FUNCTION laneway.tally_letters() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO laneway.letter_tallies (queue_id, is_binned, bucket, cause, group_name, letters)
    SELECT queue_id, TG_TABLE_NAME = 'discarded_letters', laneway.letter_bucket(failed_at), cause,
           group_name, count(*) * TG_ARGV[0]::int
    FROM changed GROUP BY 1, 3, 4, 5;
    RETURN NULL;
END $$;

DO $$
DECLARE
    v_sql text;
BEGIN
    FOR v_sql IN
        SELECT format('CREATE OR REPLACE TRIGGER %I AFTER %s ON laneway.%I REFERENCING %s TABLE AS changed '
                      'FOR EACH STATEMENT EXECUTE FUNCTION laneway.tally_letters(%L)',
                      'tally_' || event || '_' || side, event, letters, side, sign)
        FROM unnest('{dead_letters,discarded_letters}'::text[]) letters,
             (VALUES ('insert', 'new', 1), ('delete', 'old', -1),
                     ('update', 'new', 1), ('update', 'old', -1)) t (event, side, sign)
    LOOP
        EXECUTE v_sql;
    END LOOP;
END $$;

-- A chore: retention.sql gives the protocol.
CREATE OR REPLACE FUNCTION laneway.fold_letter_tallies(p_after text, p_limit int)
RETURNS text LANGUAGE plpgsql SET enable_seqscan = off SET enable_bitmapscan = off AS $$
DECLARE
    v_taken int;
    v_emptied tid[];
BEGIN
    WITH taken AS (
        DELETE FROM laneway.letter_tallies WHERE ctid = ANY (ARRAY(
            SELECT ctid FROM laneway.letter_tallies WHERE entry > 0
            ORDER BY entry LIMIT p_limit FOR UPDATE SKIP LOCKED))
        RETURNING *
    ), folded AS (
        INSERT INTO laneway.letter_tallies AS t
            (queue_id, is_binned, bucket, cause, group_name, entry, letters)
        SELECT queue_id, is_binned, bucket, cause, group_name, 0, sum(letters)
        FROM taken GROUP BY 1, 2, 3, 4, 5 ORDER BY 1, 2, 3, 4, 5
        ON CONFLICT ON CONSTRAINT letter_tallies_pkey DO UPDATE SET letters = t.letters + excluded.letters
        RETURNING ctid AS tid, letters
    )
    SELECT (SELECT count(*) FROM taken), ARRAY(SELECT tid FROM folded WHERE letters = 0)
    INTO v_taken, v_emptied;
    DELETE FROM laneway.letter_tallies WHERE ctid = ANY (v_emptied);
    RETURN CASE WHEN v_taken = p_limit THEN '' END;
END $$;
