// The papers that the other loaded papers cite most.
// :param {limit: 25}
MATCH (paper:Paper)
RETURN paper.id AS id, paper.title AS title, paper.year AS year,
       COUNT { (paper)<-[:CITES]-() } AS citations
ORDER BY citations DESC, id
LIMIT $limit
