-- The branch that was checked out, where known. An episode's is that of its last event with one.
ALTER TABLE events ADD COLUMN branch TEXT;
ALTER TABLE episodes ADD COLUMN branch TEXT;
CREATE INDEX episodes_by_branch ON episodes (project_id, branch, ended_at);
