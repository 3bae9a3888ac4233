-- The session in which each turn was first seen. A fork's copy of the turn goes there too.
CREATE TABLE turn_owners (
    id INTEGER PRIMARY KEY,
    turn TEXT NOT NULL UNIQUE,  -- the client's id, which a copy keeps
    session_id INTEGER NOT NULL REFERENCES sessions (id)
);
CREATE INDEX events_by_turn ON events (turn) WHERE role = 'human' AND turn IS NOT NULL;

-- Sessions that ran with no terminal and opened with what may be a template.
CREATE TABLE headless_runs (
    id INTEGER PRIMARY KEY,
    client TEXT NOT NULL,
    session TEXT NOT NULL,   -- its name: a program's run has no row in `sessions`
    template TEXT NOT NULL,  -- a digest
    by_program INTEGER NOT NULL,
    UNIQUE (client, session)
);
CREATE INDEX headless_runs_by_template ON headless_runs (template);

-- Format 1 missed messages, so every file is worth reading once more.
DELETE FROM index_imports;
