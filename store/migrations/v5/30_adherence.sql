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
