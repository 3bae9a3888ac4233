-- What each belief names, and what its repository last said of that. It is not derived: what Mind
-- once saw, and has already told the person, cannot be found again.
CREATE TABLE named_things (
    id INTEGER PRIMARY KEY,
    item_id INTEGER NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    sort TEXT NOT NULL,
    target TEXT NOT NULL,
    needed INTEGER NOT NULL,
    sure INTEGER NOT NULL,
    presence TEXT,  -- null until it is looked up
    files INTEGER NOT NULL DEFAULT 0,
    summary TEXT NOT NULL DEFAULT '',
    line TEXT NOT NULL DEFAULT '',
    commit_hash TEXT NOT NULL DEFAULT '',
    seen_at REAL,
    stamp TEXT NOT NULL DEFAULT '',  -- the state of the tree at the last look; empty while one is due
    head TEXT NOT NULL DEFAULT '',   -- the commit that was checked out then
    alarm TEXT NOT NULL DEFAULT '',
    alarm_commit TEXT NOT NULL DEFAULT ''
);
CREATE INDEX named_things_by_item ON named_things (item_id);
CREATE INDEX named_things_due ON named_things (item_id) WHERE stamp = '';

-- A missing file is now one of these, and is marked again at the first look.
UPDATE items SET stale = '' WHERE stale LIKE '% is gone'
    AND id IN (SELECT item_id FROM index_cited_files);
