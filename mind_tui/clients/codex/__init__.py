"""The formats of Codex."""
