"""The daemon's socket protocol and its client. Standard library only."""
