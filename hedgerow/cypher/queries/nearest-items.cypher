// The items nearest to one item by the cosine of their embeddings, from the vector index.
// The index is approximate and knows nothing of kinds, so `hedgerow similar` can differ.
// :param {item: "318", limit: 10}
MATCH (item:Item {id: $item})
WHERE item.embedding IS NOT NULL
CALL db.index.vector.queryNodes('item_embedding', 4 * $limit + 20, item.embedding) YIELD node
WITH item, node WHERE node <> item AND NOT node.hidden
// Neo4j scales a cosine to the range from 0 to 1.
RETURN node.id AS id, node.title AS title,
       2 * vector.similarity.cosine(item.embedding, node.embedding) - 1 AS cosine
ORDER BY cosine DESC, id
LIMIT $limit
