"""The graph's model, and the types that every layer shares."""
