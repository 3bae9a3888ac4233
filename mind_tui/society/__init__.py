"""The competition engine. Pure and deterministic; it knows nothing of the store."""
