// The kept model versions, with the accuracy that each had in its check.
// :param {}
MATCH (store:Hedgerow), (model:Model)
WHERE model.publishedAt IS NOT NULL
RETURN model.version AS version, model.version = store.model AS published, model.name AS name,
       toString(model.trainedAt) AS trained_at, model.events AS events, model.recall AS recall
ORDER BY version DESC
