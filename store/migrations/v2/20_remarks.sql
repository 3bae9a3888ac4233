-- The person's latest remarks, among which habits are looked for.
CREATE TABLE index_remarks (
    id INTEGER PRIMARY KEY,
    event_id INTEGER NOT NULL REFERENCES events (id) ON DELETE CASCADE,
    span_start INTEGER NOT NULL,
    span_end INTEGER NOT NULL,
    wording TEXT NOT NULL,
    mood TEXT NOT NULL,
    follows TEXT NOT NULL,
    complains INTEGER NOT NULL,
    practice REAL NOT NULL,
    vector BLOB  -- NULL while it waits for the model; empty where models are off
);
CREATE INDEX index_remarks_by_event ON index_remarks (event_id);
CREATE INDEX index_remarks_waiting ON index_remarks (id) WHERE vector IS NULL;
CREATE INDEX index_remarks_by_practice ON index_remarks (practice);

-- Words that were forgotten, redacted or found to be a program's must not live on here.
CREATE TRIGGER remarks_of_rewritten_event AFTER UPDATE OF text, role ON events
WHEN new.text != old.text OR new.role != old.role BEGIN
    DELETE FROM index_remarks WHERE event_id = new.id;
END;

-- `held` while a card waits for room in the main view; `unjudged` if format 1 raised it.
ALTER TABLE learned_cards ADD COLUMN place TEXT NOT NULL DEFAULT '';
UPDATE learned_cards SET place = 'unjudged';
CREATE INDEX learned_cards_by_place ON learned_cards (place) WHERE place != '';
