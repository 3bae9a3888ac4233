-- The search index. A key is a row's id * 4, plus 0 for an item, 1 for an episode, 2 for an event.
CREATE TABLE index_documents (
    key INTEGER PRIMARY KEY,
    shelf INTEGER NOT NULL,
    length INTEGER NOT NULL,
    terms TEXT NOT NULL,
    gist TEXT NOT NULL,
    session_id INTEGER,
    position INTEGER NOT NULL,
    asks INTEGER NOT NULL,
    embeddable INTEGER NOT NULL
);
CREATE INDEX index_documents_in_session ON index_documents (session_id, position)
    WHERE session_id IS NOT NULL;

-- Terms arrive ready made, each behind its shelf's number, so a shelf has posting lists of its own.
CREATE VIRTUAL TABLE index_postings USING fts5 (
    terms, content = '', detail = none, columnsize = 0, tokenize = "ascii tokenchars '_.:/\''@+#-'"
);

CREATE TABLE index_terms (
    shelf INTEGER NOT NULL,
    term TEXT NOT NULL,
    documents INTEGER NOT NULL,
    PRIMARY KEY (shelf, term)
) WITHOUT ROWID;

CREATE TABLE index_shelves (
    shelf INTEGER PRIMARY KEY,
    documents INTEGER NOT NULL,
    length INTEGER NOT NULL
);

-- A changed vector gets a new id, and a removed one leaves a NULL, so caches read only the tail.
CREATE TABLE index_vectors (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    key INTEGER NOT NULL,
    shelf INTEGER NOT NULL,
    vector BLOB,
    UNIQUE (key, shelf)
);
CREATE INDEX index_vectors_by_shelf ON index_vectors (shelf);

CREATE TABLE index_unembedded (
    sort INTEGER NOT NULL,
    key INTEGER NOT NULL,
    PRIMARY KEY (sort, key DESC)
) WITHOUT ROWID;

CREATE TABLE index_marks (name TEXT PRIMARY KEY, value NOT NULL);

-- No writer calls the index. New events are found by a high-water mark, so an import pays nothing
-- for them; every other change is queued here.
CREATE TABLE index_changes (
    source INTEGER NOT NULL,
    number INTEGER NOT NULL,
    PRIMARY KEY (source, number DESC)
) WITHOUT ROWID;

CREATE TRIGGER index_new_item AFTER INSERT ON items BEGIN
    INSERT INTO index_changes VALUES (0, new.id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER index_changed_item AFTER UPDATE OF text, status, kind, project_id ON items BEGIN
    INSERT INTO index_changes VALUES (0, new.id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER index_erased_item AFTER DELETE ON items BEGIN
    INSERT INTO index_changes VALUES (0, old.id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER index_new_episode AFTER INSERT ON episodes BEGIN
    INSERT INTO index_changes VALUES (1, new.id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER index_changed_episode
AFTER UPDATE OF goal, report, commands, files, outcome, basis, project_id ON episodes BEGIN
    INSERT INTO index_changes VALUES (1, new.id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER index_erased_episode AFTER DELETE ON episodes BEGIN
    INSERT INTO index_changes VALUES (1, old.id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER index_changed_event AFTER UPDATE OF text, command, exit_code, project_id ON events
WHEN old.id <= (SELECT value FROM index_marks WHERE name = 'events') BEGIN
    INSERT INTO index_changes VALUES (2, new.id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER index_erased_event AFTER DELETE ON events
WHEN old.id <= (SELECT value FROM index_marks WHERE name = 'events') BEGIN
    INSERT INTO index_changes VALUES (2, old.id) ON CONFLICT DO NOTHING;
END;

-- The standing rules, in the order in which they take turns.
CREATE INDEX items_standing ON items (project_id, id)
    WHERE status = 'accepted' AND kind IN ('directive', 'preference');
CREATE INDEX items_pinned ON items (project_id) WHERE pinned;
