"""The B-brain, the C-brain and the committee: Mind watching its own decisions."""
