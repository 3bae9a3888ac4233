"""Memory in and out: import, export, backup and team files."""
