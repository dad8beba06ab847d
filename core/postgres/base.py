import time
from typing import Any

import psycopg
from django.db.backends.postgresql import base, operations
from django.db.utils import DatabaseErrorWrapper, OperationalError
from django.utils.functional import cached_property
from psycopg_pool import PoolTimeout

from core.postgres.silence import BRIEF, Connection, server

# After a failover the new server answers, while connections to the old one wait. These end them.
_KEEPALIVE = {
    "keepalives_idle": 10,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 60_000,
}

# A restore commits this table with the backup, and drops it once it has done the later erasures again.
WAITING_ERASURES = "restore_erasure"
_CHECK = f"SELECT to_regclass('{WAITING_ERASURES}')::oid, pg_backend_pid()"


class RestoreUnfinished(OperationalError):
    """The database holds what was erased, so only the process that erases it again gets a connection."""


class _Errors(DatabaseErrorWrapper):
    def __exit__(self, kind: Any, error: Any, traceback: Any) -> None:
        # By its code this is a fault of ours, but it is a lost connection like any other.
        if isinstance(error, psycopg.errors.IdleInTransactionSessionTimeout):
            raise OperationalError(*error.args) from error
        super().__exit__(kind, error, traceback)


def _cursor_for(connection: Any, statement: str, binary: bool) -> tuple[str, Any]:
    """A cursor that is given the very same string again keeps its converters, which halves its cost."""
    known = vars(connection).setdefault("cursors", {})
    if statement not in known:
        cursor = psycopg.Cursor(connection)
        cursor.format = psycopg.pq.Format(binary)
        known[statement] = statement, cursor
    return known[statement]


class _Operations(operations.DatabaseOperations):
    def last_executed_query(self, cursor: Any, sql: Any, params: Any) -> str:
        """For the log of queries. psycopg does not keep the text of a prepared statement."""
        return super().last_executed_query(cursor, sql, params) or sql


class DatabaseWrapper(base.DatabaseWrapper):
    ops_class = _Operations
    may_finish_restore = False

    @cached_property
    def wrap_database_errors(self) -> DatabaseErrorWrapper:
        return _Errors(self)

    def get_connection_params(self) -> dict[str, Any]:
        return _KEEPALIVE | super().get_connection_params()

    def get_new_connection(self, conn_params: Any) -> Any:
        """One dead connection means that all are. The pool's own check would sleep after each of them."""
        if not self.pool:
            return super().get_new_connection(conn_params)
        server.parameters = conn_params
        self.pool.connection_class = Connection
        connection = self._take(conn_params)
        try:
            return self._checked(connection)
        except psycopg.OperationalError:
            self.pool.drain()
            return self._checked(self._take(conn_params))

    def _checked(self, connection: Any) -> Any:
        """One round trip shows that the connection is alive, and that the data may be served."""
        try:
            if not connection.autocommit:
                connection.autocommit = True
            [(waiting, process)] = _cursor_for(connection, _CHECK, True)[1].execute(_CHECK)
            # A pooler such as PgBouncer names a process of its own making, and would lose what is prepared.
            connection.prepare_threshold = 1 if process == connection.pgconn.backend_pid else None
            if waiting and not self.may_finish_restore:
                raise RestoreUnfinished(
                    "A restore has not finished. If it was interrupted, restart the server to finish it."
                )
        except BaseException:
            self.pool.putconn(connection)
            raise
        return connection

    def _take(self, conn_params: Any) -> Any:
        self.pool.timeout = BRIEF if server.away else self.settings_dict["OPTIONS"]["pool"]["timeout"]
        began = time.monotonic()
        try:
            return super().get_new_connection(conn_params)
        except PoolTimeout:
            if server.heard_at < began:  # else the server is there, and the pool was only in full use
                server.failed()
            raise

    def prepared_rows(self, statement: str, params: Any, binary: bool) -> list[tuple[Any, ...]]:
        """For `core.postgres.prepared`. Django's own cursors write the parameters into the statement."""
        self.ensure_connection()
        statement, cursor = _cursor_for(self.connection, statement, binary)
        self._prepare_cursor(cursor).execute(statement, params)  # type: ignore[attr-defined]
        with self.wrap_database_errors:
            rows = cursor.fetchall()
        cursor.pgresult.clear()
        return rows

    def chunked_cursor(self) -> Any:
        """A server-side cursor that outlives its transaction would be lost behind PgBouncer."""
        return super().chunked_cursor() if self.in_atomic_block else self.cursor()
