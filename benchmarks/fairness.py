"""How long a quiet space's searches and recalls take beside a flooded space, against their time alone.

32 clients flood the other space, each sending a request when its last is answered. In a flood of writes,
three more send an episode of 1 MB each, again and again. Every text and query is new. The clients run
on the server's machine.
"""

import argparse
import itertools
import json
import multiprocessing
import random
import secrets
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from benchmarks import harness
from benchmarks.harness import Server, Timings, report
from benchmarks.load import SETTINGS, fact, question, turn
from memoryproject import instance

CLIENTS, LARGE_WRITERS = 32, 3
TURNS = 400  # in each space at the start
PAUSE = 0.05  # between the quiet space's requests
TARGET = 3

# A route of the REST API or a tool of MCP, and a function that makes its body.
Request = tuple[str, Callable[[random.Random], dict[str, Any]]]


def _large_episode(chance: random.Random) -> dict[str, Any]:
    return {"text": " ".join(fact(chance)["text"] for _ in range(20_000))[:1_000_000]}


# For each flood: whether it comes over MCP, and what each client sends.
FLOODS: dict[str, tuple[bool, list[Request]]] = {
    "reads": (False, [("search", question), ("recall", question)] * (CLIENTS // 2)),
    "mcp-reads": (True, [("recall", question)] * CLIENTS),
    "writes": (False, [("episodes", _large_episode)] * LARGE_WRITERS + [("episodes", turn)] * CLIENTS),
    "mcp-writes": (True, [("add_episode", _large_episode)] * LARGE_WRITERS + [("remember", fact)] * CLIENTS),
}


def _keep_sending(server: Server, space: str, over_mcp: bool, request: Request, end: float) -> int:
    """Returns how many requests succeeded. A busy space may refuse some."""
    key = (server.folder / instance.AGENT_KEY).read_text().strip()
    json_type = "application/json"
    headers = {"Authorization": f"Bearer {key}", "Content-Type": json_type, "Accept": json_type}
    (name, make), chance, served = request, random.Random(), 0
    with closing(HTTPConnection(urlsplit(server.state.url or "").netloc, timeout=600)) as http:
        while time.time() < end:
            path, body = f"/api/v1/spaces/{space}/{name}", make(chance)
            if over_mcp:
                call = {
                    "name": name,
                    "arguments": {"episode_body": body["text"]} if name == "add_episode" else body,
                }
                path, body = (
                    f"/mcp/{space}",
                    {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call},
                )
            http.request("POST", path, json.dumps(body).encode(), headers)
            response = http.getresponse()
            answer = json.load(response)
            if response.status >= 300 and response.status != 503:
                raise SystemExit(f"{name} answered {response.status}: {answer}")
            served += response.status < 300 and not (over_mcp and answer["result"].get("isError"))
    return served


def flood(folder: Path, space: str, name: str, end: float) -> int:
    """In a process of its own, so that its threads do not delay the client that is being timed."""
    server, (over_mcp, requests) = Server(folder), FLOODS[name]
    with ThreadPoolExecutor(len(requests)) as pool:
        return sum(pool.map(lambda request: _keep_sending(server, space, over_mcp, request, end), requests))


def time_reads(
    server: Server, reads: Iterator[tuple[str, Any]], timings: Timings, name: str, end: float
) -> None:
    while time.time() < end:
        path, body = next(reads)
        with timings.of(name):
            server.call("POST", path, body)
        time.sleep(PAUSE)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--floods", nargs="+", choices=FLOODS, default=list(FLOODS), help="default: all")
    parser.add_argument("--seconds", type=float, default=10, help="of each flood (default: %(default)s)")
    harness.add_arguments(parser)
    arguments = parser.parse_args()
    chance, seconds = random.Random(0), arguments.seconds
    quiet, busy = (f"{name}-{secrets.token_hex(4)}" for name in ("quiet", "busy"))
    reads = ((f"spaces/{quiet}/{route}", question(chance)) for route in itertools.cycle(["search", "recall"]))
    with (
        harness.server(arguments.data_dir, SETTINGS) as server,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as flooder,
    ):
        for space in (quiet, busy):
            server.call("POST", f"spaces/{space}/episodes", [turn(chance) for _ in range(TURNS)])
        server.wait_until_indexed(quiet, busy)
        flooder.submit(flood, server.folder, busy, "mcp-reads", time.time() + 3).result()  # which loads MCP
        timings = Timings()
        time_reads(server, reads, timings, "warm-up", time.time() + 1)
        time_reads(server, reads, timings, "alone", time.time() + seconds)
        alone = timings.p95_ms("alone")
        report("alone: median, p95", f"{timings.median_ms('alone'):.0f}, {alone:.0f} ms")
        for name in arguments.floods:
            end = time.time() + seconds
            flooding = flooder.submit(flood, server.folder, busy, name, end)
            time_reads(server, reads, timings, name, end)
            served, p95 = flooding.result(), timings.p95_ms(name)
            report(f"beside {name}: median, p95", f"{timings.median_ms(name):.0f}, {p95:.0f} ms")
            report(
                "  p95 against alone", f"{p95 / alone:.1f} times", f"{TARGET} or less", p95 <= TARGET * alone
            )
            report("  slowest", f"{1000 * max(timings.seconds[name]):.0f} ms")
            report("  requests of the flood served", str(served))


if __name__ == "__main__":
    main()
