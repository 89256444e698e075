-- auto_resume() runs every second, and these keep it from reading groups that have no trigger.
CREATE INDEX groups_by_resume_time ON laneway.groups (resume_at) WHERE resume_at IS NOT NULL;
CREATE INDEX groups_awaiting_depth ON laneway.groups (id) WHERE resume_at_depth IS NOT NULL;
