"""From shards to batches of DGL graphs, and the views that a network gets of them."""
