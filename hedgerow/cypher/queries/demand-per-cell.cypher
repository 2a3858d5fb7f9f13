// Requests, users and distinct items in each cell. An event with no cell counts in its user's.
// :param {limit: 25}
MATCH (user:User)
WITH user, head([(user)-[:IN_CELL]->(cell:Cell) | cell.id]) AS home
MATCH (user)-[event:INTERACTED]->(item:Item)
WITH user, item, coalesce(event.cell, home) AS cell WHERE cell IS NOT NULL
RETURN cell, count(*) AS requests, count(DISTINCT user) AS users, count(DISTINCT item) AS items
ORDER BY requests DESC, cell
LIMIT $limit
