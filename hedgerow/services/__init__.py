"""The reading and recording services behind the CLI, the Python class and GraphQL."""
