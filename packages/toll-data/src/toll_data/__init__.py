"""Indoor scans to Parquet shards of connected object subgraphs."""
