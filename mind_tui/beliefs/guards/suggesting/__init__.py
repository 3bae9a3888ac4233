"""Conditions that a belief's words and evidence suggest."""
