-- A session that has had a belief. A subagent counts as its parent. It goes by name, as in a trace,
-- because a session is sent its rules before any of its events is stored.
CREATE TABLE recipients (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    client TEXT NOT NULL,
    session TEXT NOT NULL,
    time REAL NOT NULL,
    UNIQUE (client, session)
);
CREATE INDEX recipients_by_time ON recipients (time);

-- When a session first had a belief. Unlike a trace, this does not expire.
CREATE TABLE deliveries (
    item_id INTEGER NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    recipient_id INTEGER NOT NULL REFERENCES recipients (id),
    time REAL NOT NULL,
    loaded INTEGER NOT NULL,  -- 1 if the client read it from its own instruction file
    PRIMARY KEY (item_id, recipient_id)
) WITHOUT ROWID;

-- An action, in a session that has had a belief, which the condition of the belief's guard matches.
-- It holds its event back from a prune, so that the count stays.
CREATE TABLE breaches (
    id INTEGER PRIMARY KEY,
    guard INTEGER NOT NULL,  -- no foreign key: undoing a guard's removal must find its breaches
    item_id INTEGER NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    event_id INTEGER REFERENCES events (id) ON DELETE SET NULL,
    UNIQUE (event_id, guard)
);
CREATE INDEX breaches_by_item ON breaches (item_id);

-- What a reflection is about, and the step that it proposes. `line` is the step's wording, path or
-- condition, under a name by which forgetting and redacting find it.
ALTER TABLE reflections ADD COLUMN item_id INTEGER REFERENCES items (id) ON DELETE CASCADE;
ALTER TABLE reflections ADD COLUMN episode_id INTEGER REFERENCES episodes (id) ON DELETE CASCADE;
ALTER TABLE reflections ADD COLUMN step TEXT;
ALTER TABLE reflections ADD COLUMN revision INTEGER NOT NULL DEFAULT 0;
ALTER TABLE reflections ADD COLUMN line TEXT NOT NULL DEFAULT '';
CREATE INDEX reflections_by_item ON reflections (item_id) WHERE item_id IS NOT NULL;
CREATE INDEX reflections_by_episode ON reflections (episode_id) WHERE episode_id IS NOT NULL;

-- The traces of an older store tell as much as they still hold.
CREATE TEMP TABLE traced AS
SELECT i.id AS item_id, r.client, substr(r.session, 1, instr(r.session || '/', '/') - 1) AS session,
    r.time, d.fate != 'sent' AS loaded
FROM requests r
JOIN request_decisions d ON d.request_id = r.id AND d.fate IN ('sent', 'already loaded')
JOIN items i ON i.id = substr(d.memory, 2) + 0
WHERE r.session IS NOT NULL AND d.memory GLOB 'b*';

INSERT INTO recipients (client, session, time)
SELECT client, session, min(time) FROM traced GROUP BY client, session ORDER BY 3;

INSERT INTO deliveries (item_id, recipient_id, time, loaded)
SELECT t.item_id, p.id, min(t.time), t.loaded
FROM traced t JOIN recipients p USING (client, session) GROUP BY t.item_id, p.id;

DROP TABLE traced;
