"""Brings scores and cosines to a scale from 0 to 1. Pure."""

import numpy as np

SCALED_OVER = 100  # the nearest passages, over which cosines are scaled


def nearness(cosines: np.ndarray, floor: float, known: np.ndarray | None = None) -> np.ndarray:
    """Cosines scaled from 0 for the last of the nearest to 1 for the first. NaN gives 0.

    `known` are the cosines that set the scale, by default the same. Among few passages the last says little
    and the first may be unrelated, so the floor bounds the scale.
    """
    known = cosines if known is None else known
    known = known[~np.isnan(known)]
    known[::-1].sort()
    if not len(known):
        return np.zeros(len(cosines))
    low = known[SCALED_OVER - 1] if len(known) >= SCALED_OVER else min(known[-1], floor / 2)
    return np.fmin(np.fmax((cosines - low) / max(max(known[0], floor) - low, 1e-3), 0), 1)


def of_best(scores: np.ndarray) -> np.ndarray:
    return scores / (scores.max(initial=0) or 1)
