// The links that the predictor is surest of, between papers that do not cite each other.
// :param {limit: 25}
MATCH (newer:Paper)-[link:PREDICTED]->(older:Paper)
RETURN newer.id AS source, newer.title AS source_title, older.id AS target,
       older.title AS target_title, link.score AS score, link.weight AS weight
ORDER BY score DESC, source, target
LIMIT $limit
