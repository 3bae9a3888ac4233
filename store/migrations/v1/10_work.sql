CREATE TABLE projects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uuid TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL UNIQUE,
    root TEXT NOT NULL,
    -- A merged project keeps its row and its aliases, so that the merge can be undone.
    merged_into INTEGER REFERENCES projects (id)
);

-- What a project is known by: a `remote`, a `clone` (a git common directory) or a `path`.
CREATE TABLE project_aliases (
    id INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES projects (id),
    kind TEXT NOT NULL,
    value TEXT NOT NULL,
    stamp TEXT,   -- of a clone: recognises it after a move
    remote TEXT,  -- of a clone: its remote when last seen
    UNIQUE (kind, value)
);

CREATE TABLE sessions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    client TEXT NOT NULL,
    name TEXT NOT NULL,
    project_id INTEGER NOT NULL REFERENCES projects (id),  -- where it started
    -- The earliest event that its episodes do not reflect yet.
    due_time REAL,
    due_event INTEGER,
    UNIQUE (client, name)
);
CREATE INDEX sessions_due ON sessions (id) WHERE due_time IS NOT NULL;

CREATE TABLE episodes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session_id INTEGER NOT NULL REFERENCES sessions (id),
    project_id INTEGER NOT NULL REFERENCES projects (id),
    merged_from INTEGER,
    first_event INTEGER NOT NULL,
    started_at REAL NOT NULL,
    ended_at REAL NOT NULL,
    goal TEXT NOT NULL,
    report TEXT NOT NULL,
    commands TEXT NOT NULL,  -- JSON: [event, command, exit code]
    files TEXT NOT NULL,     -- JSON
    outcome TEXT NOT NULL,
    basis TEXT NOT NULL,
    proof INTEGER,
    commit_hash TEXT,
    closed INTEGER NOT NULL,
    change INTEGER NOT NULL  -- rises across the store whenever an episode is written
);
CREATE INDEX episodes_by_session ON episodes (session_id, started_at, first_event);
CREATE INDEX episodes_by_project ON episodes (project_id, ended_at);
CREATE INDEX episodes_by_time ON episodes (ended_at);
CREATE INDEX episodes_by_change ON episodes (change);

-- A session's events are in the order (time, id).
CREATE TABLE events (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    session_id INTEGER NOT NULL REFERENCES sessions (id),
    project_id INTEGER NOT NULL REFERENCES projects (id),
    merged_from INTEGER,
    episode_id INTEGER REFERENCES episodes (id) ON DELETE SET NULL,
    source TEXT NOT NULL,
    turn TEXT,
    time REAL NOT NULL,
    role TEXT NOT NULL,
    tool TEXT,
    exit_code INTEGER,
    commit_hash TEXT,
    files TEXT,  -- JSON
    command TEXT,
    text TEXT NOT NULL,
    UNIQUE (session_id, source)
);
CREATE INDEX events_in_order ON events (session_id, time);
CREATE INDEX events_by_episode ON events (episode_id) WHERE episode_id IS NOT NULL;

CREATE TABLE event_tombstones (
    id INTEGER PRIMARY KEY,
    session_id INTEGER NOT NULL REFERENCES sessions (id),
    source TEXT NOT NULL,
    UNIQUE (session_id, source)
);

-- Whatever deletes an event, no later import brings it back.
CREATE TRIGGER event_leaves_tombstone AFTER DELETE ON events BEGIN
    INSERT OR IGNORE INTO event_tombstones (session_id, source) VALUES (old.session_id, old.source);
END;

-- Too many rows to journal one by one: they follow the project's row, in a merge and in its undo.
CREATE TRIGGER work_follows_merge AFTER UPDATE OF merged_into ON projects BEGIN
    UPDATE events SET project_id = coalesce(new.merged_into, new.id), merged_from = new.id
    WHERE project_id = coalesce(old.merged_into, old.id)
        AND coalesce(merged_from, project_id) = new.id;
    UPDATE episodes SET project_id = coalesce(new.merged_into, new.id), merged_from = new.id
    WHERE project_id = coalesce(old.merged_into, old.id)
        AND coalesce(merged_from, project_id) = new.id;
END;

-- Files read to their end, so that an unchanged one is not read again.
CREATE TABLE index_imports (
    file TEXT PRIMARY KEY,  -- a digest of the path
    version TEXT NOT NULL
) WITHOUT ROWID;
