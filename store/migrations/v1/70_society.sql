-- One request's competition. It holds ids and numbers only, and expires with the trace.
CREATE TABLE contests (
    id INTEGER PRIMARY KEY REFERENCES requests (id) ON DELETE CASCADE,
    project_id INTEGER REFERENCES projects (id) ON DELETE CASCADE,
    time REAL NOT NULL,
    space INTEGER NOT NULL,
    room TEXT NOT NULL,
    record TEXT NOT NULL,  -- JSON: K-lines, strengths, rounds and who was left out
    session TEXT,          -- client and session, when there is one
    carry TEXT             -- JSON: what the losers take to that session's next request
);
CREATE INDEX contests_by_project ON contests (project_id, id);
CREATE INDEX contests_by_session ON contests (session, id) WHERE session IS NOT NULL;

-- Changes to a society. The latest row for a setting holds, so an undo only deletes a row.
CREATE TABLE tunings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER REFERENCES projects (id) ON DELETE CASCADE,
    setting TEXT NOT NULL,
    subject TEXT NOT NULL,
    value REAL NOT NULL
);

CREATE TABLE klines (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER REFERENCES projects (id) ON DELETE CASCADE,
    form TEXT NOT NULL,
    symbol TEXT NOT NULL,
    parts TEXT NOT NULL,   -- JSON: what is matched
    lookup TEXT NOT NULL,  -- empty for a pattern
    learned INTEGER NOT NULL,
    agents TEXT NOT NULL DEFAULT '[]'
);
CREATE INDEX klines_by_lookup ON klines (lookup, project_id);

CREATE TABLE kline_links (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    kline_id INTEGER NOT NULL REFERENCES klines (id) ON DELETE CASCADE,
    item_id INTEGER REFERENCES items (id) ON DELETE CASCADE,
    episode_id INTEGER REFERENCES episodes (id) ON DELETE CASCADE,
    weight REAL NOT NULL
);
CREATE INDEX kline_links_by_kline ON kline_links (kline_id);
CREATE INDEX kline_links_by_item ON kline_links (item_id) WHERE item_id IS NOT NULL;
CREATE INDEX kline_links_by_episode ON kline_links (episode_id) WHERE episode_id IS NOT NULL;

CREATE TABLE reflections (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER REFERENCES projects (id) ON DELETE CASCADE,
    concern TEXT NOT NULL,
    subject TEXT NOT NULL,
    text TEXT NOT NULL,
    cites TEXT NOT NULL,  -- ids, separated by spaces
    proposal TEXT,        -- JSON: setting, subject, value
    raised_at REAL NOT NULL,
    answer TEXT NOT NULL DEFAULT 'open',
    answered_at REAL,
    passed_at REAL,
    replaced REAL         -- the value that applying the proposal replaced
);
CREATE INDEX reflections_by_project ON reflections (project_id, id);

-- Ended episodes with a proven outcome, from which K-lines and the B-brain have something to learn.
CREATE TABLE index_lessons (
    episode_id INTEGER PRIMARY KEY REFERENCES episodes (id) ON DELETE CASCADE,
    outcome TEXT NOT NULL,  -- an episode that reopens and ends otherwise is learned from again
    due INTEGER NOT NULL DEFAULT 1
);
CREATE INDEX index_lessons_due ON index_lessons (episode_id) WHERE due;

CREATE TRIGGER lesson_of_new_episode AFTER INSERT ON episodes
WHEN new.closed AND (new.basis = 'contradicted' OR new.basis = 'observed'
    AND new.ended_at + 60 >= (SELECT time FROM contests ORDER BY id LIMIT 1))
BEGIN
    INSERT INTO index_lessons (episode_id, outcome) VALUES (new.id, new.outcome)
    ON CONFLICT (episode_id) DO UPDATE SET due = 1, outcome = new.outcome WHERE outcome != new.outcome;
END;
CREATE TRIGGER lesson_of_ended_episode AFTER UPDATE OF closed, basis, outcome ON episodes
WHEN new.closed AND (new.basis = 'contradicted' OR new.basis = 'observed'
    AND new.ended_at + 60 >= (SELECT time FROM contests ORDER BY id LIMIT 1))
BEGIN
    INSERT INTO index_lessons (episode_id, outcome) VALUES (new.id, new.outcome)
    ON CONFLICT (episode_id) DO UPDATE SET due = 1, outcome = new.outcome WHERE outcome != new.outcome;
END;
