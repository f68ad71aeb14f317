"""Peers for k-means. Each works in float32, and ends with centres and every row's label."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
from entry import Entry, matrix

ITERATIONS = 20

Array = npt.NDArray[Any]


def inertia(x: Array, centers: Array, assigned: Array) -> float:
    """Sum in float64, and in slices that do not add to the peer's peak memory."""
    step = 4096
    return sum(
        float(np.square(x[i : i + step] - centers[assigned[i : i + step]], dtype=np.float64).sum())
        for i in range(0, len(x), step)
    )


def inputs(folder: Path) -> tuple[Array, int]:
    return matrix(folder, "x", np.float32), int(matrix(folder, "k").item())


def clustering(x: Array, work: Callable[[], tuple[Array, Array]]) -> Entry:
    return Entry(work, lambda done: {"inertia": inertia(x, *done)})


def sklearn_kmeans() -> Any:
    from sklearn.cluster import KMeans

    return KMeans


def intelex_kmeans() -> Any:
    from sklearnex import set_config
    from sklearnex.cluster import KMeans

    set_config(assume_finite=True, allow_sklearn_after_onedal=False)
    return KMeans


def estimator(x: Array, model: Any) -> Entry:
    return clustering(x, lambda: (model.fit(x).cluster_centers_, model.labels_))


def lloyd(folder: Path, kmeans: Any) -> Entry:
    x, k = inputs(folder)
    return estimator(x, kmeans(k, init=x[:k].copy(), n_init=1, max_iter=ITERATIONS, tol=0, copy_x=False))


def seeded(folder: Path, kmeans: Any, starts: int = 1) -> Entry:
    """The best of some runs from greedy k-means++ seeds."""
    x, k = inputs(folder)
    return estimator(x, kmeans(k, n_init=starts, random_state=0, copy_x=False))


def sklearn_lloyd(folder: Path) -> Entry:
    return lloyd(folder, sklearn_kmeans())


def intelex_lloyd(folder: Path) -> Entry:
    return lloyd(folder, intelex_kmeans())


def sklearn_seeded(folder: Path) -> Entry:
    return seeded(folder, sklearn_kmeans())


def intelex_seeded(folder: Path) -> Entry:
    return seeded(folder, intelex_kmeans())


def sklearn_restarted(folder: Path) -> Entry:
    return seeded(folder, sklearn_kmeans(), 10)


def intelex_restarted(folder: Path) -> Entry:
    return seeded(folder, intelex_kmeans(), 10)


def faiss_lloyd(folder: Path) -> Entry:
    import faiss

    x, k = inputs(folder)

    def work() -> tuple[Array, Array]:
        # By default faiss would train on 256 rows a centre.
        model: Any = faiss.Kmeans(
            x.shape[1], k, niter=ITERATIONS, max_points_per_centroid=len(x), min_points_per_centroid=1
        )
        model.train(x, init_centroids=x[:k])
        return model.centroids, model.assign(x)[1]

    return clustering(x, work)


def superkmeans_lloyd(folder: Path) -> Entry:
    from superkmeans import SuperKMeans

    x, k = inputs(folder)

    def work() -> tuple[Array, Array]:
        model = SuperKMeans(
            k,
            x.shape[1],
            hierarchical=False,
            iters=ITERATIONS,
            sampling_fraction=1,
            max_points_per_cluster=len(x),
            tol=0,
        )
        centers = model.train(x)
        return centers, model.assign_training_points(x, centers)

    return clustering(x, work)
