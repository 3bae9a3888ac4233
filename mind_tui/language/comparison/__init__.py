"""Whether two statements repeat each other, conflict, or are unrelated."""
