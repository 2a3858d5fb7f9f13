// The (:Load) nodes. They hold counts and file names, and nothing about any user.

// name: lock_out_live_writes
// Live writes lock this node first, so none of them runs beside the transaction, or deadlocks it.
MATCH (store:Hedgerow)
SET store.sequence = store.sequence + 0

// name: loads
MATCH (load:Load)
RETURN load {.id, .kind, .sources, .state, .needs, .read, .stored, .updated, .undoable,
             started_at: load.startedAt, changes_events: load.changesEvents,
             changes_papers: load.changesPapers}
ORDER BY load.id

// name: open
MATCH (store:Hedgerow)
SET store.loads = coalesce(store.loads, 0) + 1
CREATE (load:Load {id: store.loads, kind: $kind, sources: $sources, state: 'unfinished',
                   startedAt: datetime(), needs: [], stored: 0, updated: 0, undoable: true,
                   changesEvents: false, changesPapers: false})
WITH load
CALL () {
  MATCH (old:Load)
  WITH old ORDER BY old.id DESC SKIP $kept
  SET old.undoable = false
}
RETURN load.id

// name: declare
MATCH (load:Load {id: $id}), (store:Hedgerow)
SET load.read = $read, load.undoable = load.undoable AND $undoable,
    load.needs = load.needs + [id IN $needs WHERE id <> load.id AND NOT id IN load.needs],
    load.changesEvents = load.changesEvents OR $changesEvents,
    load.changesPapers = load.changesPapers OR $changesPapers,
    store.linked = store.linked AND NOT $changesPapers

// name: close
MATCH (load:Load {id: $id})
SET load.state = 'finished', load.stored = $stored, load.updated = $updated

// name: start_undoing
MATCH (load:Load {id: $id}), (store:Hedgerow)
SET load.state = 'half undone', store.linked = store.linked AND NOT load.changesPapers

// name: remove
MATCH (load:Load {id: $id})
DELETE load
