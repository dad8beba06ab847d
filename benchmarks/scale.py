"""Search at size, through HTTP: a large space, many spaces, and the recall of the vector index.

    python -m benchmarks.scale locomo.json [--keep FOLDER]

The turns and their vectors are mixtures of the file's (see `benchmarks.mixtures`), and the queries are its
questions, each new to the server. The two sides of a comparison take turns, so that they share any noise.
The large space is written straight into the index (see `benchmarks.direct_fill`). Filling takes about an
hour; with `--keep`, a second run only measures.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from typing import Any

import numpy as np

from benchmarks import direct_fill, harness
from benchmarks.harness import Server, Timings, report
from benchmarks.mixtures import BATCH, Mixer
from search import embedding

QUERIES, RECALL_QUERIES = 250, 60
SMALL, MEDIUM = 1000, 10_000
UNSCHEDULED = {f"MEMORY_{job}_SECONDS": "0" for job in ("DUPLICATES", "COMMUNITIES", "CONSOLIDATION")}
FILTERS: dict[str, tuple[dict[str, Any], str]] = {  # as the API takes each, and in SQL
    "no filter": ({}, "true"),
    "a tag on 30%": ({"tags": ["third"]}, "'third' = ANY(tags)"),
    "a tag on 5%": ({"tags": ["twentieth"]}, "'twentieth' = ANY(tags)"),
    "a tag on 0.1%": ({"tags": ["few"]}, "'few' = ANY(tags)"),
    "the last quarter of the time": ({"after": "2023-07-01"}, "time >= '2023-07-01Z'"),
    "the first speaker": ({"speaker": "{speaker}"}, "speaker = '{speaker}'"),
}

# What search reads of a space, with the columns that must differ in a copy of it.
_SHIFTED = {
    "search_spaceindex": [],
    "search_passage": ["id", "seq", "thread"],
    "search_vector": ["id", "passage_id"],
    "search_name": ["id", "node_id"],
    "search_mention": ["id", "passage_id", "node_id"],
}
_SIZES = """
    SELECT CASE WHEN c.relname LIKE 'vector_hnsw%' THEN 'the HNSW index'
        WHEN t.relname = 'search_vector' THEN 'vectors' WHEN t.relname LIKE 'search%' THEN 'the keyword index'
        ELSE 'all else' END,
        sum(pg_table_size(c.oid))::bigint
    FROM pg_class c LEFT JOIN pg_index i ON i.indexrelid = c.oid
    JOIN pg_class t ON t.oid = coalesce(i.indrelid, c.oid)
    WHERE c.relnamespace = 'public'::regnamespace AND c.relkind IN ('r', 'i') GROUP BY 1 ORDER BY 2 DESC
"""


def prepare(folder: Path, mixer: Mixer, sizes: dict[str, int], then: Callable[[Server], None]) -> None:
    done = folder.with_name(f"{folder.name}.filled")
    if done.exists():
        return
    with harness.started(folder, UNSCHEDULED | {"MEMORY_EMBEDDING": "off"}) as server:
        for space, size in sizes.items():
            mixer.fill(server, space, mixer.made(size), size)
        then(server)
        with server.database() as database:
            database.execute("VACUUM ANALYZE")
    done.touch()


def copy_space(server: Server, times: int) -> None:
    """Give that many more spaces a copy of the only space's index. By SQL: the API would take an hour."""
    with server.database() as database:
        [(original,)] = database.execute("SELECT id FROM core_space")
        columns = {
            table: [column.name for column in database.execute(f"TABLE {table} LIMIT 0").description or ()]
            for table in _SHIFTED
        }
        for number in range(1, times + 1):
            server.call("PATCH", f"spaces/copy-{number}", {})
            [(space,)] = database.execute("SELECT id FROM core_space WHERE name = %s", [f"copy-{number}"])
            for table, shifted in _SHIFTED.items():
                new = {name: f"{name} + {number * 10**7}" for name in shifted}
                new |= {"space_id": str(space), "thing_id": "gen_random_uuid()"}
                values = ", ".join(new.get(name, name) for name in columns[table])
                database.execute(
                    f"INSERT INTO {table} SELECT {values} FROM {table} WHERE space_id = {original}"
                )


def wait_for_hnsw(server: Server, space: str) -> None:
    asked = {"query": "ready?", "mode": "semantic", "explain": True}
    deadline = time.monotonic() + 3600
    while (
        server.call("POST", f"spaces/{space}/search", asked)["plan"]["retrievers"][space].get("semantic")
        != "hnsw"
    ):
        if time.monotonic() > deadline:
            raise SystemExit(f"{space} is still searched without HNSW.")
        time.sleep(5)


def compare(sides: dict[str, tuple[Server, str]], questions: list[str], target: float) -> None:
    """The second side against the first. A question is altered for its second use, or its vector is kept."""
    timings = Timings()
    for turn in (0, 1):
        for at, question in enumerate(questions):
            name, (server, space) = list(sides.items())[(at + turn) % 2]
            with timings.of(name):
                answer = server.call("POST", f"spaces/{space}/search", {"query": question + "?" * turn})
            if answer["degraded"] and at > 10:  # the model may still be loading
                raise SystemExit(f"A search was degraded: {answer['degraded']}")
    for name in sides:
        report(f"{name}, median and p95", f"{timings.median_ms(name):.1f}, {timings.p95_ms(name):.1f} ms")
    base, other = sides
    ratio, tail = (
        timings.median_ms(other) / timings.median_ms(base),
        timings.p95_ms(other) / timings.median_ms(other),
    )
    report("  median against median", f"{ratio:.2f} times", f"{target} or less", ratio <= target)
    report("  p95 against its median", f"{tail:.2f} times", "3 or less", tail <= 3)


def vector_recall(server: Server, space: str, questions: list[str]) -> None:
    """The top ten of semantic search, against those of every stored vector, compared here."""
    asked = embedding.embed_texts(questions)
    with server.database() as database:
        [(speaker,)] = database.execute("SELECT speaker FROM search_passage ORDER BY id LIMIT 1")
        tests = ", ".join(f"({test.format(speaker=speaker)}) IS TRUE" for _, test in FILTERS.values())
        rows = database.execute(
            f"""SELECT thing_id::text, halfvec_send(embedding), {tests}
            FROM search_vector v JOIN search_passage p ON p.id = passage_id
            JOIN core_space s ON s.id = p.space_id
            WHERE s.name = %s AND kind = 'episode'""",
            [space],
        ).fetchall()
    ids = np.array([row[0] for row in rows])
    cosines = asked @ np.stack([np.frombuffer(row[1], ">f2", offset=4) for row in rows]).astype(np.float32).T
    for column, (name, (filters, _)) in enumerate(FILTERS.items(), 2):
        allowed, timings, shares = np.array([row[column] for row in rows]), Timings(), []
        filters = filters | {"speaker": speaker} if "speaker" in filters else filters
        for question, row in zip(questions, cosines, strict=True):
            exact = set(ids[allowed][np.argsort(-row[allowed])[:10]])
            with timings.of(name):
                body = {"query": question, "mode": "semantic", **filters}
                found = server.call("POST", f"spaces/{space}/search", body)["results"]
            shares.append(len(exact & {hit["id"] for hit in found}) / len(exact))
        figures = f"{mean(shares):.3f}, {timings.median_ms(name):.0f} ms"
        report(f"vector recall@10, {name}", figures, "0.97 or more", mean(shares) >= 0.97)


def large_space(folder: Path, mixer: Mixer, size: int) -> None:
    sizes = {"medium": MEDIUM, "whole": size}

    def fill_large(server: Server) -> None:
        turns = mixer.made(size)
        mixer.fill(server, "whole", turns, BATCH)
        direct_fill.enlarge(server, "whole", turns, size - BATCH)

    prepare(folder / "large", mixer, {"medium": MEDIUM}, fill_large)
    with harness.started(folder / "large", UNSCHEDULED) as server:
        wait_for_hnsw(server, "whole")
        compare(
            {f"a space of {one:,}": (server, space) for space, one in sizes.items()},
            mixer.questions[:QUERIES],
            2,
        )
        vector_recall(server, "whole", mixer.questions[-RECALL_QUERIES:])
        with server.database() as database:
            for part, taken in database.execute(_SIZES):
                report(f"for a million turns: {part}", f"{taken / sum(sizes.values()) / 1000:.2f} GB")


def many_spaces(folder: Path, mixer: Mixer, spaces: int) -> None:
    prepare(folder / "alone", mixer, {"small": SMALL}, lambda server: None)
    prepare(folder / "crowd", mixer, {"small": SMALL}, lambda server: copy_space(server, spaces - 1))
    with (
        harness.started(folder / "alone", UNSCHEDULED) as alone,
        harness.started(folder / "crowd", UNSCHEDULED) as crowd,
    ):
        sides = {f"{SMALL:,} alone": (alone, "small"), f"{SMALL:,} among {spaces:,} spaces": (crowd, "small")}
        compare(sides, mixer.questions[:QUERIES], 1.5)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("file", type=Path, help="the conversations, as JSON")
    parser.add_argument("--size", type=int, default=1_000_000, help="turns in the large space; 0 for none")
    parser.add_argument("--spaces", type=int, default=1000, help="small spaces side by side; 0 for none")
    parser.add_argument("--keep", type=Path, help="a folder in which the filled instances stay")
    arguments = parser.parse_args()
    mixer = Mixer(arguments.file)
    with tempfile.TemporaryDirectory(prefix="benchmark-") as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        folder.mkdir(exist_ok=True)
        if arguments.size:
            large_space(folder, mixer, arguments.size)
        if arguments.spaces:
            many_spaces(folder, mixer, arguments.spaces)


if __name__ == "__main__":
    main()
