// Live writes. Each stamps the nodes that it touches with its sequence number, as `changed`.
// Those stamps are the change log: a server re-reads whatever is newer than its view.

// name: record
// An event is identified by its user, its item, and its id or else its time.
UNWIND $events AS event
MATCH (item:Item {id: event.item})
MERGE (user:User {id: event.user})
SET user.changed = $sequence
WITH event, user, item, datetime({epochMillis: event.time}) AS time
WITH event, user, item, time, CASE
  WHEN event.id IS NULL
  THEN head([(user)-[known:INTERACTED {time: time}]->(item) WHERE known.id IS NULL | known])
  ELSE head([(user)-[known:INTERACTED {id: event.id}]->(item) | known])
END AS known
SET known.value = coalesce(event.value, known.value), known.cell = coalesce(event.cell, known.cell)
// Acknowledged live, it must outlast the undoing of the load that also had it.
REMOVE known.load
WITH event, user, item, time, known WHERE known IS NULL
CREATE (user)-[:INTERACTED {id: event.id, time: time, value: event.value, cell: event.cell,
                            recordedAt: datetime()}]->(item)
RETURN count(*)

// name: place_users
// IN_CELL leads to the declared cell, or else to that of the latest event that names one.
UNWIND $ids AS id
MATCH (user:User {id: id})
WITH user, coalesce(user.declaredCell, head(COLLECT {
  MATCH (user)-[event:INTERACTED]->() WHERE event.cell IS NOT NULL
  RETURN event.cell
  ORDER BY event.time IS NULL, event.time DESC, event.recordedAt DESC, event.cell LIMIT 1
})) AS cellId
OPTIONAL MATCH (user)-[old:IN_CELL]->(oldCell)
WITH user, cellId, old WHERE coalesce(oldCell.id, '') <> coalesce(cellId, '')
DELETE old
FOREACH (_ IN CASE WHEN cellId IS NULL THEN [] ELSE [1] END |
  MERGE (cell:Cell {id: cellId})
  CREATE (user)-[:IN_CELL]->(cell))
RETURN user.id

// name: touch_users
UNWIND $ids AS id
MATCH (user:User {id: id})
SET user.changed = $sequence

// name: set_hidden
MATCH (item:Item {id: $id})
SET item.hidden = $hidden, item.changed = $sequence
RETURN item.id

// name: upsert_items
// A field that is not given keeps its value.
UNWIND $items AS given
MERGE (item:Item {id: given.id})
ON CREATE SET item.kind = $defaultKind, item.hidden = false
SET item += given, item.changed = $sequence
REMOVE item.stub

// name: record_erasure
MERGE (erasure:Erasure {digest: $digest})
SET erasure.label = $label, erasure.erasedAt = datetime(), erasure.changed = $sequence

// name: aliases
MATCH (item:Item {id: $id})
UNWIND item.aliases AS alias
RETURN alias

// name: record_alias_erasures
// Only loads read these, so they have no `changed`.
UNWIND $digests AS digest
MERGE (erasure:Erasure {digest: digest})
SET erasure.label = 'Item', erasure.erasedAt = datetime()

// name: trim_user
MATCH (user:User {id: $id})-[event:INTERACTED]->()
WITH user, event LIMIT $limit
DELETE event
RETURN count(*)

// name: delete_user
MATCH (user:User {id: $id})
DETACH DELETE user
RETURN count(*)

// name: trim_item
MATCH (:Item {id: $id})<-[event:INTERACTED]-(user)
WITH user, event, event.cell IS NOT NULL AS hadCell LIMIT $limit
DELETE event
RETURN count(*), collect(DISTINCT CASE WHEN hadCell THEN user.id END)

// name: delete_item
MATCH (item:Item {id: $id})
DETACH DELETE item
RETURN count(*)
