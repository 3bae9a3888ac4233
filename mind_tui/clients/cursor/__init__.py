"""The formats of Cursor."""
