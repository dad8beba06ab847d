"""How much credit passes along a link. Pure: benchmarks/two_wiki.py measures it."""

from collections import Counter

import numpy as np

FEW = 4  # links that an entity or passage may have before each counts for less


def damping(links: np.ndarray | int) -> np.ndarray:
    """An entity that everything mentions says little about any one thing."""
    return np.minimum(1, FEW / np.maximum(links, 1))


def things_per_group(groups: np.ndarray, things: np.ndarray) -> np.ndarray:
    """For each link, how many distinct things its group links to: a long thing's chunks count once."""
    counts = Counter(group for group, _ in set(zip(groups.tolist(), things.tolist(), strict=True)))
    return np.array([counts[group] for group in groups.tolist()])
