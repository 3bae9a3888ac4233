"""The live view of the competition and of what the B-brain makes of it."""
