"""Trying and arming guards."""
