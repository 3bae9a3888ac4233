"""`mind import`: one reader for each format, and the run that drives them."""
