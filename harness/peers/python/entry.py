"""What every peer's entry is made of."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt

Answer = dict[str, float]

HEADER_BYTES = 40


@dataclass
class Entry:
    """The timed work, and an untimed summary of what it returned."""

    work: Callable[[], Any]
    answer: Callable[[Any], Answer]
    version: str = ""  # of a peer that is no Python package


def scaled(entry: Entry, factor: float) -> Entry:
    """Count the time of an entry that does a sample of the work so many times."""

    def work() -> tuple[Any, float]:
        start = time.perf_counter()
        return entry.work(), time.perf_counter() - start

    return Entry(work, lambda done: entry.answer(done[0]) | {"skipped seconds": (factor - 1) * done[1]}, entry.version)


def matrix(folder: Path, name: str, dtype: npt.DTypeLike = np.float64) -> npt.NDArray[Any]:
    """Load a matrix in the binary form of gonum's mat.Dense."""
    path = folder / f"{name}.mat"
    rows, cols = np.fromfile(path, "<i8", count=2, offset=8)
    return np.fromfile(path, "<f8", offset=HEADER_BYTES).reshape(rows, cols).astype(dtype)


def labels(folder: Path, name: str) -> npt.NDArray[np.int64]:
    """Load a matrix of one column as whole numbers."""
    return matrix(folder, name, np.int64).ravel()
