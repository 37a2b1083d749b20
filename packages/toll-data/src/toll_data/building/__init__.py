"""From scans to a folder of shards.

`pretraining` and `labelled` each make a `Plan`. `run` cuts it into jobs of one shard each, has `workers`
write them to a staging folder, and lets `output` put them in place once all are there.
"""
