// The items with the most users, and their mean rating.
// :param {limit: 25}
MATCH (user:User)-[event:INTERACTED]->(item:Item)
WITH item, count(DISTINCT user) AS users, avg(event.value) AS rating
RETURN item.id AS id, item.title AS title, users, rating
ORDER BY users DESC, id
LIMIT $limit
