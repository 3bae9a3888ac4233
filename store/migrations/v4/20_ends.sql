-- When a belief's words were said, if they lean on that day; and when it stops holding.
ALTER TABLE items ADD COLUMN said_at REAL;
ALTER TABLE items ADD COLUMN ends_at REAL;
-- SQL cannot read those from the words, so the beliefs that are already here wait to be read.
ALTER TABLE items ADD COLUMN undated INTEGER NOT NULL DEFAULT 0;
UPDATE items SET undated = 1 WHERE kind != 'skill';
CREATE INDEX items_ending ON items (status, ends_at) WHERE ends_at IS NOT NULL;
CREATE INDEX items_undated ON items (id) WHERE undated;
