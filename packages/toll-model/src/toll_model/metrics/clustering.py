"""How well k-means on features recovers their classes."""

import warnings
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from toll_data.errors import TollError
from toll_model.metrics.checks import finite


@dataclass(frozen=True)
class Clustering:
    nmi: float  # these three are fractions, 1 at best
    ari: float
    accuracy: float
    confusion: np.ndarray  # [K, K]: the share of class i that fell in the cluster matched to class j
    classes: np.ndarray  # [K]: the labels present, ascending


def cluster_quality(features: ArrayLike, labels: ArrayLike, seed: int = 42) -> Clustering:
    """Clusters the directions of `features` [N, D] into as many groups as `labels` [N] has classes."""
    # Imported here because they take longer to load than the other metrics take to run.
    from scipy.optimize import linear_sum_assignment
    from sklearn import cluster, exceptions, metrics, preprocessing

    classes, truth = np.unique(labels, return_inverse=True)
    if truth.ndim != 1 or len(classes) < 2:
        raise TollError("Clustering needs one label for each row of features, and at least two classes.")
    directions = preprocessing.normalize(finite("features", features, len(truth)))
    with warnings.catch_warnings(action="ignore", category=exceptions.ConvergenceWarning):
        # Collapsed features fill fewer clusters than asked for, which the figures show.
        found = cluster.KMeans(len(classes), n_init=10, random_state=seed).fit_predict(directions)
    counts = metrics.confusion_matrix(truth, found)
    matched = counts[:, linear_sum_assignment(counts, maximize=True)[1]]
    return Clustering(
        nmi=float(metrics.normalized_mutual_info_score(truth, found)),
        ari=float(metrics.adjusted_rand_score(truth, found)),
        accuracy=float(matched.trace() / len(truth)),
        confusion=matched / matched.sum(axis=1, keepdims=True),
        classes=classes,
    )
