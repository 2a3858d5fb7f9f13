"""From files to the graph: readers, identity, keywords, weights and predicted links."""
