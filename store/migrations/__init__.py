"""Store formats. Running `vN/*.sql` in name order reaches format N; released files never change.

The format is SQLite's `user_version`, so opening a current store reads one number and imports
nothing, which a hook can afford.

Peewee's runner, `playhouse.migrations`, cannot take the place of ours. It keeps its history in a
table that released stores lack, and it plans its steps before it takes the write lock, so two
processes that start together would both run one.
"""

FORMAT = 5
