"""A scripted week of work, replayed through the real pipeline."""
