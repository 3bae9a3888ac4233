"""The local models: fetching, compiling and running them."""
