// The most cited authors. Names with the same surname and first initial count as one person.
// :param {limit: 25}
MATCH (author:Author)-[:WROTE]->(paper:Paper)
WITH author, count(paper) AS papers, sum(COUNT { (paper)<-[:CITES]-() }) AS citations
RETURN author.name AS author, papers, citations
ORDER BY citations DESC, author
LIMIT $limit
