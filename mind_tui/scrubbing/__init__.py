"""Taking words out of everything in a home: the store, its indexes, logs and backups."""
