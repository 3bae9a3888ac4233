"""Looking after a store and its clients: connect, doctor, repair, forget, prune and settings."""
