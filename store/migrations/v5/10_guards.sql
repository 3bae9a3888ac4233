-- A condition on a belief. It is armed only while `approval` is this store's signature of it.
CREATE TABLE guards (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    item_id INTEGER NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    kind TEXT NOT NULL,
    pattern TEXT NOT NULL,
    always INTEGER NOT NULL,
    approval TEXT NOT NULL
);
CREATE INDEX guards_by_item ON guards (item_id);

-- Each time that a guard held a client up. What it stopped is in the request's trace, which expires.
CREATE TABLE guard_firings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    guard INTEGER NOT NULL,  -- no foreign key: undoing a guard's removal must find its firings
    item_id INTEGER NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    kind TEXT NOT NULL,
    client TEXT NOT NULL,
    session TEXT NOT NULL,
    turn TEXT,
    time REAL NOT NULL,
    request INTEGER NOT NULL
);
CREATE INDEX guard_firings_by_item ON guard_firings (item_id);
CREATE INDEX guard_firings_by_session ON guard_firings (client, session);
