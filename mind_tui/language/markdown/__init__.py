"""The rules and notes in instruction files such as CLAUDE.md."""
