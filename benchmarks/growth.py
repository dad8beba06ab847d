"""How the cost of a request grows with what it builds on: `python -m benchmarks.growth`.

Each case runs at a size and at a tenth of it. The cost is the processor time of all the server's processes,
Postgres included, with embedding off.
"""

import argparse
import random
import secrets
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any

from benchmarks import harness
from benchmarks.costs import processor_seconds
from benchmarks.limit_cases import prose

Call = Callable[..., Any]  # `Server.call` within one space
Request = Callable[[], object]

BATCH = 500
ABOUT_THE_SAME, IN_PROPORTION = 2, 12  # how many times the cost may grow


def sentences() -> Iterator[str]:
    chance, words = random.Random(1), prose(20_000).split()
    return (f"{' '.join(chance.choices(words, k=9))} {number}" for number in count())


def fill(call: Call, path: str, items: Iterator[dict[str, Any]], size: int) -> Request:
    """Store that many items. The request stores one more."""
    for done in range(0, size, BATCH):
        call("POST", path, [next(items) for _ in range(min(BATCH, size - done))])
    return lambda: call("POST", path, next(items))


def history_of_a_chain(call: Call, size: int) -> Request:
    last = None
    for _, text in zip(range(size), sentences(), strict=False):
        last = call("POST", "memories", {"text": text, "supersedes": last})["id"]
    return lambda: call("GET", f"memories/{last}/history?limit=1")


def one_more_observation(call: Call, size: int) -> Request:
    call("POST", "entities", {"name": "Graz"})
    return fill(call, "observations", ({"entity": "Graz", "text": text} for text in sentences()), size)


def one_more_value(call: Call, size: int) -> Request:
    return fill(call, "memories", ({"key": "status", "text": text} for text in sentences()), size)


def one_more_change_back(call: Call, size: int) -> Request:
    values = ({"key": "status", "text": ("Busy", "Idle")[number % 2]} for number in count())
    return fill(call, "memories", values, size)


def memory_with_entities(call: Call, size: int) -> Request:
    names, texts = [f"{number} {prose(180)}" for number in range(size)], sentences()
    return lambda: call("POST", "memories", {"text": f"{next(texts)} {prose(30 * size)}", "entities": names})


@dataclass(frozen=True)
class Case:
    name: str
    prepare: Callable[[Call, int], Request]
    size: int
    most: int = ABOUT_THE_SAME
    requests: int = 40


CASES = [
    Case("history?limit=1 of a chain", history_of_a_chain, 600),
    Case("one more observation", one_more_observation, 6000),
    Case("one more value of a key", one_more_value, 5000),
    Case("one more of two values", one_more_change_back, 5000),
    Case("a long memory with entities", memory_with_entities, 1000, IN_PROPORTION, requests=10),
]


def milliseconds(server: harness.Server, case: Case, size: int) -> float:
    space = f"growth-{secrets.token_hex(4)}"
    request = case.prepare(
        lambda method, path, *body: server.call(method, f"spaces/{space}/{path}", *body), size
    )
    request()
    server.wait_until_indexed(space)
    start = processor_seconds(server)
    for _ in range(case.requests):
        request()
    return 1000 * (processor_seconds(server) - start) / case.requests


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only the cases whose names hold one of these words")
    harness.add_arguments(parser)
    options = parser.parse_args()
    with harness.server(options.data_dir, {"MEMORY_EMBEDDING": "off"}) as server:
        for case in CASES:
            if not options.names or any(name in case.name for name in options.names):
                small, large = (milliseconds(server, case, size) for size in (case.size // 10, case.size))
                figure = f"{case.name}: {case.size // 10:,}; {case.size:,}"
                cost = f"{small:.0f}; {large:.0f} ms"
                harness.report(figure, cost, f"{case.most} times", large <= case.most * small)


if __name__ == "__main__":
    main()
