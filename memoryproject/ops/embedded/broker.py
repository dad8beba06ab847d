"""The embedded Redis. It holds only hints about work that Postgres knows of, so it keeps nothing on disk."""

import os
import signal
import socket
from pathlib import Path

from memoryproject import instance
from memoryproject.ops.embedded import programs
from memoryproject.ops.embedded.account import Account, require_access
from memoryproject.ops.embedded.child import Child, end_orphans, working_in


def server(folder: Path, account: Account | None) -> Child:
    sockets, program = instance.socket_dir(folder), programs.redis() / "redis-server"
    require_access(program, account, "Set MEMORY_PROGRAMS_DIR to a folder that it can reach.")
    return Child(
        "Redis",
        [
            *(program, "--port", "0", "--unixsocket", "redis.sock", "--unixsocketperm", "700"),
            *("--save", "", "--appendonly", "no", "--loglevel", "warning"),
            *("--hz", "1"),  # its housekeeping, which by default takes 0.2% of a core for nothing
        ],
        {"PATH": os.defpath},
        log=folder / "logs" / "redis.log",
        cwd=sockets,
        account=account,
        before_start=lambda: end_orphans(working_in(sockets, program.name), signal.SIGTERM),
        is_ready=lambda: _answers(sockets / "redis.sock"),
    )


def _answers(path: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(1)
        try:
            connection.connect(str(path))
            connection.sendall(b"PING\r\n")
            return connection.recv(16).startswith(b"+PONG")
        except OSError:
            return False
