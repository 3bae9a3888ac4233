"""Measurements of the shipped code. Run one with `python -m benchmarks.NAME`."""
