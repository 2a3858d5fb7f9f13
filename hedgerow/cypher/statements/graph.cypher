// Bulk reads. They return lists, since the driver's cost is per record. Node numbers from id()
// save reading a property per relationship, and are only used within one transaction.

// name: items
MATCH (item:Item)
WHERE item.id IS NOT NULL
RETURN item.id AS id, item:Paper AS paper, item.kind AS kind, item.title AS title,
       item.url AS url, item.categories AS categories, item.size AS size,
       coalesce(item.hidden, false) AS hidden, item.attributes AS attributes, item.year AS year,
       item.month AS month, item.abstract AS abstract, item.doi AS doi, item.authors AS authors,
       item.aliases AS aliases, item.terms AS terms, item.keywords AS given_keywords,
       COLLECT { MATCH (item)-[:HAS_KEYWORD]->(keyword) RETURN keyword.text } AS linked_keywords

// name: item_nodes
MATCH (item:Item)
WHERE item.id IS NOT NULL
RETURN collect(id(item)), collect(item.id)

// name: links
MATCH (paper:Paper)
CALL (paper) {
  MATCH (paper)-[link:CITES|PREDICTED]->(other)
  RETURN collect(id(other)) AS targets, collect(coalesce(link.weight, NaN)) AS weights,
         collect(type(link) = 'PREDICTED') AS predicted,
         collect(coalesce(link.score, NaN)) AS scores
}
RETURN id(paper), targets, weights, predicted, scores

// name: events
MATCH (user:User)
WHERE user.id IS NOT NULL
CALL (user) {
  MATCH (user)-[event:INTERACTED]->(item)
  RETURN collect(id(item)) AS items, collect(coalesce(event.time.epochMillis, $noTime)) AS times,
         collect(coalesce(event.value, NaN)) AS values, collect(coalesce(event.cell, '')) AS cells,
         collect(CASE WHEN $arrivals THEN coalesce(event.recordedAt.epochMillis, 0) END) AS arrivals
}
RETURN user.id, head([(user)-[:IN_CELL]->(cell) | cell.id]), items, times, values, cells, arrivals

// name: changed_items
MATCH (item:Item)
WHERE item.changed > $since
RETURN item {.id, .kind, .title, .url, .categories, .size, .attributes,
             hidden: coalesce(item.hidden, false)}

// name: changed_users
MATCH (user:User)
WHERE user.changed > $since
RETURN user.id, head([(user)-[:IN_CELL]->(cell) | cell.id]),
       [(user)-[event:INTERACTED]->(item) |
        [item.id, event.time.epochMillis, event.value, event.cell]]

// name: erasures
MATCH (erasure:Erasure)
WHERE erasure.changed > $since
RETURN erasure.label, erasure.digest
