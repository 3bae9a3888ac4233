"""The inbox: what waits for a verdict."""
