"""How long the admin's pages take to open on a large space.

    python -m benchmarks.admin_pages [--entities 100000]

Each entity has one observation and one relation, and one in ten is in a tree. A time is the median of
the server's answers over HTTP, without the browser's drawing; CPU is the mean, in ms.
"""

import argparse
import random
import re
import time

import httpx

from benchmarks import harness
from benchmarks.costs import processor_seconds
from memoryproject import instance

TARGET_MS = 500
ROUNDS = 5
BATCH = 1000
TYPES = ("person", "company", "town", "project")


def load(server: harness.Server, space: str, size: int) -> None:
    chance = random.Random(1)
    words = ["".join(chance.choices("bdfgklmnprstaeiouaeiou", k=7)) for _ in range(5000)]
    names = [f"{chance.choice(words).title()} {chance.choice(words).title()} {n}" for n in range(size)]
    for start in range(0, size, BATCH):
        numbers = range(start, min(start + BATCH, size))
        entities = [
            {
                "name": names[n],
                "type": TYPES[n % len(TYPES)],
                "observations": [" ".join(chance.choices(words, k=8))],
                "parent": names[start] if n > start and n % 10 == 0 else None,
            }
            for n in numbers
        ]
        server.call("POST", f"spaces/{space}/entities", entities)
        relations = [
            {"source": names[n], "type": "knows", "target": names[chance.randint(0, n) // 50]}
            for n in numbers
        ]
        server.call("POST", f"spaces/{space}/relations", relations)


def log_in(server: harness.Server) -> httpx.Client:
    browser = httpx.Client(base_url=f"{server.state.url}/admin/", trust_env=False, timeout=120)
    browser.get("login/")
    password = (server.folder / instance.ADMIN_PASSWORD).read_text().strip()
    token = browser.cookies["csrftoken"]
    browser.post("login/", data={"username": "admin", "password": password, "csrfmiddlewaretoken": token})
    return browser


def addresses(server: harness.Server, browser: httpx.Client, space: str) -> dict[str, str]:
    """Every list in the sidebar, for all spaces and for one, and the heaviest other pages."""
    hub = server.call("GET", f"spaces/{space}/entities?limit=1")["results"][0]
    lists = dict.fromkeys(re.findall(r'href="/admin/(\w+/\w+/)"', browser.get("").text))
    entities = f"graph/entity/?space={space}"
    return {
        **{path: path for path in lists},
        **{
            f"{path}?space": f"{path}?space={space}"
            for path in lists
            if path.startswith(("graph/", "core/oper"))
        },
        "entities, searched by name": f"{entities}&q={hub['name'].split()[0]}",
        "entities, searched by a common word": f"{entities}&q=person",
        "entities, of one type": f"{entities}&type=town",
        "entities, page 200": f"{entities}&p=200",
        "the entity with most relations": f"graph/entity/{hub['id']}/",
        "trees": f"graph/entity/tree/?space={space}",
        "dashboard": "",
        "dashboard?space": f"?space={space}",
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--entities", type=int, default=100_000)
    harness.add_arguments(parser)
    arguments = parser.parse_args()
    space = f"admin-{arguments.entities}"

    settings = {"MEMORY_EMBEDDING": "off", "MEMORY_DUPLICATES_SECONDS": "0"}
    with harness.server(arguments.data_dir, settings) as server:
        if not server.call("GET", f"spaces/{space}/entities?limit=1")["results"]:
            started = time.monotonic()
            load(server, space, arguments.entities)
            harness.report("load", f"{time.monotonic() - started:.0f} s")
            with server.database() as database:
                database.execute("ANALYZE")  # as autovacuum would within a minute
        browser, clock = log_in(server), harness.Timings()
        for name, address in addresses(server, browser, space).items():
            before = processor_seconds(server)
            for _ in range(ROUNDS):
                with clock.of(name):
                    browser.get(address).raise_for_status()
            median, cpu = clock.median_ms(name), 1000 * (processor_seconds(server) - before) / ROUNDS
            harness.report(name, f"{median:.0f} ms, CPU {cpu:.0f}", f"{TARGET_MS} ms", median < TARGET_MS)


if __name__ == "__main__":
    main()
