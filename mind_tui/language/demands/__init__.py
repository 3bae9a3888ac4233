"""What a rule forbids or requires of commands and files."""
