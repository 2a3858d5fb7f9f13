"""A Neo4j server that Hedgerow installs and runs itself."""
