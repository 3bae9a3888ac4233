"""From episodes to candidates and evidence."""
