-- An episode is also found by the errors that its commands printed.
INSERT OR IGNORE INTO index_changes
SELECT DISTINCT 1, episode_id FROM events WHERE exit_code != 0 AND episode_id IS NOT NULL;
