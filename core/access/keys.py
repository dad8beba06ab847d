"""Issuing keys, and turning one back into an actor."""

import hashlib
import secrets
import time
from collections.abc import Sequence
from datetime import datetime
from fnmatch import translate
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import OperationalError, transaction
from django.db.models import QuerySet
from django.utils import timezone
from psycopg.errors import DiskFull

from core.access import rates
from core.access.actors import Actor
from core.access.spaces import find_space
from core.errors import Forbidden, Invalid, Unauthenticated
from core.models import Agent, Key, KeyUse, Role, Space
from core.postgres import lookups
from core.text import normal_name

_PREFIX = "mp_"
_KEY, _SPACE = lookups.Lookup(Key, "digest", "agent"), lookups.Lookup(Space, "name")
_USE_NOTED_EVERY = 60  # seconds
_use_noted_at: dict[UUID, float] = {}


def digest(secret: str) -> str:
    # 256 random bits cannot be guessed, so a slow password hash would only cost time on each request.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


@transaction.atomic
def issue_key(
    agent_name: str,
    *,
    role: str = Role.WRITE,
    spaces: Sequence[str] = ("*",),
    read_spaces: Sequence[str] = (),
    trust: float | None = None,
    expires_at: datetime | None = None,
) -> str:
    """Create the agent if it is new, and return a new key. It cannot be shown again."""
    name = normal_name(agent_name)
    agent = Agent.objects.filter(name=name).first() or Agent(name=name)
    if trust is not None:
        if not 0 <= trust <= 1:
            raise Invalid("Trust runs from 0 to 1.", attr="trust")
        agent.trust = trust
    key = Key(agent=agent, role=role, spaces=[*spaces], read_spaces=[*read_spaces], expires_at=expires_at)
    secret = give_secret(key)
    try:
        for row in (agent, key):
            row.clean_fields(exclude=["agent"])
            row.save()
    except ValidationError as error:
        attr, messages = next(iter(error.message_dict.items()))
        raise Invalid(f"{attr}: {messages[0]}", attr=attr) from None
    return secret


def give_secret(key: Key) -> str:
    """Make the secret of a key that is not saved yet."""
    secret = _PREFIX + secrets.token_urlsafe(32)
    key.digest, key.prefix = digest(secret), secret[: len(_PREFIX) + 6]
    return secret


def revoke(keys: QuerySet[Key]) -> int:
    return keys.filter(revoked_at=None).update(revoked_at=timezone.now())


def authenticate(authorization: str | None) -> Key:
    """The key in an `Authorization` header. Each call counts against its rate limit."""
    return authenticate_in(authorization, "")[0]


def authenticate_in(authorization: str | None, space_name: str) -> tuple[Key, Space | None]:
    """The same, and in the same round trip the space of that name, which is only for `enter`."""
    scheme, _, secret = (authorization or "").strip().partition(" ")
    if scheme.lower() != "bearer" or not secret.strip():
        raise Unauthenticated("Send a key in the header 'Authorization: Bearer KEY'.")
    key, space = lookups.find_each({_KEY: digest(secret.strip()), _SPACE: space_name})
    if key is None:
        raise Unauthenticated("This key is not known.", code="authentication_failed")
    if key.revoked_at:
        raise Unauthenticated("This key was revoked.", code="authentication_failed")
    if key.expires_at and key.expires_at <= timezone.now():
        raise Unauthenticated("This key has expired.", code="authentication_failed")
    rates.count_request(key.id)
    _note_use(key)
    return key, space


def _note_use(key: Key) -> None:
    now = time.monotonic()
    if now - _use_noted_at.get(key.id, -_USE_NOTED_EVERY) >= _USE_NOTED_EVERY:
        _use_noted_at[key.id] = now
        try:
            KeyUse.objects.bulk_create(
                [KeyUse(key=key, last_used_at=timezone.now())],
                update_conflicts=True,
                update_fields=["last_used_at"],
                unique_fields=["key"],
            )
        except OperationalError as error:
            if not isinstance(error.__cause__, DiskFull):  # reads and the metrics go on without room
                raise


def enter(
    key: Key, space_name: str, needs: Role = Role.READ, found: Space | None = None
) -> tuple[Actor, Space]:
    """The key's actor in a space. A refusal does not tell whether the space exists."""
    role = key.role_in(space_name)
    if role is None:
        raise Forbidden(f"This key has no access to the space {space_name!r}.")
    actor = Actor(key.agent.name, role, key.agent, in_every_space="*" in key.spaces)
    actor.require(needs)
    return actor, found or find_space(space_name)


def readable_spaces(key: Key) -> QuerySet[Space]:
    patterns = [_posix_pattern(glob) for glob in (*key.spaces, *key.read_spaces)]
    return Space.objects.filter(name__regex="|".join(patterns)) if patterns else Space.objects.none()


def _posix_pattern(glob: str) -> str:
    # Piece by piece, because for several stars Python writes atomic groups, which Postgres lacks.
    pieces = (translate(piece).removeprefix("(?s:").rpartition(")")[0] for piece in glob.split("*"))
    return f"^{'.*'.join(pieces)}$"
