"""What `benchmarks.patterns` is made of: the patterns, the whole paths, and the texts for both."""
