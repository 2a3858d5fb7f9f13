// The items with the most users, and their mean rating.
// :param {limit: 25}
MATCH (item:Item)
CALL (item) {
  MATCH (item)<-[event:INTERACTED]-(user)
  RETURN count(DISTINCT user) AS users, avg(event.value) AS rating
}
WITH item, users, rating WHERE users > 0
RETURN item.id AS id, item.title AS title, users, rating
ORDER BY users DESC, id
LIMIT $limit
