"""Clusters vectors, without being told how many clusters there are or how tight.

The constants were chosen on the sets that docs/themes.md marks as used for tuning.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

Array = NDArray[Any]

# This share of the mean vector is taken away, as it is what all of a suite's reasons have in
# common. Taking all of it would split a suite that has only one cause.
_CENTRING = 0.6
_NEIGHBOURHOOD = 1 / 50
_CUT_FACTOR, _LOWEST_CUT, _HIGHEST_CUT = 0.8, 0.05, 0.4
_LEAST_SUPPORT = 0.4  # The similarity that two cases need to be a theme on their own.
_ENOUGH_CASES = 25  # More cases than this in a cluster do not lower the similarity needed.
_FEW_CASES = 10  # With so few, the mean is as much their cause as it is the suite's style.
_MOST_PASSES = 5
_AT_ONCE = 2000  # Time and memory grow with the square of this.


def clusters(vectors: Array, cases: Array, case_counts: Array, metrics: Array) -> list[list[int]]:
    """Lists of row numbers, each with its most typical member first. Every row is in one.

    `cases` and `metrics` number those of each row; `case_counts` says how many cases gave it.
    Only `_AT_ONCE` rows are clustered at a time. Each later row joins one of their clusters if it
    is close enough, and the rest are clustered in the next round.
    """
    uncentred = _unit(vectors.astype(np.float32))
    common = _CENTRING * uncentred.mean(axis=0)
    points = _unit(uncentred - common)
    different_cases = len(np.unique(cases))
    for_support = _unit(uncentred - common * different_cases / (different_cases + _FEW_CASES))
    waiting = np.arange(len(points))
    found: list[list[int]] = []
    while len(waiting):
        now, waiting = waiting[:_AT_ONCE], waiting[_AT_ONCE:]
        cuts = _cuts(points[now], cases[now], case_counts[now], metrics[now])
        members = _members(_labels(points[now], cuts))
        groups = [now[places] for places in members]
        means = np.array([points[rows].mean(axis=0) for rows in groups])
        joined = _nearest(points[waiting], means, np.array([cuts[m].mean() for m in members]))
        for label, rows in enumerate(groups):
            whole = np.append(rows, waiting[joined == label])
            found += _without_one_offs(whole, _support(for_support[whole], cases[whole]))
        waiting = waiting[joined < 0]
    return found


def _cuts(points: Array, cases: Array, case_counts: Array, metrics: Array) -> Array:
    """The mean similarity that each point needs to the others in its cluster.

    Some metrics word a cause the same way each time, so two reasons that are only slightly alike
    have different causes. Others vary so much that a slight likeness is all that one cause shows.
    The similarity of each reason to its nearest neighbours tells which kind a metric is.
    """
    similarity = points @ points.T
    similarity[cases[:, None] == cases] = 0  # One case's reasons from many runs prove nothing.
    rank = max(1, round(len(points) * _NEIGHBOURHOOD))
    closeness = np.where(case_counts > 1, 1, np.partition(similarity, -rank, axis=1)[:, -rank])
    # Each row counts once, or one stock reason in many cases would set the cut for all the others.
    typical = np.bincount(metrics, closeness)[metrics] / np.bincount(metrics)[metrics]
    return np.asarray(np.clip(_CUT_FACTOR * typical**2, _LOWEST_CUT, _HIGHEST_CUT))


def _labels(points: Array, cuts: Array) -> Array:
    """Average linkage, after which each point may move to the cluster that draws it most."""
    if len(points) == 1:
        return np.zeros(1, dtype=int)
    attraction = points @ points.T - (cuts[:, None] + cuts) / 2
    distances = squareform(1 - attraction, checks=False)
    labels: Array = fcluster(linkage(distances, "average"), 1, "distance")
    np.fill_diagonal(attraction, 0)
    for _ in range(_MOST_PASSES):
        before = labels.copy()
        for point, pulls in enumerate(attraction):
            # The last cluster is empty, for a point that is better off alone.
            totals = np.bincount(labels, pulls, minlength=labels.max() + 2)
            if totals.max() > totals[labels[point]]:
                labels[point] = totals.argmax()
        if (labels == before).all():
            break
    return labels


def _members(labels: Array) -> list[Array]:
    return [np.flatnonzero(labels == label) for label in np.unique(labels)]


def _nearest(points: Array, means: Array, cuts: Array) -> Array:
    """For each point, the cluster to which it is most similar on average, or -1 if none will do."""
    labels = np.full(len(points), -1)
    for start in range(0, len(points), _AT_ONCE):
        attraction = points[start : start + _AT_ONCE] @ means.T - cuts
        is_close = attraction.max(axis=1) > 0
        labels[start : start + _AT_ONCE] = np.where(is_close, attraction.argmax(axis=1), -1)
    return labels


def _support(members: Array, cases: Array) -> Array:
    """How firmly each member belongs to its cluster.

    This is its mean similarity to the cluster's other cases, times the square root of their
    number. A slight likeness to one other case is often chance, and to twenty it seldom is.
    Each case counts once, however many runs it failed in.
    """
    _, own_case, sizes = np.unique(cases, return_inverse=True, return_counts=True)
    means = np.zeros((len(sizes), members.shape[1]), dtype=members.dtype)
    np.add.at(means, own_case, members / sizes[own_case, None])
    others = len(sizes) - 1
    total = (members * (means.sum(axis=0) - means[own_case])).sum(axis=1)
    return np.asarray(total / max(1, others) * min(others, _ENOUGH_CASES) ** 0.5)


def _without_one_offs(rows: Array, support: Array) -> Iterator[list[int]]:
    order = np.argsort(-support.round(4), kind="stable")
    if kept := [int(rows[place]) for place in order if support[place] >= _LEAST_SUPPORT]:
        yield kept
    yield from ([int(row)] for row in rows[support < _LEAST_SUPPORT])


def _unit(vectors: Array) -> Array:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-9))
