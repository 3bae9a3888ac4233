"""Search, and context within a byte budget."""
