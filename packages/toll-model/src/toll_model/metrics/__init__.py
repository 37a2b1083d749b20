"""The 3DSSG benchmark's metrics and clustering quality, in numpy."""

from toll_model.metrics.accuracy import accuracies
from toll_model.metrics.clustering import Clustering, cluster_quality
from toll_model.metrics.predictions import Predictions
from toll_model.metrics.scores import PredicateRow, Scores, score

__all__ = ["Clustering", "PredicateRow", "Predictions", "Scores", "accuracies", "cluster_quality", "score"]
