"""Skills: their steps and trials, and the approval that makes one active."""
