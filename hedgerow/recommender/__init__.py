"""Computation on arrays, with no database and no HTTP."""
