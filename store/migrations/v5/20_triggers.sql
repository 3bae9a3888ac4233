-- What each accepted item waits for in a tool call, under one word that such a call must hold.
CREATE TABLE index_triggers (
    keyword TEXT NOT NULL,
    scope INTEGER NOT NULL,  -- the project, or 0 when global
    item_id INTEGER NOT NULL,
    memory TEXT NOT NULL,
    revision INTEGER NOT NULL,
    weight REAL NOT NULL,
    spec TEXT NOT NULL
);
CREATE INDEX index_triggers_by_keyword ON index_triggers (keyword, scope);
CREATE INDEX index_triggers_by_item ON index_triggers (item_id);

CREATE TABLE index_triggers_due (item_id INTEGER PRIMARY KEY);
INSERT INTO index_triggers_due SELECT id FROM items WHERE status = 'accepted';

-- The old rows go at once, since they hold words that may have been erased.
CREATE TRIGGER triggers_fall_due AFTER INSERT ON index_triggers_due BEGIN
    DELETE FROM index_triggers WHERE item_id = new.item_id;
END;
CREATE TRIGGER triggers_of_new_item AFTER INSERT ON items WHEN new.status = 'accepted' BEGIN
    INSERT INTO index_triggers_due VALUES (new.id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER triggers_of_changed_item
AFTER UPDATE OF text, body, kind, status, project_id, paths, revision ON items
WHEN 'accepted' IN (old.status, new.status) BEGIN
    INSERT INTO index_triggers_due VALUES (new.id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER triggers_of_erased_item AFTER DELETE ON items WHEN old.status = 'accepted' BEGIN
    INSERT INTO index_triggers_due VALUES (old.id) ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER triggers_of_changed_revision AFTER UPDATE OF text ON revisions BEGIN
    INSERT INTO index_triggers_due VALUES (new.item_id) ON CONFLICT DO NOTHING;
END;

-- Whether a learned link counts depends on how many others its K-line has.
CREATE TRIGGER triggers_of_new_link AFTER INSERT ON kline_links BEGIN
    INSERT INTO index_triggers_due
    SELECT item_id FROM kline_links WHERE kline_id = new.kline_id AND item_id IS NOT NULL
    ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER triggers_of_erased_link BEFORE DELETE ON kline_links BEGIN
    INSERT INTO index_triggers_due
    SELECT item_id FROM kline_links WHERE kline_id = old.kline_id AND item_id IS NOT NULL
    ON CONFLICT DO NOTHING;
END;
CREATE TRIGGER triggers_of_changed_kline AFTER UPDATE ON klines BEGIN
    INSERT INTO index_triggers_due
    SELECT item_id FROM kline_links WHERE kline_id = new.id AND item_id IS NOT NULL
    ON CONFLICT DO NOTHING;
END;
