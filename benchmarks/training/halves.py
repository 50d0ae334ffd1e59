"""The shipped adapter is the mean of two, each of which has read only half of the real collections.

So every collection can still be scored by a matcher that has never seen it.
"""

from pathlib import Path

import numpy as np
from safetensors.numpy import load_file, save_file

HALVES = ("handbook", "guidance", "course", "contracts"), ("security", "terms", "manual")


def write_mean(halves: list[dict[str, np.ndarray]], path: Path) -> None:
    """Low-rank factors side by side multiply to the sum of their products. The heads are the same in both."""
    mean = dict(halves[0])
    for name in mean:
        if name.endswith(".down"):
            mean[name] = np.concatenate([each[name] for each in halves])
        elif name.endswith(".up"):
            mean[name] = np.concatenate([each[name] / len(halves) for each in halves], axis=1)
    save_file(mean, path)
    path.chmod(0o644)


def write_half_without(collection: str, adapter: Path, path: Path) -> None:
    half, at = load_file(adapter), int(collection in HALVES[0])
    for name, both in half.items():
        if name.endswith(".down"):
            half[name] = np.split(both, len(HALVES))[at]
        elif name.endswith(".up"):
            half[name] = np.split(both, len(HALVES), axis=1)[at] * len(HALVES)
    save_file(half, path)
