"""Brings files in: finds them, recognises each by its content, and hands it to its format."""
