"""Things that go wrong on a real machine, staged against the real programs.

A staging returns what it saw and leaves the store in the sandbox; it passes no judgement.
`tests/faults` asserts on both, at small sizes. `reports` counts them for the benchmark.
"""
