"""`up`: starts everything in order, restarts what dies, and stops it all on a signal."""

import os
import signal
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil

from memoryproject import instance
from memoryproject.failure import Failure
from memoryproject.ops import last_run
from memoryproject.ops.embedded import disk, ownership
from memoryproject.ops.embedded.address import Address
from memoryproject.ops.embedded.banner import banner
from memoryproject.ops.embedded.child import Child, python_child, stop
from memoryproject.ops.embedded.daemon import Leave
from memoryproject.ops.embedded.services import run_services
from memoryproject.ops.embedded.watchdog import Pulse
from memoryproject.ops.files import provide_secret_key
from memoryproject.ops.terminal import say

WEB_PROCESSES = 1
FROZEN_SECONDS = 30
_STEADY_SECONDS = 10  # a child that lived this long is restarted at once
_LONGEST_PAUSE = 15
_STEP = 0.5
# With many threads, these libraries' defaults cost memory and gain nothing.
_THRIFT = {"MALLOC_ARENA_MAX": "2", "OPENBLAS_NUM_THREADS": "1"}


class _Stop(BaseException):
    """Raised by the first stop signal, wherever the supervisor is."""


def up(host: str, port: int, leave: Leave | None = None) -> None:
    """Run the instance until a signal comes. With `leave`, log to a file and call it once we serve."""
    _on_stop_signal(raise_stop=True)
    try:
        with ExitStack() as stack:
            try:
                _run(stack, host, port, leave)
            finally:
                _on_stop_signal(raise_stop=False)
    except _Stop:
        say("Stopped.")


def _on_stop_signal(*, raise_stop: bool) -> None:
    def handle(*_: object) -> None:
        # Only once, so that an impatient second Ctrl-C cannot cut the orderly stop short.
        if raise_stop:
            _on_stop_signal(raise_stop=False)
            raise _Stop

    signal.signal(signal.SIGINT, handle)
    signal.signal(signal.SIGTERM, handle)
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
        signal.signal(signal.SIGHUP, handle)


def _run(stack: ExitStack, host: str, port: int, leave: Leave | None) -> None:
    if kept := last_run.keep_lasting():
        say(f"Keeping from the last start: {', '.join(kept)}. To drop one, set it to an empty value.")
    folder, web_processes = instance.data_dir(), _whole_number("MEMORY_WEB_PROCESSES", WEB_PROCESSES, 1, 64)
    frozen_seconds = _whole_number("MEMORY_FROZEN_SECONDS", FROZEN_SECONDS, 2, 86_400)
    stack.enter_context(ownership.own(folder))
    address = Address(host, port)
    stack.callback(address.socket.close)
    run = last_run.Run(host, port, last_run.variables())
    provide_secret_key()
    environment = run.variables | {"MEMORY_SECRET_KEY": instance.secret_key()}
    state = instance.State(os.getpid(), psutil.Process().create_time(), environment=environment)
    ownership.publish(folder, state)
    os.environ["MEMORY_ALLOWED_HOSTS"] = os.environ.get("MEMORY_ALLOWED_HOSTS") or address.allowed_hosts
    for name, value in _THRIFT.items():
        os.environ.setdefault(name, value)

    services = stack.enter_context(
        run_services(
            folder, database=not os.environ.get("DATABASE_URL"), redis=not os.environ.get("REDIS_URL")
        )
    )
    if python_child("prepare", "memoryproject.ops.prepare").run() != 0:
        raise Failure("The server was not started.")
    last_run.save(run)  # only now, so that a mistyped variable is not kept

    log = folder / "logs" / "server.log" if leave else None
    if log:
        log.parent.mkdir(mode=0o700, exist_ok=True)
    address.listen()
    ours = _our_processes(address, web_processes, log)
    stack.callback(stop, ours)
    pulses = {child.name: _take_pulse(child) for child in ours}
    for child in ours:
        child.start()
    children = [*services, *ours]
    _record(folder, state, children)
    _wait_until_serving(address, ours)

    say(banner(folder, address.url, log=log), sys.stdout)
    state.url = address.url
    _record(folder, state, children)
    if leave and log:
        leave(log)
    _watch(folder, state, children, pulses, frozen_seconds)


def _whole_number(name: str, default: int, least: int, most: int) -> int:
    text = os.environ.get(name) or str(default)
    with suppress(ValueError):
        if least <= int(text) <= most:
            return int(text)
    raise Failure(f"{name} must be a whole number from {least} to {most}, not {text!r}.")


def _our_processes(address: Address, web_processes: int, log: Path | None) -> list[Child]:
    roles, port = "memoryproject.cli.roles", address.socket.fileno()
    names = ["web", *(f"web {number}" for number in range(2, web_processes + 1))]
    return [
        *(python_child(name, roles, "web", str(port), log=log, inherit=[port]) for name in names),
        python_child("worker", roles, "worker", log=log),
    ]


def _take_pulse(child: Child) -> Pulse:
    pulse = Pulse()
    child.environment |= pulse.environment
    child.inherit = [*child.inherit, pulse.descriptor]
    return pulse


def _wait_until_serving(address: Address, ours: list[Child]) -> None:
    serving = False
    while not serving:
        time.sleep(0.05)
        serving = address.answers()
        for child in ours:
            if not child.alive:
                raise child.failure()


def _record(folder: Path, state: instance.State, children: list[Child]) -> None:
    state.children = {child.name: (child.pid, child.started) for child in children}
    ownership.publish(folder, state)


def _watch(
    folder: Path, state: instance.State, children: list[Child], pulses: dict[str, Pulse], frozen_seconds: int
) -> None:
    pauses = dict.fromkeys(state.children, 0.0)
    due: dict[str, float] = {}  # when each dead child is to be started again
    while True:
        time.sleep(_STEP)
        for child in children:
            if child.alive:
                if child.name in pulses and pulses[child.name].has_stopped(_STEP, frozen_seconds):
                    say(
                        f"{time.strftime('%F %T')} {child.name} has been frozen for {frozen_seconds} seconds."
                    )
                    os.kill(child.pid, signal.SIGKILL)
                continue
            if child.name not in due:
                if time.time() - child.started >= _STEADY_SECONDS:
                    pauses[child.name] = 0
                due[child.name] = time.monotonic() + pauses[child.name]
                pauses[child.name] = min(_LONGEST_PAUSE, pauses[child.name] * 2 or 1)
                note = disk.full_disk_note(folder) or (f" See {child.log}." if child.log else "")
                say(f"{time.strftime('%F %T')} {child.name} ended ({child.ending}); restarting it.{note}")
            if time.monotonic() >= due[child.name]:
                del due[child.name]
                try:
                    child.start()
                    _record(folder, state, children)
                except OSError as error:  # a full disk, say: keep serving, and try again
                    child.started = time.time()
                    say(f"While restarting {child.name}: {error}")
        for log in {child.log for child in children if child.log}:
            with suppress(OSError):
                disk.rotate(log)
