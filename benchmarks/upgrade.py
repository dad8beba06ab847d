"""Upgrades a data folder that an earlier release filled, kills the upgrade twice, and checks all of it.

    python -m benchmarks.upgrade CHECKOUT [--locomo FILE] [--beam FILE] [--keep FOLDER]

CHECKOUT holds the earlier release, as `git worktree add` makes it. It runs on the packages of this one.
Of each data set, the first conversation is stored. Only the benchmark's own instances are signalled.
"""

import argparse
import json
import math
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from statistics import mean
from typing import Any

import httpx
import psutil
import psycopg

from benchmarks import corpora, harness
from benchmarks import upgrade_data as data
from benchmarks.corpora import Corpus
from benchmarks.faults import send
from benchmarks.harness import Server, report
from benchmarks.traffic import until
from benchmarks.upgrade_data import LATE, TEAM, Api
from memoryproject import instance
from memoryproject.ops.embedded.child import has_ended

SETTINGS = {
    "DATABASE_URL": "",  # never services that the shell names: they are not ours to kill
    "REDIS_URL": "",
    "MEMORY_ALLOWED_HOSTS": "127.0.0.1,testserver",
    "MEMORY_JOB_LEASE_SECONDS": "5",
    "MEMORY_FROZEN_SECONDS": "3600",
    # These jobs would change what is compared.
    **{f"MEMORY_{job}_SECONDS": "0" for job in ("DECAY", "CONSOLIDATION", "DUPLICATES")},
}
MOVING = {"effective_importance"}  # with the clock
QUESTIONS = 40
STORY = "from tests.compatibility import story; story.tell()"
OLD_CLIENT = """
from memoryproject_client import Memory
memory = Memory(space="old-client")
kept = memory.remember("Ines is allergic to peanuts", key="allergy")
memory.episodes.create_many([{"session": "monday", "speaker": "Ines", "text": "I have moved to Graz."}])
memory.relations.create("Ines", "lives_in", "Graz")
plan = memory.documents.put("plans/move", {"boxes": 12})
memory.documents.put("plans/move", {"boxes": 14}, if_match=plan["version"])
recall = memory.recall("What must Ines not eat?")
assert "peanuts" in recall["context"] and memory.recalls.verify(recall["id"])["valid"]
assert memory.search("Graz")["results"] and memory.episodes.list(session="monday").all()
memory.memories.update(kept["id"], tags=["health"])
memory.memories.delete(kept["id"])
assert memory.in_space("team").entities.list().all() and memory.me()
"""
_ANSWERS = "(SELECT answering_model FROM core_space WHERE id = %(space)s) IN ('', model)"
# What is derived from a space's things, without the ids that differ between two spaces.
DERIVED = {
    "passages": """SELECT (to_jsonb(p) - '{id,space_id,thing_id,seq,thread}'::text[])::text
        FROM search_passage p WHERE space_id = %(space)s AND kind = 'episode'""",
    "vectors": f"""SELECT model || text FROM search_vector v JOIN search_passage p ON p.id = passage_id
        WHERE v.space_id = %(space)s AND kind = 'episode' AND {_ANSWERS}""",
    "statements": f"""SELECT substr(text, start + 1, "end" - start) FROM search_statement s
        JOIN search_passage p ON p.id = passage_id WHERE s.space_id = %(space)s AND {_ANSWERS}""",
    "language": """SELECT concat_ws(' ', language, has_assistant, answering_model)
        FROM search_spaceindex JOIN core_space s ON s.id = space_id WHERE space_id = %(space)s""",
}


def of_release(checkout: Path) -> dict[str, str]:
    """The variables with which a process runs the code in that checkout."""
    path = os.pathsep.join(map(str, (checkout, checkout / "clients" / "python")))
    return SETTINGS | {"PYTHONPATH": path, "PYTHONSAFEPATH": "1", "PYTHONDONTWRITEBYTECODE": "1"}


def command(folder: Path, checkout: Path, *arguments: object) -> str:
    done = subprocess.run(
        [sys.executable, "-m", "memoryproject", *map(str, arguments)],
        cwd=checkout,
        env=os.environ | of_release(checkout) | {"MEMORY_DATA_DIR": str(folder)},
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise SystemExit(f"{arguments[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout.strip()


def client(server: Server, key: str = "") -> Api:
    return Api(server.state.url, key or (server.folder / instance.AGENT_KEY).read_text().strip())


def names(server: Server) -> list[str]:
    return [space["name"] for space in server.call("GET", "spaces")["results"]]


def fill(kept: Path, checkout: Path, conversations: list[Corpus]) -> None:
    """Leaves the stopped data folder, a backup, an archive of each space, and the record."""
    folder = kept / "old"
    with harness.started(folder, of_release(checkout)) as server:
        command(folder, checkout, "manage", "shell", "-c", STORY)
        command(folder, checkout, "demo")
        api, key = client(server), command(folder, checkout, "key", "bob", "--spaces", TEAM)
        record = data.work_as_a_team(api, client(server, key)) | {"bob": key}
        for corpus in conversations:
            data.store(api, corpus.space, corpus)
        spaces = names(server)
        server.wait_until_indexed(*spaces)
        record["recalls"] = data.recalls(api, spaces)
        worker = psutil.Process(server.state.children["worker"][0])
        send(signal.SIGSTOP, [worker])
        try:
            data.leave_work(api)
            spaces.append(LATE)
            record |= {"spaces": spaces, "shown": data.shown(api, spaces)}
            record["shown to bob"] = data.shown(client(server, key), [TEAM])
            for space in spaces:
                data.export(api, space, kept / f"{space}.jsonl")
            command(folder, checkout, "backup", kept / "backup.dump")
            command(folder, harness.ROOT, "down")  # an operator has installed the new version by now
        finally:
            send(signal.SIGKILL, [worker])
    (kept / "record.json").write_text(json.dumps(record))


def kill(supervisor: psutil.Process) -> None:
    victims = [supervisor, *supervisor.children(recursive=True)]
    send(signal.SIGKILL, victims)
    until(lambda: all(map(has_ended, victims)), "the end of the instance")


def kill_while_migrating(folder: Path) -> None:
    changes: set[tuple[str, ...]] = set()

    def under_way() -> bool:
        url = instance.embedded_database_url(folder)
        with suppress(psycopg.OperationalError), psycopg.connect(url, autocommit=True) as database:
            while len(changes) < 12 and not ((state := instance.running(folder)) and state.url):
                changes.update(database.execute("SELECT query FROM pg_stat_activity WHERE query ^@ 'ALTER'"))
                time.sleep(0.01)
            return True
        return False

    arguments = [sys.executable, "-m", "memoryproject", "up", "--port", "0", "--data-dir", str(folder)]
    with subprocess.Popen(arguments, cwd=harness.ROOT, env=os.environ | SETTINGS) as up:
        try:
            until(under_way, "the migrations")
        finally:
            kill(psutil.Process(up.pid))
    report("killed after changes of the schema", f"{len(changes)} or more")


def kill_while_indexing(folder: Path, spaces: list[str]) -> None:
    with harness.started(folder, SETTINGS) as server:

        def pending() -> int:
            return sum(server.call("GET", f"spaces/{space}")["pending"] for space in spaces)

        first = pending()
        until(lambda: pending() < 0.8 * first or not first, "the indexing")
        report("killed with things pending", f"{pending():,} of {first:,}")
        kill(psutil.Process(server.state.pid))


def settle(server: Server, spaces: list[str]) -> None:
    """Until no job is open and nothing is pending."""
    with server.database() as database:
        open_jobs = "SELECT 1 FROM core_job WHERE status IN ('queued', 'running')"
        server.wait_until_indexed(*spaces)
        until(lambda: not database.execute(open_jobs).fetchall(), "the jobs", 0.25)
        server.wait_until_indexed(*spaces)


def holds(now: Any, was: Any) -> bool:
    """An object may have gained fields."""
    if isinstance(was, dict) and isinstance(now, dict):
        return all(name in now and holds(now[name], value) for name, value in was.items())
    if isinstance(was, list) and isinstance(now, list):
        return len(now) == len(was) and all(map(holds, now, was))
    if isinstance(was, float) and isinstance(now, float):
        return math.isclose(now, was)
    return bool(now == was)


def differences(was: dict[str, list[Any]], now: dict[str, list[Any]]) -> Iterator[str]:
    for path, rows in was.items():
        by_id = {row.get("id") or row.get("path") or row["name"]: row for row in now[path]}
        for row in rows:
            if (found := by_id.get(row.get("id") or row.get("path") or row["name"])) is None:
                yield f"{path} has lost {row}"
            elif row.get("status") != "queued" and row.get("extraction") != "pending":
                lent = {"code"} if row.get("created_from_episode") and not row["code"] else set()
                for field in row.keys() - MOVING - lent:  # a promoted skill shows its best attempt's code
                    if not holds(found.get(field), row[field]):
                        yield f"{path}: `{field}` was {row[field]!r}, and is {found.get(field)!r}"


def check_rows(server: Server, record: dict[str, Any]) -> Iterator[str]:
    yield from differences(record["shown"], data.shown(client(server), record["spaces"]))
    yield from differences(record["shown to bob"], data.shown(client(server, record["bob"]), [TEAM]))
    api = client(server)
    if "4711" in api.post(f"{TEAM}/recall", query="gate code")["context"]:
        yield "A private memory is served to another agent."
    for recall in record["recalls"]:
        was, now = recall["certificate"], api("GET", recall["path"])
        verdict = api.post(f"{recall['path']}/verify", query=recall["query"], merkle_root=was["merkle_root"])
        if not verdict["valid"] or now["signature"] != was["signature"]:
            yield f"The certificate {recall['path']} of {recall['query']!r} no longer holds: {verdict}"


def check_against_new(server: Server, corpus: Corpus) -> Iterator[str]:
    """A space that was upgraded must equal one that this version has filled."""
    api, spaces = client(server), (corpus.space, f"new-{corpus.space}")
    with server.database() as database:
        ids = dict(database.execute("SELECT name, id FROM core_space").fetchall())
        for name, query in DERIVED.items():
            old, new = (Counter(database.execute(query, {"space": ids[space]})) for space in spaces)
            if old != new:
                lacks, has = ([*rows][:1] for rows in (new - old, old - new))
                yield f"{corpus.space}: {(new - old).total()} {name} differ. It lacks {lacks} and has {has}."
    for route, field in (("search", "results"), ("recall", "items")) if corpus.questions else ():

        def share(space: str, question: corpora.Question, route: str = route, field: str = field) -> float:
            found = {hit["external_id"] for hit in api.post(f"{space}/{route}", query=question.query)[field]}
            return len(question.evidence & found) / len(question.evidence)

        was, fresh = (mean(share(space, one) for one in corpus.questions[:QUESTIONS]) for space in spaces)
        report(f"{corpus.space}: evidence in a {route}", f"{was:.3f}", f"new: {fresh:.3f}")
        if was < fresh - 0.005:
            yield f"{corpus.space}: a {route} finds less than in a new space."


def check_writes(server: Server, record: dict[str, Any]) -> Iterator[str]:
    api = client(server)
    feed, cursor = set(), ""
    while (page := server.call("GET", f"changes?limit=1000{cursor}"))["results"]:
        feed |= {change["id"] for change in page["results"]}
        cursor = f"&after={page['cursor']}"
    operations = (rows for path, rows in record["shown"].items() if path.endswith("/operations"))
    if missed := {row["id"] for rows in operations for row in rows} - feed:
        yield f"The feed misses {len(missed)} operations."
    if not any(api.rows(f"{LATE}/observations")):
        yield "The import that was queued has not been done."
    body, id = record["once"]
    if api("POST", f"{TEAM}/episodes", body, **{"Idempotency-Key": "once"})["id"] != id:
        yield "An idempotency key was forgotten."
    if api("PUT", f"{TEAM}/documents/gone", {"a": 2})["version"] < 2:
        yield "A deleted document's version was forgotten."
    for operation in record["undoable"]:
        api.post(f"{TEAM}/operations/{operation}/undo")
    for key in ("shelf-a", "SHELF-B", "depot"):
        if len(list(api.rows(f"{TEAM}/memories", f"key={key}"))) != 1:
            yield f"After the undos, the key {key} has not one value."
    [person] = api.rows(f"{TEAM}/entities", f"name={data.PERSON}")
    api.post(f"{TEAM}/erase", kind="entity", id=person["id"], include_mentions=True)
    with server.database() as database:
        for (table,) in database.execute("SELECT tablename FROM pg_tables WHERE schemaname = 'public'"):
            holds = f"SELECT 1 FROM {table} t WHERE t::text ~* '{data.PERSON}|{data.ERASED}'"
            if database.execute(holds).fetchone():
                yield f"An erased name is left in {table}."
        for name, error in database.execute("SELECT name, error FROM core_job WHERE status = 'failed'"):
            yield f"A {name} job failed: {error}"


def check_login(server: Server, password: str) -> Iterator[str]:
    with httpx.Client(base_url=server.state.url, trust_env=False) as browser:
        token = browser.get("/admin/login/").cookies["csrftoken"]
        form = {"username": "admin", "password": password, "csrfmiddlewaretoken": token}
        browser.post("/admin/login/", data=form)
        if not browser.get("/admin/").is_success:
            yield "The operator's password no longer works."


def check_archives(server: Server, kept: Path, record: dict[str, Any]) -> Iterator[str]:
    api = client(server)
    for space in ("orchard", "demo", TEAM):
        command(server.folder, harness.ROOT, "import", kept / f"{space}.jsonl", "--space", f"copy-{space}")
        for path, rows in data.shown(api, [f"copy-{space}"]).items():
            was = record["shown"][path.removeprefix("copy-")]
            if len(rows) < len(was) and not path.endswith(("/jobs", "/operations")):
                yield f"{path} has {len(rows)} of {len(was)} rows."


def check(kept: Path, scratch: Path, checkout: Path, conversations: list[Corpus]) -> Iterator[str]:
    record, folder = json.loads((kept / "record.json").read_text()), scratch / "data"
    subprocess.run(["cp", "-a", kept / "old", folder], check=True)  # it keeps the owner of Postgres's files
    kill_while_migrating(folder)
    kill_while_indexing(folder, record["spaces"])
    if len(backups := list((folder / "backups").iterdir())) != 1:
        yield f"There is not one backup from before the upgrade: {backups}"
    with harness.started(folder, SETTINGS) as server:
        settle(server, record["spaces"])
        yield from check_rows(server, record)
        for corpus in conversations:
            client(server).post(f"{corpus.space}/jobs", name="redaction")  # a new space keeps secrets out
            data.store(client(server), f"new-{corpus.space}", corpus)
        settle(server, names(server))
        for corpus in conversations:
            yield from check_against_new(server, corpus)
        yield from check_login(server, (kept / "old" / instance.ADMIN_PASSWORD).read_text().strip())
        yield from check_writes(server, record)
        yield from check_archives(server, kept, record)
        key = (kept / "old" / instance.AGENT_KEY).read_text().strip()
        variables = os.environ | of_release(checkout) | {"MEMORY_URL": server.state.url, "MEMORY_KEY": key}
        if subprocess.run([sys.executable, "-c", OLD_CLIENT], env=variables).returncode:
            yield "The earlier release's Python client fails."
        settle(server, names(server))
        command(folder, harness.ROOT, "doctor")

    (folder := scratch / "restored").mkdir()
    for name in (instance.SECRET_KEY, instance.AGENT_KEY):
        shutil.copy(kept / "old" / name, folder)
    command(folder, harness.ROOT, "restore", kept / "backup.dump")
    with harness.started(folder, SETTINGS | {"MEMORY_EMBEDDING": "off"}) as server:
        yield from (f"Restored: {fault}" for fault in check_rows(server, record))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    for name in ("locomo", "beam"):
        parser.add_argument(f"--{name}", type=Path, help="the data set, as JSON")
    parser.add_argument("--keep", type=Path, help="keep what the earlier release stored here, for later runs")
    options, began = parser.parse_args(), time.monotonic()
    conversations = [data.german()] + [
        corpora.conversation(name, json.loads(path.read_bytes())[0])
        for name in ("locomo", "beam")
        if (path := getattr(options, name))
    ]
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="upgrade-"))).resolve()
        scratch.chmod(0o711)  # for the services' account, if we are root
        kept, checkout = (options.keep or scratch).resolve(), options.checkout.resolve()
        if not (kept / "record.json").exists():
            kept.mkdir(exist_ok=True)
            fill(kept, checkout, conversations)
        faults = 0
        for fault in check(kept, scratch, checkout, conversations):
            faults += 1
            print(fault, file=sys.stderr)
    report("the whole run", f"{time.monotonic() - began:.0f} s")
    report("broken promises", str(faults), "0", not faults)
    raise SystemExit(bool(faults))


if __name__ == "__main__":
    main()
