"""What our own children run: `python -m memoryproject.cli.roles web FD | worker`."""

import asyncio
import gc
import logging
import os
import signal
import socket
import sys
import threading
import warnings
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from memoryproject.ops import heap
from memoryproject.ops.attach import set_up_django
from memoryproject.ops.embedded import watchdog

if TYPE_CHECKING:
    import uvicorn

WORKER_NICENESS = 10


def web_server() -> "uvicorn.Server":
    import uvicorn

    from memoryproject.asgi import application
    from memoryproject.http.request_limits import BoundedHeads

    class Server(uvicorn.Server):
        async def main_loop(self) -> None:
            """uvicorn's own wakes ten times a second, which is most of what an idle web process costs."""
            while not await self.on_tick(0):
                await asyncio.sleep(0.5)

    config = uvicorn.Config(
        application,
        http=BoundedHeads,
        access_log=False,  # a query string can hold a user's text
        log_level="warning",
        log_config=None,  # its messages go through our own formatter
        server_header=False,
        ws="none",
        timeout_keep_alive=75,  # longer than clients and proxies keep an idle connection
        timeout_graceful_shutdown=5,
    )
    return Server(config)


def web(descriptor: str) -> None:
    server = web_server()
    gc.freeze()  # what is loaded stays, and need not be walked at each full collection
    heap.keep_trimmed()
    server.run(sockets=[socket.socket(fileno=int(descriptor))])


def worker() -> None:
    from core.jobs import chores, runner

    # Threads, so that there is one process and one copy of the model. With one for each job and each
    # chore, and some to spare, a message never waits behind long work.
    threads = runner.AT_ONCE.value + len(chores.registry) + 2
    heap.keep_trimmed()
    _celery(
        *("worker", "--pool=threads", f"--concurrency={threads}", f"--hostname=worker-{os.getpid()}@%h"),
        *("--without-gossip", "--without-mingle", "--without-heartbeat"),
    )


def beat() -> None:
    _celery("beat")


def worker_with_beat() -> None:
    """Beat is a thread here: a process of its own would take 120 MB to send a message every few seconds."""
    from celery.beat import Service
    from celery.signals import worker_ready

    from memoryproject.celery import app

    def tick() -> None:
        try:
            Service(app, scheduler_cls=app.conf.beat_scheduler).start()
        except Exception:
            logging.getLogger("memoryproject.beat").exception("Beat failed, so the worker stops too")
            os.kill(os.getpid(), signal.SIGTERM)  # and `up` starts both again

    _yield_to_requests()
    thread = threading.Thread(target=tick, name="beat", daemon=True)
    worker_ready.connect(lambda **details: thread.start(), weak=False)
    worker()


def _yield_to_requests() -> None:
    """Embedding one space's backlog takes every core, while somebody waits for each request."""
    os.nice(WORKER_NICENESS)
    with suppress(OSError):  # Linux may share the cores out by session first, and this process has its own
        Path("/proc/self/autogroup").write_text(str(WORKER_NICENESS))


def _celery(*arguments: str) -> None:
    from celery.exceptions import SecurityWarning

    from memoryproject.celery import app

    warnings.filterwarnings("ignore", category=SecurityWarning)  # about root, which was the user's choice
    os.environ["CELERY_SKIP_CHECKS"] = "1"  # they ran before we were started
    app.start(["--quiet", *arguments])


if __name__ == "__main__":
    watchdog.keep_beating()
    set_up_django()
    match sys.argv[1:]:
        case ["web", descriptor]:
            web(descriptor)
        case ["worker"]:
            worker_with_beat()
        case _:
            sys.exit(__doc__)
