-- What an operator can turn on and off for the whole cell.
CREATE OR REPLACE FUNCTION laneway.switches()
RETURNS TABLE (name text, label text, help text, is_on boolean) LANGUAGE sql STABLE AS $$
    SELECT s.* FROM laneway.cell, LATERAL (VALUES
        ('pushMaintenance', 'Push maintenance',
         'While it is on, brokers keep pushes in their spools, and deliver them afterwards.', push_maintenance),
        ('popMaintenance', 'Pop maintenance',
         'While it is on, every pop is answered as empty. Pushes and acks still work.', pop_maintenance),
        ('kv', 'Key/value', 'While it is off, key/value calls are refused. Entries are kept.', kv_enabled),
        ('timersSchedule', 'Scheduling timers',
         'While it is off, new timers are refused. Pending ones still fire.', timers_schedule_enabled),
        ('timersFire', 'Firing timers',
         'While it is off, timers and delayed pushes that are due wait.', timers_fire_enabled)) s
$$;

-- Returns how the switch stood before.
CREATE OR REPLACE FUNCTION laneway.set_switch(p_name text, p_on boolean)
RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    v_was_on boolean;
BEGIN
    PERFORM FROM laneway.cell FOR NO KEY UPDATE;
    SELECT is_on INTO v_was_on FROM laneway.switches() WHERE name = p_name;
    IF NOT FOUND THEN
        PERFORM laneway.refuse(404, format('There is no switch %s', p_name), 'no_switch', 'name');
    END IF;
    UPDATE laneway.cell
    SET push_maintenance = CASE p_name WHEN 'pushMaintenance' THEN p_on ELSE push_maintenance END,
        pop_maintenance = CASE p_name WHEN 'popMaintenance' THEN p_on ELSE pop_maintenance END,
        kv_enabled = CASE p_name WHEN 'kv' THEN p_on ELSE kv_enabled END,
        timers_schedule_enabled = CASE p_name WHEN 'timersSchedule' THEN p_on ELSE timers_schedule_enabled END,
        timers_fire_enabled = CASE p_name WHEN 'timersFire' THEN p_on ELSE timers_fire_enabled END;
    IF p_name = 'popMaintenance' THEN
        PERFORM laneway.announce(CASE WHEN p_on THEN 'pops_stopped' ELSE 'pops_resumed' END, 0);
    ELSIF p_name = 'timersFire' AND p_on THEN
        NOTIFY laneway_due;
    END IF;
    RETURN v_was_on;
END $$;
