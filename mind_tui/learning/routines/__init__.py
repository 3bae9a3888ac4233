"""Skills mined from routines: the work that clients do again and again, and what calls for it."""
