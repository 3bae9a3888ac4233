-- The messages that the extractor has read. A row is written with the cards that its call gave.
CREATE TABLE extracted_messages (
    id INTEGER PRIMARY KEY REFERENCES events (id) ON DELETE CASCADE
);
