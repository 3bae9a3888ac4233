"""Things that go wrong on a real machine. Each function stages one, asserts that Mind recovers or
says what is wrong, and returns a line on what it saw. The benchmark and the tests both run them.
"""
