"""The console's style sheets and themes."""
