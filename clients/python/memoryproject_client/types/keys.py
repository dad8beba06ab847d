# Generated from the OpenAPI document by `python -m clients.python.generator`. Do not edit.
"""The types of `memory.keys`."""

from __future__ import annotations

from typing import Literal, TypedDict


class IssuedKey(TypedDict):
    id: str
    agent: str
    role: Literal["read", "write", "admin"]
    spaces: list[str]
    read_spaces: list[str]
    #: How the key starts.
    prefix: str
    #: The key that made it. Null if an operator did.
    made_by: str | None
    created_at: str
    expires_at: str | None
    revoked_at: str | None
    last_used_at: str | None
    #: The secret. It is never shown again.
    key: str


class Key(TypedDict):
    id: str
    agent: str
    role: Literal["read", "write", "admin"]
    spaces: list[str]
    read_spaces: list[str]
    #: How the key starts.
    prefix: str
    #: The key that made it. Null if an operator did.
    made_by: str | None
    created_at: str
    expires_at: str | None
    revoked_at: str | None
    last_used_at: str | None
