"""Store formats."""
