"""Store formats. Running `vN/*.sql` in name order reaches format N; released files never change.

The format is SQLite's `user_version`, so opening a current store reads one number and imports
nothing, which a hook can afford.
"""

FORMAT = 4
