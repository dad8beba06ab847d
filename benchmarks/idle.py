"""What many spaces cost while nobody uses them, and what a turn of the schedule costs among them.

Every fifth space gets one memory through the API, and the others one episode, which is quicker to write. The
figures are the processor time of all the server's processes, Postgres and Redis included.
"""

import argparse
import secrets
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from typing import Any

import psutil
import psycopg

from benchmarks import harness
from benchmarks.harness import Server, report

# Only a sweep finds work that was put into Postgres behind the server's back.
_LOSE_A_HINT = """
    INSERT INTO search_waiting (passage_id, space_id, model, bulk, due_at)
    SELECT passage_id, space_id, model, false, now() FROM search_vector ORDER BY id DESC LIMIT 1
"""
_WORK_LEFT = """
    SELECT EXISTS (SELECT FROM search_waiting) OR EXISTS (SELECT FROM search_unlinked)
        OR EXISTS (SELECT FROM search_spaceindex WHERE language_due)
        OR EXISTS (SELECT FROM agents_episode WHERE extraction = 'pending')
        OR EXISTS (SELECT FROM core_job WHERE status IN ('queued', 'running'))
"""
# For so long after a write, the sweeps still look at its space.
_WRITTEN_LATELY = "SELECT max(created_at) > now() - interval '15 seconds' FROM core_operation"
_TICK = """
from core import tasks
from core.jobs import schedule
tasks.tick.delay(*schedule.intervals())
print(len(schedule.intervals()))
"""


def processor_seconds(server: Server) -> Counter[str]:
    """By part. What a process's ended children took counts as its own."""
    names = {pid: name for name, (pid, _) in server.state.children.items()}
    seconds: Counter[str] = Counter()
    for process in server.processes():
        with suppress(psutil.NoSuchProcess):
            name = names.get(process.pid) or names.get(process.ppid(), "up")
            seconds[name] += sum(process.cpu_times()[:4])
    return seconds


def wait_for_none(database: psycopg.Connection[Any], query: str) -> None:
    deadline = time.monotonic() + 600
    while database.execute(query).fetchall()[0][0]:
        if time.monotonic() > deadline:
            raise SystemExit(f"After ten minutes, this still finds something: {query}")
        time.sleep(0.25)


def measure_idling(server: Server, seconds: float) -> None:
    before = processor_seconds(server)
    time.sleep(seconds)
    shares = {part: 100 * used / seconds for part, used in (processor_seconds(server) - before).items()}
    total = sum(shares.values())
    report("idle, of one core", f"{total:.2f}%", "1% or less", total <= 1)
    for part, share in sorted(shares.items(), key=lambda pair: -pair[1]):
        report(f"  {part}", f"{share:.2f}%")


def measure_turn(server: Server, database: psycopg.Connection[Any]) -> None:
    """Make everything on the schedule due, and tick as beat would."""
    [(jobs,)] = database.execute("SELECT count(*) FROM core_job").fetchall()
    before = processor_seconds(server).total()
    database.execute("DELETE FROM core_schedule")
    shell = ["manage", "shell", "--no-imports", "--command", _TICK, "--data-dir", str(server.folder)]
    turns = int(subprocess.check_output([sys.executable, "-m", "memoryproject", *shell], cwd=harness.ROOT))
    wait_for_none(database, f"SELECT count(*) < {turns} FROM core_schedule WHERE name <> 'scan'")
    time.sleep(1)  # the last turn was taken, and may not have ended
    wait_for_none(database, _WORK_LEFT)
    used = processor_seconds(server).total() - before
    made = database.execute("SELECT count(*) FROM core_job").fetchall()[0][0] - jobs
    report("a turn of every job and chore", f"{1000 * used:.0f} ms")
    report("  jobs made", str(made), "none", made == 0)


def measure_lost_hint(database: psycopg.Connection[Any]) -> None:
    start = time.monotonic()
    if database.execute(_LOSE_A_HINT).rowcount:
        wait_for_none(database, _WORK_LEFT)
        seconds = time.monotonic() - start
        report("work whose hint was lost is done after", f"{seconds:.1f} s", "10 s or less", seconds <= 10)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--spaces", type=int, default=2000, help="how many to add (default: %(default)s)")
    parser.add_argument("--seconds", type=float, default=60, help="how long to idle (default: %(default)s)")
    harness.add_arguments(parser)
    arguments = parser.parse_args()
    prefix = f"idle-{secrets.token_hex(4)}"
    with harness.server(arguments.data_dir) as server, server.database() as database:
        for number in range(arguments.spaces):
            route = "episodes" if number % 5 else "memories"
            server.call("POST", f"spaces/{prefix}-{number}/{route}", {"text": f"I have locker {number}."})
        wait_for_none(database, _WORK_LEFT)
        report("spaces", f"{database.execute('SELECT count(*) FROM core_space').fetchall()[0][0]:,}")
        measure_turn(server, database)
        measure_lost_hint(database)
        wait_for_none(database, _WRITTEN_LATELY)
        measure_idling(server, arguments.seconds)


if __name__ == "__main__":
    main()
