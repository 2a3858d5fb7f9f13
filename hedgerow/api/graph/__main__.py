from hedgerow.api.graph import schema

print(schema)
