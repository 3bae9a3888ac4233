"""Command lines: what they do, what their results prove, and running one."""
