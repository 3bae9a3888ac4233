-- What clients got wrong and what then worked, kept so that a later session can be seen to repeat
-- it. The project and the session are those of the event.
CREATE TABLE learned_slips (
    id INTEGER PRIMARY KEY,
    sort TEXT NOT NULL,
    subject TEXT NOT NULL,
    event_id INTEGER NOT NULL REFERENCES events (id) ON DELETE CASCADE,
    time REAL NOT NULL,
    target TEXT NOT NULL,
    command TEXT NOT NULL,
    line TEXT NOT NULL,
    summary TEXT NOT NULL,
    quote TEXT NOT NULL,
    premise TEXT NOT NULL,
    disproved INTEGER NOT NULL DEFAULT 0,
    UNIQUE (event_id, subject, target)
);
CREATE INDEX learned_slips_by_subject ON learned_slips (subject, time);
CREATE INDEX learned_slips_by_premise ON learned_slips (premise);

-- A card's wording moves with its evidence, so what is forgotten is known by its subject too.
CREATE TRIGGER forgotten_card_buries_subject BEFORE DELETE ON items BEGIN
    INSERT OR IGNORE INTO item_tombstones (fingerprint, time)
    SELECT coalesce(old.project_id, 0) || ' about ' || subject, strftime('%s', 'now')
    FROM learned_cards WHERE item_id = old.id AND subject != '';
END;
