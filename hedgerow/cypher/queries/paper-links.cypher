// Every link of one paper, the heaviest KTA weight first.
// :param {paper: "hep-th/9711200", limit: 25}
MATCH (paper:Item {id: $paper})-[link:CITES|PREDICTED]-(other:Paper)
RETURN other.id AS id, other.title AS title,
       CASE WHEN link:PREDICTED THEN 'predicted'
            WHEN startNode(link) = paper THEN 'cites'
            ELSE 'cited by' END AS link,
       link.weight AS weight
ORDER BY weight DESC, id, link
LIMIT $limit
