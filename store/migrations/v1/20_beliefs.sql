-- Beliefs and skills. AUTOINCREMENT, because a short id is never reused.
CREATE TABLE items (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    uuid TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    status TEXT NOT NULL,
    text TEXT NOT NULL,
    body TEXT NOT NULL DEFAULT '',
    project_id INTEGER REFERENCES projects (id),
    paths TEXT NOT NULL DEFAULT '[]',
    revision INTEGER NOT NULL DEFAULT 1,
    proposer TEXT NOT NULL DEFAULT 'human',
    channel TEXT NOT NULL DEFAULT 'cli',
    origin TEXT NOT NULL DEFAULT '',
    batch TEXT NOT NULL DEFAULT '',
    episode_id INTEGER REFERENCES episodes (id) ON DELETE SET NULL,
    created_at REAL NOT NULL,
    updated_at REAL NOT NULL,
    revalidated_at REAL,
    pinned INTEGER NOT NULL DEFAULT 0,
    weak INTEGER NOT NULL DEFAULT 0,
    expired INTEGER NOT NULL DEFAULT 0,
    stale TEXT NOT NULL DEFAULT '',  -- the reason
    snoozed_until REAL,
    -- Evidence up to this id was before the person at their last verdict.
    weighed INTEGER NOT NULL DEFAULT 0,
    confidence REAL NOT NULL DEFAULT 1,
    worth REAL NOT NULL DEFAULT 0
);
CREATE INDEX items_by_scope ON items (project_id, status, kind);
-- Covers the review queue, which is paged and counted without reading a row.
CREATE INDEX items_by_worth
    ON items (status, worth DESC, id, weak, expired, snoozed_until, kind, project_id, created_at);
CREATE INDEX items_stale ON items (id) WHERE stale != '';
CREATE INDEX items_snoozed ON items (snoozed_until) WHERE snoozed_until IS NOT NULL;
CREATE INDEX items_by_episode ON items (episode_id) WHERE episode_id IS NOT NULL;

CREATE TABLE revisions (
    id INTEGER PRIMARY KEY,
    item_id INTEGER NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    number INTEGER NOT NULL,
    text TEXT NOT NULL,
    body TEXT NOT NULL,
    kind TEXT NOT NULL,
    project_id INTEGER,
    paths TEXT NOT NULL,
    actor TEXT NOT NULL,
    time REAL NOT NULL,
    reason TEXT NOT NULL,
    UNIQUE (item_id, number)
);

CREATE TABLE evidence (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    item_id INTEGER NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    supports INTEGER NOT NULL,
    source TEXT NOT NULL,
    quote TEXT NOT NULL,
    actor TEXT NOT NULL,
    time REAL NOT NULL,
    revision INTEGER NOT NULL,
    event_id INTEGER REFERENCES events (id) ON DELETE SET NULL,
    span_start INTEGER,
    span_end INTEGER,
    check_run_id INTEGER,
    project_id INTEGER,  -- where it was given, when no event says so
    occasion TEXT NOT NULL,
    -- A link that the person removed stays, so that the same session cannot bring it back.
    removed INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX evidence_by_item ON evidence (item_id, supports, removed, source);
CREATE INDEX evidence_against ON evidence (item_id) WHERE supports = 0 AND removed = 0;
CREATE INDEX evidence_by_event ON evidence (event_id) WHERE event_id IS NOT NULL;
CREATE INDEX evidence_by_occasion ON evidence (occasion) WHERE occasion NOT GLOB 'session *';

CREATE TABLE links (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    item_id INTEGER NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    other_id INTEGER NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    tie TEXT NOT NULL
);
CREATE INDEX links_by_item ON links (item_id, tie);
CREATE INDEX links_by_tie ON links (tie);
CREATE INDEX links_by_other ON links (other_id, tie);

-- What was forgotten, by a hash of its words and by its UUID, so that no import brings it back.
CREATE TABLE item_tombstones (
    id INTEGER PRIMARY KEY,
    fingerprint TEXT NOT NULL UNIQUE,
    time REAL NOT NULL
);

-- Finds the items about one subject. A trigger queues each new wording; a proposal catches up.
CREATE TABLE index_subjects (
    term TEXT NOT NULL,
    scope INTEGER NOT NULL,  -- the project, or 0 when global
    item_id INTEGER NOT NULL,
    PRIMARY KEY (term, scope, item_id)
) WITHOUT ROWID;
CREATE INDEX index_subjects_by_item ON index_subjects (item_id);
-- Texts that are not ASCII, without case and accents, for the filter's words.
CREATE TABLE index_folded (item_id INTEGER PRIMARY KEY, text TEXT NOT NULL);

CREATE TABLE index_subjects_due (item_id INTEGER PRIMARY KEY);

CREATE TRIGGER subjects_of_new_item AFTER INSERT ON items BEGIN
    INSERT OR IGNORE INTO index_subjects_due VALUES (new.id);
END;
CREATE TRIGGER subjects_of_changed_item AFTER UPDATE OF text, project_id ON items BEGIN
    DELETE FROM index_folded WHERE item_id = new.id;
    INSERT OR IGNORE INTO index_subjects_due VALUES (new.id);
END;
CREATE TRIGGER subjects_of_erased_item AFTER DELETE ON items BEGIN
    DELETE FROM index_subjects WHERE item_id = old.id;
    DELETE FROM index_folded WHERE item_id = old.id;
    DELETE FROM index_subjects_due WHERE item_id = old.id;
END;
