"""Guards: conditions on accepted beliefs that stop a client."""
