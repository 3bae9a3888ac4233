"""Everything that Mind holds: search it, edit it, erase it."""
