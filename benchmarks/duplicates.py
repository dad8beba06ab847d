"""How well and how fast the `duplicates` job works, with default settings.

    python -m benchmarks.duplicates SET.json ... [--sizes 5000 50000]

A set is {"entities": [{name, type, observations}], "pairs": [[i, j]]}. The figure is the pairwise F1 of
the open reviews. `--sizes` times the job on invented people, a fifth of whom are garbled copies.
"""

import argparse
import json
import random
import secrets
import string
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from itertools import accumulate, combinations
from pathlib import Path
from typing import Any

from benchmarks import harness
from benchmarks.costs import processor_seconds
from benchmarks.harness import Server, report

TARGETS = {"febrl1": 0.97, "febrl2": 0.94, "dblp-acm": 0.82}
# Embedding is no part of the job, and would compete with it for the processor.
SETTINGS = {"MEMORY_EMBEDDING": "0", "MEMORY_DUPLICATES_SECONDS": "0"}

Data = dict[str, Any]


@contextmanager
def filled(server: Server, entities: list[Data]) -> Iterator[tuple[str, dict[str, int]]]:
    """A space that holds the entities, and each one's position by its id."""
    space, taken, unique = f"spaces/duplicates-{secrets.token_hex(4)}", set(), []
    for entity in entities:
        name = entity["name"].strip() or "~"
        while name in taken:
            name += "~"
        taken.add(name)
        unique.append(entity | {"name": name})
    batches = (unique[start : start + 1000] for start in range(0, len(unique), 1000))
    ids = [row["id"] for batch in batches for row in server.call("POST", f"{space}/entities", batch)]
    try:
        yield space, {id: at for at, id in enumerate(ids)}
    finally:
        server.call("DELETE", space)


def run(server: Server, space: str, label: str) -> float:
    """Run the job, and report its time and that of all the server's processes meanwhile."""
    before = processor_seconds(server)
    job = server.call("POST", f"{space}/jobs", {"name": "duplicates"})
    while job["status"] in ("queued", "running"):
        time.sleep(0.25)
        job = server.call("GET", f"{space}/jobs/{job['id']}")
    if job["status"] != "done":
        raise SystemExit(f"The job is {job['status']}: {job['error']}")
    start, end = (datetime.fromisoformat(job[name]) for name in ("started_at", "finished_at"))
    seconds, used = (end - start).total_seconds(), processor_seconds(server) - before
    report(f"  {label}, {job['result']['compared']:,} compared", f"{seconds:.2f} s", f"{used:.1f} s of CPU")
    return seconds


def proposed(server: Server, space: str, position: dict[str, int]) -> set[frozenset[int]]:
    pairs: set[frozenset[int]] = set()
    path = f"{space}/reviews?kind=duplicate&status=open&limit=1000"
    while path:
        page = server.call("GET", path)
        for review in page["results"]:
            pairs.update(map(frozenset, combinations((position[one["id"]] for one in review["subjects"]), 2)))
        path = (page["next"] or "").partition("/api/v1/")[2]
    return pairs


def measure(server: Server, name: str, data: Data) -> float:
    """Report on one set, and return the seconds of its first run."""
    print(f"{name}: {len(data['entities']):,} entities", flush=True)
    with filled(server, data["entities"]) as (space, position):
        seconds = run(server, space, "first run")
        found, true = proposed(server, space, position), set(map(frozenset, data["pairs"]))
        right, target = len(found & true), TARGETS.get(name)
        f1 = 2 * right / max(1, len(found) + len(true))
        report("  F1", f"{f1:.3f}", *((f"{target} or more", f1 >= target) if target else ()))
        report("  precision, recall", f"{right / max(1, len(found)):.3f}, {right / max(1, len(true)):.3f}")
        run(server, space, "no change")
        newcomers = [
            entity | {"name": f"{entity['name']} *{at}"} for at, entity in enumerate(data["entities"][:10])
        ]
        server.call("POST", f"{space}/entities", newcomers)
        run(server, space, "ten new")
    return seconds


def invented(size: int) -> Data:
    """People whose names and streets are as unevenly common as real ones."""
    chance = random.Random(size)

    def drawer(count: int) -> Any:
        syllables = [
            a + b + c for a in "bcdfghjklmnprstvw" for b in "aeiou" for c in ("", "n", "r", "l", "s")
        ]
        words = ["".join(chance.choices(syllables, k=chance.randint(2, 3))) for _ in range(count)]
        weights = list(accumulate(1 / (rank + 10) for rank in range(count)))
        return lambda: chance.choices(words, cum_weights=weights)[0]

    def garbled(text: str) -> str:
        at = chance.randrange(len(text))
        slip = chance.choice(["", chance.choice(string.digits if text.isdigit() else string.ascii_lowercase)])
        return text[:at] + slip + text[at + 1 :] if chance.random() < 0.3 else text

    given, family, street, town = drawer(1000), drawer(10_000), drawer(5000), drawer(2000)
    people = [
        {
            "name": f"{given()} {family()}",
            "number": str(chance.randint(10, 200)),
            "street": f"{street()} {chance.choice(['street', 'road', 'place'])}",
            "town": town(),
            "postcode": str(chance.randint(2000, 6999)),
            "born": f"{chance.randint(1920, 2005)}{chance.randint(1, 12):02}{chance.randint(1, 28):02}",
            "phone": str(chance.randint(10**6, 10**7 - 1)),
        }
        for _ in range(size - size // 5)
    ]
    clusters = {at: [at] for at in range(len(people))}
    for original in chance.choices(range(len(people) // 4), k=size // 5):
        clusters[original].append(len(people))
        kept = (item for item in people[original].items() if item[0] == "name" or chance.random() > 0.1)
        people.append({label: garbled(value) for label, value in kept})
    return {
        "entities": [
            {"name": one.pop("name"), "type": "person", "observations": [f"{k}: {v}" for k, v in one.items()]}
            for one in people
        ],
        "pairs": [pair for cluster in clusters.values() for pair in combinations(cluster, 2)],
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", nargs="*", type=Path, help="sets with their true pairs, as JSON")
    parser.add_argument("--sizes", nargs="+", type=int, default=[], help="numbers of invented people")
    harness.add_arguments(parser)
    arguments = parser.parse_args()
    if not (arguments.files or arguments.sizes):
        parser.error("Give a set, or --sizes.")
    try:
        sets = {file.stem: json.loads(file.read_bytes()) for file in arguments.files}
    except (OSError, ValueError) as error:
        parser.error(f"A set cannot be read: {error}")
    with harness.server(arguments.data_dir, SETTINGS) as server:
        for name, data in sets.items():
            measure(server, name, data)
        seconds = {size: measure(server, "invented", invented(size)) for size in arguments.sizes}
    if 5000 in seconds:
        report("5,000 entities", f"{seconds[5000]:.1f} s", "under 30 s", seconds[5000] < 30)
        if ratio := seconds.get(50_000, 0) / seconds[5000]:
            report("50,000 against 5,000", f"{ratio:.1f} times", "15 or less", ratio <= 15)


if __name__ == "__main__":
    main()
