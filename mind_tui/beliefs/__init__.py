"""The rules of belief: lifecycle, evidence, checks and verdicts."""
