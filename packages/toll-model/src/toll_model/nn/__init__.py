"""The backbone that pretraining and fine-tuning share.

Shapes: N objects, E edges, P points an object, G patches, K points a patch, D the graph's width.
"""
