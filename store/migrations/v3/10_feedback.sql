-- An episode is muted if it holds, or began with, one of these events. Episodes are cut afresh as
-- events arrive, so a mute holds on to events. No foreign key: it must outlast a prune.
CREATE TABLE mutes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    event INTEGER NOT NULL
);
CREATE UNIQUE INDEX mutes_by_event ON mutes (event);

-- What the person said did not help. The action is a copy, because the request's trace expires.
CREATE TABLE unhelpful (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    item_id INTEGER REFERENCES items (id) ON DELETE CASCADE,
    episode_id INTEGER REFERENCES episodes (id) ON DELETE CASCADE,
    project_id INTEGER REFERENCES projects (id) ON DELETE CASCADE,
    request INTEGER NOT NULL,
    action TEXT NOT NULL,
    time REAL NOT NULL,
    stands INTEGER NOT NULL,  -- 0 once it is taken back
    CHECK ((item_id IS NULL) != (episode_id IS NULL))
);
CREATE UNIQUE INDEX unhelpful_items ON unhelpful (item_id, request);
CREATE UNIQUE INDEX unhelpful_episodes ON unhelpful (episode_id, request);
CREATE INDEX unhelpful_by_request ON unhelpful (request);

-- An episode whose events now belong to another was absorbed by it.
CREATE TRIGGER unhelpful_follows_absorbed BEFORE DELETE ON episodes BEGIN
    UPDATE OR IGNORE unhelpful
    SET episode_id = coalesce((SELECT episode_id FROM events WHERE id = old.first_event), old.id)
    WHERE episode_id = old.id;
END;
