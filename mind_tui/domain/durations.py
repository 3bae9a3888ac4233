"""Lengths of time, in the seconds that every time in Mind is counted in."""

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR
