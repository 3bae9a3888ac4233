"""The formats of Claude Code."""
