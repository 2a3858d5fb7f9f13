// Papers that join two topics: each cites, or is cited by, papers on both.
// A parameter named *terms holds stems between spaces. `hedgerow cypher` stems what you give it.
// :param {first_terms: " black hole ", second_terms: " d brane ", limit: 25}
CALL () {
  MATCH (paper:Paper)-[:CITES]-(bridge:Paper)
  WHERE paper.terms CONTAINS $first_terms
  RETURN bridge, count(DISTINCT paper) AS first, 0 AS second
  UNION ALL
  MATCH (paper:Paper)-[:CITES]-(bridge:Paper)
  WHERE paper.terms CONTAINS $second_terms
  RETURN bridge, 0 AS first, count(DISTINCT paper) AS second
}
WITH bridge, sum(first) AS first, sum(second) AS second
WHERE first > 0 AND second > 0 AND NOT bridge.hidden
RETURN bridge.id AS id, bridge.title AS title, first, second
ORDER BY first * second DESC, id
LIMIT $limit
