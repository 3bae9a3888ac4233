"""The index, and finding memories in it by words and by meaning."""
