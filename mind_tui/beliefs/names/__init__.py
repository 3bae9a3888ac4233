"""Checking what beliefs name against their repository. Background work: no hook imports this."""
