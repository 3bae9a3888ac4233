-- A trial on real sessions. Its row in skill_trials gives it an id and binds it to a content.
-- It runs only while `approval` is this store's signature of it.
CREATE TABLE live_trials (
    id INTEGER PRIMARY KEY REFERENCES skill_trials (id) ON DELETE CASCADE,
    item_id INTEGER NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    measure TEXT NOT NULL,
    sessions INTEGER NOT NULL,
    alpha REAL NOT NULL,
    approval TEXT NOT NULL,
    on_tools INTEGER NOT NULL  -- 1 if the skill's trigger names a tool call
);
CREATE INDEX live_trials_by_item ON live_trials (item_id);

-- One look at `meta` tells a hook whether any can be running, and on what.
CREATE TRIGGER live_trial_starts_or_stops AFTER UPDATE OF approval ON live_trials BEGIN
    DELETE FROM meta WHERE key = 'live_trial_open';
    INSERT INTO meta (key, value)
    SELECT 'live_trial_open', CASE WHEN on_tools THEN 'tools' ELSE 'prompts' END
    FROM live_trials JOIN skill_trials USING (id)
    WHERE approval != '' AND finished_at IS NULL ORDER BY on_tools DESC LIMIT 1;
END;
CREATE TRIGGER live_trial_finishes AFTER UPDATE OF finished_at ON skill_trials BEGIN
    DELETE FROM meta WHERE key = 'live_trial_open';
    INSERT INTO meta (key, value)
    SELECT 'live_trial_open', CASE WHEN on_tools THEN 'tools' ELSE 'prompts' END
    FROM live_trials JOIN skill_trials USING (id)
    WHERE approval != '' AND finished_at IS NULL ORDER BY on_tools DESC LIMIT 1;
END;

-- A session in a live trial. It goes by name, because it may enrol before any of its events is
-- stored. The outcome is written once, and is null until then.
CREATE TABLE enrolments (
    id INTEGER PRIMARY KEY,
    trial_id INTEGER NOT NULL REFERENCES live_trials (id) ON DELETE CASCADE,
    client TEXT NOT NULL,
    session TEXT NOT NULL,
    time REAL NOT NULL,
    arm TEXT NOT NULL,
    ticket TEXT NOT NULL,
    ended INTEGER NOT NULL DEFAULT 0,
    programs TEXT,
    any_failed INTEGER,
    corrected INTEGER,
    work TEXT,
    proof INTEGER REFERENCES events (id) ON DELETE SET NULL,
    correction INTEGER REFERENCES events (id) ON DELETE SET NULL,
    UNIQUE (client, session, trial_id)
);
CREATE INDEX enrolments_by_trial ON enrolments (trial_id);
CREATE INDEX enrolments_by_proof ON enrolments (proof);
CREATE INDEX enrolments_by_correction ON enrolments (correction);

-- An older store may have a skill that is active on the word of a trial in which nothing passed.
INSERT OR IGNORE INTO meta (key, value)
SELECT 'approvals_in_doubt', '1' FROM skill_approvals a
WHERE NOT EXISTS (
    SELECT 1 FROM skill_runs WHERE trial_id = a.trial_id AND arm != 'before' AND passed
)
LIMIT 1;
