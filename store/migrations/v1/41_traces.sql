-- One request for context. Its text is `opening`, each line that was sent, and the closing tag.
CREATE TABLE requests (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time REAL NOT NULL,
    project_id INTEGER REFERENCES projects (id) ON DELETE CASCADE,
    client TEXT NOT NULL,
    session TEXT,
    action TEXT NOT NULL,
    budget INTEGER NOT NULL,
    used INTEGER NOT NULL,
    sent INTEGER NOT NULL,
    overflow INTEGER NOT NULL,
    mode TEXT NOT NULL,
    opening TEXT NOT NULL,
    closing TEXT NOT NULL,
    -- 0 once the session has been compacted, and no longer has this text.
    held INTEGER NOT NULL DEFAULT 1,
    -- When standing rules take turns: the item after which the next turn starts.
    turn INTEGER
);
CREATE INDEX requests_by_session ON requests (client, session, held) WHERE session IS NOT NULL;
CREATE INDEX requests_by_project ON requests (project_id);
CREATE INDEX requests_by_time ON requests (time);

-- What became of one memory, or of several that stayed out for one reason (`others`).
CREATE TABLE request_decisions (
    id INTEGER PRIMARY KEY,
    request_id INTEGER NOT NULL REFERENCES requests (id) ON DELETE CASCADE,
    memory TEXT NOT NULL,
    fate TEXT NOT NULL,
    reason TEXT NOT NULL,
    line TEXT NOT NULL,
    size INTEGER NOT NULL,
    revision INTEGER NOT NULL,
    parts TEXT NOT NULL,
    others TEXT NOT NULL
);
CREATE INDEX request_decisions_by_request ON request_decisions (request_id, fate, memory, revision);
CREATE INDEX request_decisions_sent ON request_decisions (memory, request_id) WHERE fate = 'sent';
