-- A skill is a row of `items`. These tables hold what is known about it.

CREATE TABLE skill_trials (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    item_id INTEGER NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    revision INTEGER NOT NULL,
    content_hash TEXT NOT NULL,
    spec TEXT NOT NULL,  -- JSON: the folder, tasks, runner, time limit and seed
    started_at REAL NOT NULL,
    finished_at REAL
);
CREATE INDEX skill_trials_by_item ON skill_trials (item_id);

CREATE TABLE skill_runs (
    id INTEGER PRIMARY KEY,
    trial_id INTEGER NOT NULL REFERENCES skill_trials (id) ON DELETE CASCADE,
    task TEXT NOT NULL,
    arm TEXT NOT NULL,
    passed INTEGER NOT NULL,
    ending TEXT NOT NULL,
    seconds REAL NOT NULL,
    log TEXT NOT NULL,
    base TEXT NOT NULL,
    cost REAL,
    tokens INTEGER
);
CREATE INDEX skill_runs_by_trial ON skill_runs (trial_id);

-- What exactly the person approved. An accepted skill that matches no row goes back to review.
CREATE TABLE skill_approvals (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    item_id INTEGER NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    trial_id INTEGER NOT NULL REFERENCES skill_trials (id) ON DELETE CASCADE,
    line TEXT NOT NULL,
    reason TEXT NOT NULL,
    time REAL NOT NULL
);
CREATE INDEX skill_approvals_by_item ON skill_approvals (item_id);

-- The episodes that a skill was learned from.
CREATE TABLE skill_sources (
    id INTEGER PRIMARY KEY,
    item_id INTEGER NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    episode_id INTEGER NOT NULL REFERENCES episodes (id) ON DELETE CASCADE,
    UNIQUE (item_id, episode_id)
);
CREATE INDEX skill_sources_by_episode ON skill_sources (episode_id);

-- Each mined procedure. It outlives its skill, so that a forgotten one is not mined again.
CREATE TABLE skill_procedures (
    id INTEGER PRIMARY KEY,
    item_id INTEGER REFERENCES items (id) ON DELETE SET NULL,
    project_id INTEGER NOT NULL REFERENCES projects (id) ON DELETE CASCADE,
    steps TEXT NOT NULL  -- JSON: a hash of each step's key
);

CREATE TABLE skill_uses (
    id INTEGER PRIMARY KEY,
    item_id INTEGER NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    episode_id INTEGER NOT NULL REFERENCES episodes (id) ON DELETE CASCADE,
    how TEXT NOT NULL,
    succeeded INTEGER,
    time REAL NOT NULL,
    UNIQUE (item_id, episode_id)
);
CREATE INDEX skill_uses_by_episode ON skill_uses (episode_id);

-- Where the person asked for a skill's folders. Only the home that was asked acts on a row here or
-- in skill_files, so a restored copy of the store neither writes nor removes anything.
CREATE TABLE skill_installs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    item_id INTEGER NOT NULL REFERENCES items (id) ON DELETE CASCADE,
    home TEXT NOT NULL,
    root TEXT NOT NULL
);

-- What Mind wrote. No foreign key: a forgotten skill's files must still be found and removed.
CREATE TABLE skill_files (
    id INTEGER PRIMARY KEY,
    skill INTEGER NOT NULL,
    content_hash TEXT NOT NULL,
    home TEXT NOT NULL,
    root TEXT NOT NULL,
    path TEXT NOT NULL,
    digest TEXT NOT NULL  -- empty for a folder that Mind made
);
