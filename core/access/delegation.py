"""Keys that an agent makes for others. None of them gives more than the key that made it."""

import re
from collections.abc import Sequence
from datetime import datetime
from fnmatch import fnmatchcase

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from core.access.keys import give_secret, revoke
from core.errors import Forbidden, Unauthenticated
from core.models import Agent, Key, Role


def covers(held: str, wanted: str) -> bool:
    """Whether the glob `held` matches every name that `wanted` does. In doubt, the answer is no."""
    if held in (wanted, "*"):
        return True
    if not re.search(r"[*?\[]", wanted):
        return fnmatchcase(wanted, held)
    # Read as plain text, a wildcard of `wanted` can then be matched only by a star.
    return not re.search(r"[?\[]", held) and "[" not in wanted and fnmatchcase(wanted, held)


def _beyond(
    giver: Key, role: str, spaces: Sequence[str], read_spaces: Sequence[str]
) -> tuple[str, str] | None:
    """The field and the first glob in it that reaches further than the giver does."""
    readable = [*giver.spaces, *giver.read_spaces]
    for attr, globs, held in (
        ("spaces", spaces, readable if role == Role.READ else giver.spaces),
        ("read_spaces", read_spaces, readable),
    ):
        for glob in globs:
            if not any(covers(own, glob) for own in held):
                return attr, glob
    return None


@transaction.atomic
def make_key(
    giver: Key,
    agent: str,
    role: str,
    spaces: Sequence[str] | None = None,
    read_spaces: Sequence[str] = (),
    expires_at: datetime | None = None,
) -> tuple[Key, str]:
    """A new key and its secret. The agent is created if it is new."""
    # The lock makes a revocation wait for this key, so that `revoke_with_descendants` finds it.
    if not Key.objects.select_for_update(no_key=True).filter(id=giver.id, revoked_at=None).exists():
        raise Unauthenticated("This key was revoked.", code="authentication_failed")
    if spaces is None:
        spaces = () if read_spaces else giver.spaces
    if found := _beyond(giver, role, spaces, read_spaces):
        raise Forbidden(f"This key cannot give {found[1]!r}, which reaches beyond its own.", attr=found[0])
    expires_at = expires_at or giver.expires_at
    if expires_at and giver.expires_at and expires_at > giver.expires_at:
        detail = f"This key expires at {giver.expires_at.isoformat()}, and cannot make one that lasts longer."
        raise Forbidden(detail, attr="expires_at")
    trust = min(giver.agent.trust, Agent().trust)
    holder, _ = Agent.objects.get_or_create(name=agent, defaults={"made_by": giver.agent, "trust": trust})
    if holder.made_by_id != giver.agent_id:  # its key would open that agent's private memories
        raise Forbidden(f"The agent {agent!r} exists, and this key's agent did not make it.", attr="agent")
    key = Key(agent=holder, role=role, spaces=[*spaces], read_spaces=[*read_spaces], expires_at=expires_at)
    key.made_by = giver
    secret = give_secret(key)
    key.save()
    return key, secret


@transaction.atomic
def revoke_with_descendants(keys: QuerySet[Key]) -> int:
    """Revoke these keys, those that they made, and so on. It also passes through keys revoked earlier."""
    count, level = 0, list(keys.values_list("id", flat=True))
    while level:
        count += revoke(Key.objects.filter(id__in=level))
        level = list(Key.objects.filter(made_by__in=level).values_list("id", flat=True))
    return count


def managed_keys(giver: Key) -> QuerySet[Key]:
    """The keys within the giver's spaces, of the agents that its agent made, and that those made in turn."""
    with_offspring = Agent.objects.filter(Exists(Agent.objects.filter(made_by=OuterRef("pk"))))
    makers, level = [], [giver.agent_id]
    while level:
        makers += level
        level = list(with_offspring.filter(made_by__in=level).values_list("id", flat=True))
    keys = Key.objects.filter(agent__made_by__in=makers)
    if "*" in giver.spaces:
        return keys
    rights = keys.values_list("id", "role", "spaces", "read_spaces")
    return keys.exclude(id__in=[row[0] for row in rights if _beyond(giver, *row[1:])])
