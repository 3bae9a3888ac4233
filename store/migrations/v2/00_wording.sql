-- Who put a card into words, when that is not whoever said it: `mind`, a client or an extractor.
ALTER TABLE items ADD COLUMN worded_by TEXT NOT NULL DEFAULT '';
