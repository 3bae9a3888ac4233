-- The branch that was checked out, where known. An episode's is that of its last event with one.
ALTER TABLE events ADD COLUMN branch TEXT;
ALTER TABLE episodes ADD COLUMN branch TEXT;
CREATE INDEX episodes_by_branch ON episodes (project_id, branch, ended_at);
CREATE INDEX episodes_by_branch_anywhere ON episodes (branch, ended_at) WHERE branch IS NOT NULL;

-- Earlier formats left branches out, so every file is worth reading once more.
DELETE FROM index_imports;
