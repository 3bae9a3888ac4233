"""A model that the person lends to Mind reads the dialogue and writes cards."""
