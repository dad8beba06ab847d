"""Idempotency keys: a write that is sent again gets its first answer, and is not done again."""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import cast

from django.db import IntegrityError, transaction
from django.utils import timezone

from core.access import sealing
from core.access.actors import Actor
from core.errors import Conflict, Gone
from core.ids import quoted_ids
from core.models import Agent, Reply, Space
from core.operations import operation
from core.operations.locking import lock_space
from core.options import Option

KEPT_HOURS = Option("MEMORY_IDEMPOTENCY_HOURS", 24.0, "hours for which an Idempotency-Key replays its answer")

_REUSED = "This Idempotency-Key was already used for a different request."


@dataclass(frozen=True)
class Answer:
    status: int
    body: str
    headers: dict[str, str]


def digest(*parts: bytes) -> str:
    return sealing.keyed(hashlib.sha256(b"\0".join(parts)).hexdigest())


def _cutoff() -> datetime:
    return timezone.now() - timedelta(hours=KEPT_HOURS.value)


def replay(actor: Actor, key: str, request_digest: str) -> Answer | None:
    """The answer that this key already got, if any."""
    reply = Reply.objects.filter(agent=actor.agent, key_digest=digest(key.encode())).first()
    if reply is None:
        return None
    if reply.created_at < _cutoff():
        reply.delete()
        return None
    if reply.body is None:
        raise Gone("The request with this Idempotency-Key was done, and what it wrote has been erased since.")
    if reply.request_digest != request_digest:
        raise Conflict(_REUSED, code="idempotency_key_reused")
    return Answer(reply.status, reply.body, reply.headers | {"Idempotent-Replayed": "true"})


def once(actor: Actor, space: Space, key: str, request_digest: str, write: Callable[[], Answer]) -> Answer:
    """Do a write and keep its answer in the same transaction, so that a crash keeps both or neither."""
    if answer := replay(actor, key, request_digest):
        return answer
    with operation(actor, space) if space.exists else _without_creating(space) as op:
        if answer := replay(
            actor, key, request_digest
        ):  # a request with the same key held the lock just before
            return answer
        answer = write()
        if op:
            op.flush()
        if id := op.id if op else next(reversed(actor.operations), None):
            answer.headers["Operation-Id"] = str(id)
        try:
            Reply.objects.create(
                agent=cast(Agent, actor.agent),
                space=Space.objects.filter(id=space.id).first(),  # the write may have erased it
                key_digest=digest(key.encode()),
                request_digest=request_digest,
                status=answer.status,
                body=answer.body,
                headers=answer.headers,
                quotes=quoted_ids(answer.body),
            )
        except IntegrityError:  # the same key, at the same moment, in another space
            raise Conflict(_REUSED, code="idempotency_key_reused") from None
    return answer


@contextmanager
def _without_creating(space: Space) -> Iterator[None]:
    """The lock of a new space. Only the write's own operation makes that, and a preview has none."""
    with transaction.atomic():
        lock_space(space.name)
        yield


def prune() -> None:
    Reply.objects.filter(created_at__lt=_cutoff()).delete()
