"""Dates, and the times that a statement names."""
