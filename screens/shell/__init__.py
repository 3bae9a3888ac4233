"""What every screen is built from: safe text, panes, keys, and the base screen."""
