"""The batch work: loading, linking, training, and the nightly run that joins them."""
