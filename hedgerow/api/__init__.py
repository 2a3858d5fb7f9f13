"""GraphQL, access control and the explorer page."""
