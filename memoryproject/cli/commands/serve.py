"""Run one part of the server, for containers and process managers.

DATABASE_URL, REDIS_URL and MEMORY_SECRET_KEY must be set. `migrate` prepares the database, and writes the
first key and the operator's password into the data folder; run it before the others.
"""

import argparse
import os

from memoryproject import instance
from memoryproject.cli.commands.up import add_address
from memoryproject.failure import Failure
from memoryproject.ops.attach import attach

REQUIRED = ("DATABASE_URL", "REDIS_URL", "MEMORY_SECRET_KEY")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("part", choices=["migrate", "web", "worker", "beat"])
    add_address(parser)
    parser.add_argument("--check", action="store_true", help="run nothing; exit 0 if that part is healthy")


def run(options: argparse.Namespace) -> int:
    if missing := [name for name in REQUIRED if not os.environ.get(name)]:
        raise Failure(f"Set {', '.join(missing)}. To run everything on one machine, use `memoryproject up`.")
    if options.check:
        from memoryproject.cli import liveness

        liveness.check(options.part, options.port)
        return 0
    if options.part == "migrate":
        from memoryproject.ops import prepare

        instance.data_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
        return prepare.main()

    from memoryproject.cli import roles
    from memoryproject.ops.embedded import address

    attach(as_server=True)
    if options.part == "web":
        place = address.Address(options.host, options.port)
        place.listen()
        roles.web(str(place.socket.detach()))
    else:
        getattr(roles, options.part)()
    return 0
