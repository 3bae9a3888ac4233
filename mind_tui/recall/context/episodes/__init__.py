"""Which episodes a request gets, and how each is told. They are unreviewed, so most get none."""
