"""The SQLite store: models, migrations, queries and the journal. All SQL is here."""
