"""The simulated month of the trust benchmark."""
