CREATE TABLE meta (
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL
);

-- One action. An undo or a redo is an entry too, and names the entry that it reverses.
CREATE TABLE journal (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    actor TEXT NOT NULL,
    time REAL NOT NULL,
    verb TEXT NOT NULL,
    summary TEXT NOT NULL,
    reason TEXT NOT NULL DEFAULT '',
    by_person INTEGER NOT NULL,
    reverses INTEGER REFERENCES journal (id),
    undone INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX journal_by_person ON journal (id) WHERE by_person;

-- `before` and `after` are JSON objects of the columns that changed; NULL where there is no row.
CREATE TABLE journal_changes (
    id INTEGER PRIMARY KEY,
    entry_id INTEGER NOT NULL REFERENCES journal (id) ON DELETE CASCADE,
    table_name TEXT NOT NULL,
    row_id INTEGER NOT NULL,
    item_id INTEGER,
    before TEXT,
    after TEXT
);
CREATE INDEX journal_changes_entry ON journal_changes (entry_id);
CREATE INDEX journal_changes_item ON journal_changes (item_id) WHERE item_id IS NOT NULL;
CREATE INDEX journal_automatic ON journal (id) WHERE verb = 'auto-accept';
