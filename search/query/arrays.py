"""Finding keys in short arrays, for which numpy's own functions take long to start. Pure."""

import numpy as np


def find(keys: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """Where each wanted key stands among the keys, or -1."""
    if not len(keys):
        return np.full(wanted.shape, -1)
    order = keys.argsort()
    at = order.take(keys[order].searchsorted(wanted), mode="clip")
    at[keys[at] != wanted] = -1
    return at


def is_among(wanted: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """As `np.isin`."""
    return find(keys, wanted) >= 0


def first_of_each(keys: np.ndarray) -> np.ndarray:
    """Where each distinct key first stands, in order."""
    order = keys.argsort(kind="stable")
    ordered, is_first = keys[order], np.ones(len(keys), dtype=bool)
    is_first[order[1:]] = ordered[1:] != ordered[:-1]
    return is_first.nonzero()[0]
