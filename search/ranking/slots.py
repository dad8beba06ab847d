"""A slot is a passage's thread and position in one number, so that neighbours differ by one. Pure."""

import numpy as np

from search.query.arrays import find

REACH = 2  # how many passages either side are context
AROUND = np.array([step for step in range(-REACH, REACH + 1) if step])


def of_records(*records: np.ndarray) -> list[np.ndarray]:
    """The slots of the passages in each array. Threads get small numbers, the same in all the arrays."""
    threads = np.concatenate([part["thread"] for part in records])
    threads.sort()
    return [(threads.searchsorted(part["thread"]) << 32) + part["position"] + REACH for part in records]


def thread_of(slot: np.ndarray) -> np.ndarray:
    return slot >> 32


def position_of(slot: np.ndarray) -> np.ndarray:
    return (slot & 0xFFFFFFFF) - REACH


def take(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """The values in the places that `find` gave, and zeros for -1."""
    padded = np.zeros((len(values) + 1, *values.shape[1:]), values.dtype)
    padded[:-1] = values
    return padded.take(places, axis=0)


def look_up(keys: np.ndarray, values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The values of the wanted keys, and zeros for those that are absent."""
    if not len(keys):
        return np.zeros((*wanted.shape, *values.shape[1:]), values.dtype)
    return take(values, find(keys, wanted))


def highest(keys: np.ndarray, values: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """As `look_up` where keys repeat: the highest value of each wanted key, and at least zero."""
    best = np.zeros(len(keys) + 1)
    places = find(keys, keys)
    np.maximum.at(best, places, values)
    return best[places if wanted is keys else find(keys, wanted)]
