"""Skills, their trials and the gate before activation."""
