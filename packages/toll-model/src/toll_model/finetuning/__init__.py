"""Object and predicate classification on labelled shards."""
