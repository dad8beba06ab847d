"""Throughput, errors and memory with 1, 4 and 32 clients, 80% of whose requests are reads.

    python -m benchmarks.load [--seconds 300] [--clients 32] [--spaces 4]

Each client runs on the server's machine, and sends a request when its last is answered. Every query and
text is new, so each is embedded. The spaces grow meanwhile, so 4 clients run both before and after the many.
"""

import argparse
import random
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from http.client import HTTPException
from typing import Any

import psutil

from benchmarks import harness
from benchmarks.harness import Server, Timings, report

FEW = 4
FLAT = 1.05  # the most that memory may grow from the first third of a run to its end
SETTINGS = {"MEMORY_MAX_REQUESTS_PER_MINUTE": "1000000"}

_PEOPLE = "Ines Tomas Mira Jonas Aiko Pavel Nadia Owen Lucia Emre Freya Kofi".split()  # noqa: SIM905
_DEEDS = "booked cancelled repaired photographed recommended sold borrowed cleaned".split()  # noqa: SIM905
_THINGS = "piano kayak laptop bicycle cottage telescope van tent camera boiler desk oven".split()  # noqa: SIM905
_PLACES = "Porto Graz Leeds Turin Ghent Lyon Malmo Krakow Bergen Cork Basel Split".split()  # noqa: SIM905


def fact(chance: random.Random) -> dict[str, Any]:
    who, deed, thing, place = map(chance.choice, (_PEOPLE, _DEEDS, _THINGS, _PLACES))
    return {"text": f"{who} {deed} the {thing} in {place} for {chance.randrange(10**6)} euros."}


def turn(chance: random.Random) -> dict[str, Any]:
    return fact(chance) | {"speaker": chance.choice(_PEOPLE), "session": f"chat-{chance.randrange(50)}"}


def question(chance: random.Random) -> dict[str, Any]:
    who, deed, thing = map(chance.choice, (_PEOPLE, _DEEDS, _THINGS))
    return {"query": f"Was it {who} who {deed} a {thing} for {chance.randrange(10**6)} euros?"}


# A request's method, route and body, and its share in percent.
MIX: dict[tuple[str, str, Callable[[random.Random], Any]], int] = {
    ("POST", "search", question): 45,
    ("POST", "recall", question): 25,
    ("GET", "memories?limit=20", lambda chance: None): 10,
    ("POST", "episodes", turn): 12,
    ("POST", "memories", fact): 8,
}


@dataclass
class Run:
    timings: Timings = field(default_factory=Timings)
    errors: list[str] = field(default_factory=list)
    degraded: list[str] = field(default_factory=list)
    memory: list[Counter[str]] = field(default_factory=list)  # at even steps
    seconds: float = 0

    @property
    def throughput(self) -> float:
        return len(self.timings.seconds["all"]) / self.seconds


def _client(server: Server, spaces: list[str], run: Run, chance: random.Random, end: float) -> None:
    own = Server(server.folder)
    while time.monotonic() < end:
        [(method, route, body)] = chance.choices(list(MIX), list(MIX.values()))
        try:
            with run.timings.of("all"):
                answer = own.call(method, f"spaces/{chance.choice(spaces)}/{route}", body(chance))
            run.degraded += answer.get("degraded", [])
        except (SystemExit, OSError, HTTPException) as error:
            run.errors.append(str(error))
            own = Server(server.folder)


def _memory(server: Server) -> Counter[str]:
    """Proportional set sizes in MB. Postgres counts apart, as its caches fill with the data."""
    sizes: Counter[str] = Counter()
    for process in server.processes():
        with suppress(psutil.Error):
            part = "Postgres" if process.name() == "postgres" else "ours"
            sizes[part] += process.memory_full_info().pss // 10**6
    return sizes


def measure(server: Server, spaces: list[str], clients: int, seconds: float, seed: str) -> Run:
    run, began = Run(), time.monotonic()
    with ThreadPoolExecutor(clients) as pool:
        running = [
            pool.submit(_client, server, spaces, run, random.Random(f"{seed} {n}"), began + seconds)
            for n in range(clients)
        ]
        for step in range(1, 7):
            wait(running, began + step * seconds / 6 - time.monotonic())
            run.memory.append(_memory(server))
    for ended in running:
        ended.result()
    run.seconds = time.monotonic() - began
    report(f"{clients} clients for {seconds:g} s", f"{run.throughput:.0f} a second")
    report("  median; p95", f"{run.timings.median_ms('all'):.0f}; {run.timings.p95_ms('all'):.0f} ms")
    report(
        "  errors; degraded answers", f"{len(run.errors)}; {len(run.degraded)}", "no error", not run.errors
    )
    for error, times in Counter(run.errors).most_common(3):
        print(f"  {times} times: {error}")
    return run


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--seconds", type=float, default=300, help="for those; the others get 20 at most")
    parser.add_argument(
        "--spaces", type=int, default=4, help="each starts with 400 episodes and 100 memories"
    )
    harness.add_arguments(parser)
    options = parser.parse_args()
    spaces, brief = [f"load-{int(time.time())}-{n}" for n in range(options.spaces)], min(20, options.seconds)
    with harness.server(options.data_dir, SETTINGS) as server:
        chance = random.Random(0)
        for space in spaces:
            server.call("POST", f"spaces/{space}/episodes", [turn(chance) for _ in range(400)])
            server.call("POST", f"spaces/{space}/memories", [fact(chance) for _ in range(100)])
        server.wait_until_indexed(*spaces)
        plan = ((1, brief), (FEW, brief), (options.clients, options.seconds), (FEW, brief))
        runs = [measure(server, spaces, *step, f"{spaces[0]} {n}") for n, step in enumerate(plan)]
    _, before, many, after = runs
    ratio = 2 * many.throughput / (before.throughput + after.throughput)
    report(f"throughput of {options.clients} against {FEW}", f"{ratio:.2f} times", "1 or more", ratio >= 1)
    for part in ("ours", "Postgres"):
        report(f"memory at each sixth, {part}", " ".join(str(sizes[part]) for sizes in many.memory) + " MB")
    growth = many.memory[-1]["ours"] / many.memory[1]["ours"]
    report("ours at the end, against the first third", f"{growth:.2f} times", f"{FLAT} times", growth <= FLAT)


if __name__ == "__main__":
    main()
