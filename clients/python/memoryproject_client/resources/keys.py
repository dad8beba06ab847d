# Generated from the OpenAPI document by `python -m clients.python.generator`. Do not edit.
"""`memory.keys`"""

from collections.abc import Sequence
from datetime import date, datetime
from typing import Literal

from memoryproject_client import types
from memoryproject_client.calls import Call, given
from memoryproject_client.connections import Resource
from memoryproject_client.paging import Pages


class Keys(Resource):
    def list(
        self, *, agent: str | None = None, made_by: str | None = None, limit: int | None = None
    ) -> Pages[types.Key]:
        """List the keys of the agents that the caller's agent made, revoked ones too.

        `GET /api/v1/keys`, with the role admin.

        Args:
            agent: Only the keys of this agent.
            made_by: Only the keys that the key with this id made.
            limit: The most to give in all. By default, every one.
        """
        call = Call("GET", "/api/v1/keys", query={"agent": agent, "made_by": made_by}, role="admin")
        return Pages(self._connection, call, limit)

    def create(
        self,
        agent: str,
        *,
        role: Literal["read", "write", "admin"] | None = None,
        spaces: Sequence[str] | None = None,
        read_spaces: Sequence[str] | None = None,
        expires_at: datetime | date | str | None = None,
    ) -> types.IssuedKey:
        """Make a key that gives no more than the caller has.

        `POST /api/v1/keys`, with the role admin.

        Args:
            agent: A new agent, or one that the caller's agent made.
            role: By default 'write'.
            spaces: Globs of the spaces in which it has its role. With neither list, the caller's.
            read_spaces: Globs of further spaces that it may only read.
            expires_at: By default, when the caller's does.
        """
        call = Call(
            "POST",
            "/api/v1/keys",
            body=given(
                {
                    "agent": agent,
                    "role": role,
                    "spaces": spaces,
                    "read_spaces": read_spaces,
                    "expires_at": expires_at,
                }
            ),
            role="admin",
        )
        return self._connection.send(call)

    def delete(self, id: str, *, cascade: bool | None = None) -> None:
        """Revoke a key. It stops working at once.

        `DELETE /api/v1/keys/{id}`, with the role admin.

        Args:
            cascade: Also revoke the keys that it made, and theirs. Use it if the key leaked.
        """
        call = Call("DELETE", "/api/v1/keys/{id}", path={"id": id}, query={"cascade": cascade}, role="admin")
        self._connection.send(call)
