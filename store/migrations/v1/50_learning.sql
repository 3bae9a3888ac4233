-- How far each pass has read. It moves in the transaction that stores what was found.
CREATE TABLE learning_cursors (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    position INTEGER NOT NULL
);

-- The same for passes that only fill derived tables, which start again when those are emptied.
CREATE TABLE index_learning_cursors (
    name TEXT PRIMARY KEY,
    position INTEGER NOT NULL
);

-- The messages already read for claims. An episode is read again whenever it grows; these are not.
CREATE TABLE learned_messages (
    id INTEGER PRIMARY KEY REFERENCES events (id) ON DELETE CASCADE,
    awaits_extractor INTEGER NOT NULL
);
CREATE INDEX learned_messages_waiting ON learned_messages (id) WHERE awaits_extractor;

-- The cards that the learner raised. An item's own date is that of the words, however old.
CREATE TABLE learned_cards (
    id INTEGER PRIMARY KEY,
    item_id INTEGER NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    raised_at REAL NOT NULL,
    subject TEXT NOT NULL DEFAULT '',  -- for an observation, a hash of what was observed
    family TEXT NOT NULL DEFAULT ''    -- and of the question that it answers
);
CREATE INDEX learned_cards_by_item ON learned_cards (item_id);
CREATE INDEX learned_cards_by_time ON learned_cards (raised_at);
CREATE INDEX learned_cards_by_subject ON learned_cards (subject) WHERE subject != '';
CREATE INDEX learned_cards_by_family ON learned_cards (family) WHERE family != '';

CREATE INDEX items_weak ON items (project_id, kind) WHERE status = 'candidate' AND weak AND NOT expired;

CREATE TABLE checks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    item_id INTEGER NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    probe TEXT NOT NULL,
    target TEXT NOT NULL,  -- a path or a command
    pattern TEXT NOT NULL,
    folder TEXT NOT NULL,
    timeout INTEGER,
    added_by TEXT NOT NULL,
    -- A signature of all the above, under this store's key. Empty until a person approves.
    approval TEXT NOT NULL DEFAULT ''
);
CREATE INDEX checks_by_item ON checks (item_id);

-- No foreign key to `checks`: removing a check can be undone, and its runs must still be there.
CREATE TABLE check_runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    check_id INTEGER NOT NULL,
    item_id INTEGER NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    time REAL NOT NULL,
    passed INTEGER,  -- NULL when it could not be run
    summary TEXT NOT NULL,
    output TEXT NOT NULL
);
CREATE INDEX check_runs_by_check ON check_runs (check_id, id);
CREATE INDEX check_runs_by_item ON check_runs (item_id);

-- Never exported, so no approval is valid in a store that an export was restored into.
CREATE TABLE local_keys (
    name TEXT PRIMARY KEY,
    key TEXT NOT NULL
);

-- In which sessions a sentence was seen, up to the number that makes it boilerplate.
CREATE TABLE index_phrases (
    fingerprint INTEGER NOT NULL,
    session_id INTEGER NOT NULL,
    PRIMARY KEY (fingerprint, session_id)
) WITHOUT ROWID;

-- The commands that each live belief speaks of.
CREATE TABLE index_mentions (
    key TEXT NOT NULL,
    item_id INTEGER NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    PRIMARY KEY (key, item_id)
) WITHOUT ROWID;
CREATE INDEX index_mentions_by_item ON index_mentions (item_id);

-- Each cited file as it was when its belief was last vouched for.
CREATE TABLE index_cited_files (
    item_id INTEGER NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    path TEXT NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (item_id, path)
) WITHOUT ROWID;

-- Live beliefs, and whether the models have compared this wording with its neighbours.
CREATE TABLE index_judged (
    item_id INTEGER PRIMARY KEY REFERENCES items (id) ON DELETE CASCADE,
    revision INTEGER NOT NULL,
    judged INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX index_unjudged ON index_judged (item_id) WHERE NOT judged;
