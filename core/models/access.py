"""Who calls, and with what rights."""

from fnmatch import fnmatchcase

from django.contrib.postgres.fields import ArrayField
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils import timezone

from core.ids import new_id


class Role(models.TextChoices):
    READ = "read"
    WRITE = "write"
    ADMIN = "admin"

    def covers(self, other: "Role") -> bool:
        return Role.values.index(self) >= Role.values.index(other)


class Agent(models.Model):
    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    name = models.CharField(max_length=200, unique=True)
    trust = models.FloatField(
        default=0.5,
        validators=[MinValueValidator(0), MaxValueValidator(1)],
        help_text="From 0 to 1. It can decide whose memory holds when agents disagree.",
    )
    made_by = models.ForeignKey(
        "self",
        models.PROTECT,
        null=True,
        blank=True,
        editable=False,
        related_name="+",
        help_text="The agent that made it through the API, and that it counts as for approval.",
    )
    created_at = models.DateTimeField(default=timezone.now, editable=False)

    def __str__(self) -> str:
        return self.name

    def founder(self) -> "Agent":
        """The first in its line of makers, which may be itself."""
        agent = self
        while agent.made_by:
            agent = agent.made_by
        return agent


def all_spaces() -> list[str]:
    return ["*"]


class Key(models.Model):
    """A bearer key. Only its hash is kept."""

    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    agent = models.ForeignKey(Agent, models.CASCADE, related_name="keys")
    digest = models.CharField(max_length=64, unique=True, editable=False)
    prefix = models.CharField(max_length=16, editable=False, help_text="How the key starts.")
    role = models.CharField(max_length=5, choices=Role, default=Role.WRITE)
    spaces = ArrayField(
        models.CharField(max_length=200),
        default=all_spaces,
        blank=True,
        help_text="Globs of the spaces in which the key has its role, such as user-*.",
    )
    read_spaces = ArrayField(
        models.CharField(max_length=200),
        default=list,
        blank=True,
        help_text="Globs of further spaces that it may only read.",
    )
    made_by = models.ForeignKey(
        "self",
        models.PROTECT,
        null=True,
        blank=True,
        editable=False,
        related_name="+",
        help_text="The key that made it through the API.",
    )
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    expires_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True, editable=False)

    def __str__(self) -> str:
        return f"{self.prefix}…"

    def role_in(self, space_name: str) -> Role | None:
        if any(fnmatchcase(space_name, glob) for glob in self.spaces):
            return Role(self.role)
        return Role.READ if any(fnmatchcase(space_name, glob) for glob in self.read_spaces) else None


class KeyUse(models.Model):
    """When a key was last used, to the minute."""

    key = models.OneToOneField(Key, models.CASCADE, primary_key=True, related_name="use")
    last_used_at = models.DateTimeField()
