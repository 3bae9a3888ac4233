"""VS Code's agent, which runs the hooks in Claude Code's settings."""
