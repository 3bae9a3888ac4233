"""Each client's formats, translated to and from neutral events."""
