"""Peers for stream clustering: river here, and MOA through Moa.java.

A peer reports weighted places, each with its cluster. A row takes the cluster of the
nearest place, or is noise beyond a cut. That suits shapes better than the peers' own
rule, the nearest centre of a whole cluster.
"""

import json
import subprocess
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
from entry import Entry, labels, matrix, scaled
from river import cluster
from scipy.cluster.hierarchy import DisjointSet
from scipy.spatial import cKDTree
from sklearn.metrics import adjusted_rand_score

HORIZON = 2000
WINDOW = 1000
CUTS = (0.1, 0.15, 0.2, 0.3, np.inf)
MOA = "2024.07.0"  # the version of the entries that are no Python package

Array = npt.NDArray[Any]
# Each place is its cluster and then its coordinates.
Places = list[list[float]]
# A learner takes a stream's name, how many of its rows to learn, and after how many to give the places each time.
Learner = Callable[[str, int, int], list[Places]]


def label(places: Places, x: Array, cut: float) -> Array:
    if not places:
        return np.full(len(x), -1)
    known = np.array(places)
    distances, nearest = cKDTree(known[:, 1:]).query(x)
    return np.where(distances <= cut, known[nearest, 0], -1)


def mean_ari(folder: Path, name: str, reports: list[Places], cut: float) -> float:
    """Score each window apart: a peer's cluster numbers do not carry over."""
    x, truth = matrix(folder, name), labels(folder, f"{name}-truth")
    windows = [slice(i * WINDOW, (i + 1) * WINDOW) for i in range(len(reports))]
    found = [label(places, x[w], cut) for w, places in zip(windows, reports, strict=True)]
    scores = [adjusted_rand_score(truth[w], f) for w, f in zip(windows, found, strict=True)]
    return float(np.mean(scores))


def length(folder: Path, name: str) -> int:
    return len(labels(folder, f"{name}-truth"))


def speed(folder: Path, learn: Learner, share: int = 1, warm_ups: int = 0) -> Entry:
    """Learn the first of so many shares of the stream, and scale the time."""
    rows = length(folder, "x") // share
    x, truth = matrix(folder, "x")[rows - HORIZON : rows], labels(folder, "x-truth")[rows - HORIZON : rows]
    for _ in range(warm_ups):
        learn("x", rows, rows)
    entry = Entry(
        lambda: learn("x", rows, rows)[-1],
        lambda places: {"ARI": adjusted_rand_score(truth, label(places, x, np.inf))},
        MOA,
    )
    return scaled(entry, share)


def tuned(folder: Path, settings: Sequence[Learner], share: int = 1) -> Entry:
    """The cut comes free, on top of the twelve settings. The score is for whole streams, whatever share is timed."""
    tried = [(learn, learn("tune", length(folder, "tune"), WINDOW)) for learn in settings]
    (learn, _), cut = max(product(tried, CUTS), key=lambda c: mean_ari(folder, "tune", c[0][1], c[1]))
    rows = {name: length(folder, name) for name in ("score0", "score1")}
    score = float(np.mean([mean_ari(folder, name, learn(name, n, WINDOW), cut) for name, n in rows.items()]))
    entry = Entry(
        lambda: [learn(name, n // share, WINDOW) for name, n in rows.items()],
        lambda _: {"ARI": score},
        MOA,
    )
    return scaled(entry, share)


class Moa:
    """One Java process, which ends with this one."""

    def __init__(self, folder: Path) -> None:
        fetch = ["dependency:copy", f"-Dartifact=nz.ac.waikato.cms.moa:moa:{MOA}", f"-DoutputDirectory={folder}"]
        subprocess.run(["mvn", "--quiet", "--batch-mode", *fetch], check=True, cwd=folder)
        jar, source = next(folder.glob("moa-*.jar")), Path(__file__).with_name("Moa.java")
        self.java = subprocess.Popen(
            ["java", "-XX:+UseParallelGC", "-cp", jar, source, folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def learner(self, method: str, k: int, options: str) -> Learner:
        def learn(name: str, rows: int, every: int) -> list[Places]:
            assert self.java.stdin and self.java.stdout
            print(name, rows, every, method, k, options, file=self.java.stdin, flush=True)
            return list(json.loads(self.java.stdout.readline()))

        return learn


def moa_clustream(folder: Path) -> Entry:
    return speed(folder, Moa(folder).learner("clustream", 10, "-k 100 -h 2000"), share=10, warm_ups=1)


def moa_clustree(folder: Path) -> Entry:
    k = len(np.unique(labels(folder, "x-truth")))
    return speed(
        folder, Moa(folder).learner("clustree", k, "-H 4 -h 2000"), warm_ups=10
    )  # until the JIT compiler is done


def moa_denstream(folder: Path) -> Entry:
    return speed(folder, Moa(folder).learner("denstream", 0, "-e 0.15"), share=10, warm_ups=1)


def moa_tuned_denstream(folder: Path) -> Entry:
    # MOA also takes mu as the number of micro-clusters that a core needs, so it must stay small.
    moa, grid = Moa(folder), product((0.05, 0.08, 0.12), (2, 3), (1, 2))
    options = [f"-e {eps} -o {reach} -m {mu} -b 1" for eps, reach, mu in grid]
    return tuned(folder, [moa.learner("denstream", 0, o) for o in options], share=5)


def moa_tuned_clustream(folder: Path) -> Entry:
    moa, grid = Moa(folder), product((4, 6, 10), (100, 200), (1000, 2000))
    return tuned(folder, [moa.learner("clustream", k, f"-k {q} -h {h}") for k, q, h in grid])


def river_learner(folder: Path, new: Callable[[], Any], places: Callable[[Any], Places]) -> Learner:
    streams = {
        path.stem: [dict(enumerate(row)) for row in matrix(folder, path.stem).tolist()]
        for path in folder.glob("*.mat")
        if not path.stem.endswith("-truth")
    }

    def learn(name: str, rows: int, every: int) -> list[Places]:
        model, reports = new(), []
        for seen, row in enumerate(streams[name][:rows], 1):
            model.learn_one(row)
            if seen % every == 0:
                reports.append(places(model))
        return reports

    return learn


def dbstream_places(model: Any) -> Places:
    """Take the components of the shared-density graph, which river's labels leave in pieces."""
    micro = model.micro_clusters
    strong = [i for i in micro if micro[i].weight > model.minimum_weight]
    linked = DisjointSet(strong)
    for i, others in model._generate_weighted_adjacency_matrix().items():
        for j in others:
            linked.merge(i, j)
    return [[linked[i], *micro[i].center.values()] for i in strong]


def river_clustream(folder: Path) -> Entry:
    def places(model: Any) -> Places:
        return [[i, *center.values()] for i, center in model.centers.items()]

    def new() -> Any:
        return cluster.CluStream(10, time_window=HORIZON, time_gap=HORIZON, seed=0, mu=0.5, sigma=0.1)

    return speed(folder, river_learner(folder, new, places), share=3)


def river_denstream(folder: Path) -> Entry:
    def places(model: Any) -> Places:
        model.predict_one(dict.fromkeys(range(8), 0.0))
        return [[i, *c.calc_center(model.timestamp).values()] for i, c in model.clusters.items()]

    return speed(folder, river_learner(folder, lambda: cluster.DenStream(epsilon=0.17), places))


def river_dbstream(folder: Path) -> Entry:
    def new() -> Any:
        return cluster.DBSTREAM(0.25, fading_factor=0.001, cleanup_interval=WINDOW)

    return speed(folder, river_learner(folder, new, dbstream_places))


def river_tuned_dbstream(folder: Path) -> Entry:
    def learner(radius: float, overlap: float, least: float) -> Learner:
        def new() -> Any:
            return cluster.DBSTREAM(radius, 0.001, WINDOW, overlap, least)

        return river_learner(folder, new, dbstream_places)

    return tuned(folder, [learner(*s) for s in product((0.12, 0.16, 0.2), (0.1, 0.3), (3, 6))])
