-- From how many sessions a mined skill was last written: by Mind, and by the extractor. Mind's is 0
-- for a skill of an earlier release, which stays as it is.
ALTER TABLE skill_procedures ADD COLUMN sessions INTEGER NOT NULL DEFAULT 0;
ALTER TABLE skill_procedures ADD COLUMN extracted INTEGER NOT NULL DEFAULT 0;
