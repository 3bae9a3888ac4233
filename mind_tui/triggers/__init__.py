"""The tool calls that a belief or skill is for, read from its words. None of it knows the store."""
