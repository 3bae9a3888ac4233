"""The next step for a rule that does not work, or an episode that does not help."""
