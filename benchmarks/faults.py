"""Kills and freezes each part of an instance under load, and checks that nothing was lost or done twice.

    python -m benchmarks.faults [--kills 100] [--seed 0]

It starts an instance of its own, and signals only that instance's processes. Leases and pauses are
shortened, and a frozen process is replaced after 5 s. The other time-outs that callers feel are the defaults.
In an outage, each of a burst of callers must be answered within 10 s. A frozen web server can answer nobody,
so there the 5 s until it is replaced come on top. These times need a machine that does nothing else.
SIGKILL leaves the kernel's cache intact, so this does not test a power cut.
"""

import argparse
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path

import psutil
import psycopg
import redis

from benchmarks import harness
from benchmarks.endpoint import Endpoint
from benchmarks.harness import report
from benchmarks.traffic import CUT, SPACES, Answer, Jobs, Traffic, until
from memoryproject import instance
from memoryproject.ops.embedded.child import has_ended, recorded

PARTS = ("web", "worker", "Redis", "PostgreSQL")
ALL, UP_TOO = "all four at once", "all four, and `up` itself"
BURST = 32  # twice the web server's threads
PROMPT_SECONDS, FROZEN_SECONDS = 10, 5
SETTINGS = {
    "DATABASE_URL": "",  # never services that the shell names: they are not ours to kill
    "REDIS_URL": "",
    "MEMORY_JOB_LEASE_SECONDS": "2",
    "MEMORY_SWEEP_SECONDS": "1",
    "MEMORY_FROZEN_SECONDS": str(FROZEN_SECONDS),
    "MEMORY_EMBEDDING_DEADLINE": "2",
    "MEMORY_EMBEDDING_RETRY": "2",
    "MEMORY_DECAY_SECONDS": "0",  # a scheduled run would take the work of those that are checked
}
# For each outage, the statuses that callers may get besides success and a busy space.
OUTAGES = {
    "nothing missing": set(),  # what a burst takes on this machine
    "PostgreSQL dead": {503},
    "PostgreSQL frozen": {503},
    "Redis dead": set(),
    "Redis frozen": set(),
    "model dead": set(),
    "model frozen": set(),
    "worker frozen": set(),
    "web frozen": {CUT, 503},
}


def send(number: signal.Signals, processes: Iterable[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):  # also raised if the id has gone to another process
            process.send_signal(number)


@contextmanager
def frozen(process: psutil.Process, *, family: bool = True) -> Iterator[None]:
    send(signal.SIGSTOP, [process])
    stopped = [process, *(process.children() if family else ())]
    try:
        send(signal.SIGSTOP, stopped)
        yield
    finally:
        send(signal.SIGCONT, stopped)


def halt_in_mid_job(
    jobs: Jobs, connect: Callable[[], psycopg.Connection], holder: Callable[[str], psutil.Process]
) -> psutil.Process:
    """Start jobs until a worker is caught with one open, and leave that worker stopped."""

    def status(id: str) -> str:
        with suppress(psycopg.OperationalError), connect() as database:
            return database.execute("SELECT status FROM core_job WHERE id = %s", [id]).fetchall()[0][0]
        return "queued"

    while True:
        id = jobs.start()
        until(lambda id=id: status(id) != "queued", "a worker to take a job", 0.02)
        time.sleep(random.Random(len(jobs.started)).uniform(0, 0.15))
        worker = holder(id)
        send(signal.SIGSTOP, [worker])
        if status(id) == "running":
            return worker
        send(signal.SIGCONT, [worker])


class Storm:
    """An instance under load, and the things that can be done to it."""

    def __init__(self, stack: ExitStack, folder: Path, seed: int) -> None:
        self.folder, self._chance = folder, random.Random(seed)
        self.model = stack.enter_context(Endpoint())
        self.settings = SETTINGS | self.model.settings()
        self._up = stack.enter_context(ExitStack())
        self.server = self._up.enter_context(harness.started(folder, self.settings))
        self.traffic = Traffic(
            [self.server.state.url], (folder / instance.AGENT_KEY).read_text().strip(), seed
        )
        self.jobs = Jobs(self.traffic)
        self.kills: Counter[str] = Counter()
        self.outages: dict[str, list[Answer]] = {}

    def process(self, part: str) -> psutil.Process:
        """The supervisor's child of that name, once it has been started again."""

        def living() -> psutil.Process | None:
            state = instance.running(self.folder)
            found = recorded(*state.children[part]) if state else None
            return found if found and found.ppid() == self.server.state.pid else None

        return until(living, f"the restart of {part}")  # type: ignore[return-value]

    def kill(self, what: str) -> None:
        """It waits only until that part is at work, so others may still be starting after their own kills."""
        if what in ("web", "PostgreSQL", ALL, UP_TOO):
            self.traffic.wait_for_writes(3)
        if what in ("worker", ALL, UP_TOO):
            self._empty_redis()  # the job shows that the worker gets over it
            self._halt_worker_in_mid_job()
        else:
            time.sleep(self._chance.uniform(0, 0.5))
        victims = [self.process(part) for part in (PARTS if what in (ALL, UP_TOO) else [what])]
        if what != "PostgreSQL" or self._chance.random() < 0.5:  # else its backends are left as orphans
            victims += [child for victim in victims for child in victim.children()]
        if what == UP_TOO:
            self.traffic.urls = []
            victims.insert(0, psutil.Process(self.server.state.pid))
        send(signal.SIGKILL, victims)
        until(lambda: all(map(has_ended, victims)), f"the end of {what}")
        self.kills[what] += 1
        if what == UP_TOO:
            self._up.close()
            log = self.folder.with_name(f"{self.folder.name}.log")
            log.rename(log.with_suffix(".earlier.log"))
            self.server = self._up.enter_context(harness.started(self.folder, self.settings))
            self.traffic.urls = [self.server.state.url]

    def _halt_worker_in_mid_job(self) -> None:
        halt_in_mid_job(self.jobs, self.server.database, lambda id: self.process("worker"))

    def _empty_redis(self) -> None:
        """While its clients stay connected. A kill empties it too, as it keeps nothing on disk."""

        def emptied() -> bool:
            url = instance.embedded_redis_url(self.folder)
            with suppress(redis.RedisError), redis.Redis.from_url(url) as client:
                return bool(client.flushall())
            return False

        until(emptied, "Redis")

    def take_away(self, outage: str) -> None:
        """The part comes back only when a burst of callers has been answered without it."""
        with self._without(*outage.split()):
            self.outages[outage] = self.traffic.burst(BURST)
        self.traffic.wait_for_writes()

    def _without(self, part: str, how: str) -> AbstractContextManager[None]:
        if part == "nothing":
            return nullcontext()
        if part == "model":
            return self.model.frozen() if how == "frozen" else self.model.stopped()
        if part == "worker":
            self._halt_worker_in_mid_job()
        return frozen(self.process(part)) if how == "frozen" else self._dead(self.process(part))

    @contextmanager
    def _dead(self, process: psutil.Process) -> Iterator[None]:
        with frozen(psutil.Process(self.server.state.pid), family=False):  # or it would be restarted
            victims = [process, *process.children()]
            send(signal.SIGKILL, victims)
            until(lambda: all(map(has_ended, victims)), "the end of a part")
            yield

    def audit(self) -> list[str]:
        """Every broken promise, once the instance has caught up."""
        faults = self.jobs.audit()
        self.traffic.wait_until_indexed(*SPACES, *(space for space, *_ in self.jobs.started))
        faults += self.traffic.audit()
        for outage, answers in self.outages.items():
            if wrong := {a.status for a in answers if not (a.ok or a.crowded)} - OUTAGES[outage]:
                faults.append(f"With {outage}, callers got {sorted(wrong)}.")
            reads = [answer for answer in answers if answer.route in ("search", "recall")]
            if outage.startswith("model") and not all(answer.degraded for answer in reads):
                faults.append(f"With {outage}, a read did not say that it was degraded.")
        until(lambda: not self.traffic.read().degraded, "search by meaning to come back", 0.25)
        with self.server.database() as database:
            failed = database.execute("SELECT name, error FROM core_job WHERE status = 'failed'").fetchall()
            faults += [f"A {name} job failed: {error}" for name, error in failed]
            [(now,)] = database.execute("SELECT now()").fetchall()
            swept = "SELECT 1 FROM core_schedule WHERE name = 'sweep' AND last_run_at > %s"
            until(lambda: database.execute(swept, [now]).fetchall(), "beat's next tick")
        doctor = subprocess.run(
            [sys.executable, "-m", "memoryproject", "doctor", "--data-dir", str(self.folder)],
            cwd=harness.ROOT,
            env=os.environ | self.settings,
            capture_output=True,
            text=True,
        )
        return faults + ([f"doctor: {doctor.stdout}{doctor.stderr}"] if doctor.returncode else [])


@contextmanager
def weathered(folder: Path, kills: Sequence[str], outages: Iterable[str], seed: int = 0) -> Iterator[Storm]:
    """A new instance that has been through those outages and kills, and still runs."""
    with ExitStack() as stack:
        storm = Storm(stack, folder, seed)
        with storm.traffic.flowing():
            storm.traffic.wait_for_writes(3)
            for outage in outages:
                _announce(outage)
                storm.take_away(outage)
            for number, what in enumerate(kills, 1):
                _announce(f"kill {number}: {what}")
                storm.kill(what)
            storm.traffic.wait_for_writes(3)
        yield storm


def _announce(step: str) -> None:
    print(time.strftime("%T"), step, file=sys.stderr)


def schedule(kills: int, seed: int) -> list[str]:
    """Rounds of each part alone, in any order. Every third round ends with all at once."""
    chance, planned = random.Random(seed), []
    while len(planned) < kills:
        planned += [part for _ in range(3) for part in chance.sample(PARTS, len(PARTS))] + [ALL]
    return [*planned[: kills - 1], UP_TOO] if kills else []


def _report_waits(storm: Storm) -> Iterator[str]:
    """Yields those that were too long."""
    for outage, answers in storm.outages.items():
        slowest = max(answer.seconds for answer in answers)
        limit = PROMPT_SECONDS + (FROZEN_SECONDS if outage == "web frozen" else 0)
        seen = Counter("degraded" if a.degraded else "ok" if a.ok else a.status or "cut" for a in answers)
        report(f"{outage}: slowest of {BURST} at once", f"{slowest:.1f} s", f"{limit} s", slowest <= limit)
        report("  " + ", ".join(f"{times} {kind}" for kind, times in seen.items()), "")
        if slowest > limit:
            yield f"With {outage}, a caller waited {slowest:.1f} s."


def _report(storm: Storm) -> None:
    for what, times in storm.kills.items():
        report(f"kills of {what}", str(times))
    writes, answers = storm.traffic.writes, storm.traffic.answers
    acknowledged = [write for write in writes if write.acknowledged_at]
    report("batches acknowledged", f"{len(acknowledged):,}")
    report("  items in them", f"{sum(write.size for write in acknowledged):,}")
    report("batches refused or cut, and not sent again", f"{len(writes) - len(acknowledged):,}")
    report("jobs checked", str(len(storm.jobs.started)))
    report("slowest answer of all", f"{max(answer.seconds for answer in answers):.1f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--keep", type=Path, help="leave the instance's data and logs in a new folder in this one"
    )
    options = parser.parse_args()
    began, kills = time.monotonic(), schedule(options.kills, options.seed)
    with ExitStack() as stack:
        scratch = Path(tempfile.mkdtemp(prefix="faults-", dir=options.keep)).resolve()
        if not options.keep:
            stack.callback(shutil.rmtree, scratch)
        storm = stack.enter_context(weathered(scratch / "data", kills, OUTAGES, options.seed))
        faults = list(_report_waits(storm))
        _report(storm)
        faults += storm.audit()
    report("the whole run", f"{time.monotonic() - began:.0f} s")
    report("broken promises", str(len(faults)), "0", not faults)
    if faults:
        raise SystemExit("\n".join(faults))


if __name__ == "__main__":
    main()
