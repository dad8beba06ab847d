"""What an agent believes."""

from datetime import UTC, datetime
from typing import Any
from uuid import UUID

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.db.models import F, Q, Value
from django.db.models.functions import Coalesce, Greatest
from django.db.models.lookups import GreaterThanOrEqual
from django.utils import timezone

from agents.conversations.models import Session
from core.models import Authored, Space
from core.text import shorten
from core.timelines import earliest

# When a memory ends, as a time that an index can order: never null, and never before the memory begins.
_LAST_MOMENT = Greatest("valid_from", Coalesce("ends_at", Value(datetime.max.replace(tzinfo=UTC))))


def normal_key(key: str | None) -> str | None:
    return key and key.casefold()


class Memory(Authored):
    class Kind(models.TextChoices):
        WORKING = "working"
        EPISODIC = "episodic"
        SEMANTIC = "semantic"
        PROCEDURAL = "procedural"

    class Method(models.TextChoices):
        OBSERVED = "observed"
        TOLD = "told"
        INFERRED = "inferred"

    class Visibility(models.TextChoices):
        PRIVATE = "private"
        SHARED = "shared"

    class Status(models.TextChoices):
        ACTIVE = "active"
        PENDING = "pending"
        SUPERSEDED = "superseded"
        ARCHIVED = "archived"

    class ArchiveReason(models.TextChoices):
        REQUESTED = "requested"
        REJECTED = "rejected"
        DECAYED = "decayed"
        EXPIRED = "expired"
        FOLDED = "folded"

    text = models.TextField()
    fingerprint = models.CharField(max_length=32, help_text="Equal for exact repeats.")
    kind = models.CharField(choices=Kind, default=Kind.SEMANTIC)
    session = models.ForeignKey(Session, models.SET_NULL, null=True, related_name="memories")
    key = models.CharField(null=True)
    supersedes = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+", db_index=False)
    valid_from = models.DateTimeField()
    valid_to = models.DateTimeField(null=True, help_text="Its stated end.")
    local_times = models.JSONField(null=True, help_text="The times that were given with no offset, as given.")
    expires_at = models.DateTimeField(null=True)
    importance = models.FloatField(default=5)
    confidence = models.FloatField(default=0.5)
    method = models.CharField(choices=Method, null=True)
    visibility = models.CharField(choices=Visibility, default=Visibility.SHARED)
    to = ArrayField(
        models.CharField(),
        null=True,
        help_text="Names of the agents to which it is handed over. It is private.",
    )
    acknowledged_by = ArrayField(
        models.CharField(), null=True, help_text="Those of them that have taken it up."
    )
    pinned = models.BooleanField(default=False)
    entities = ArrayField(
        models.CharField(), default=list, help_text="Names of the entities that it is about."
    )
    external_id = models.CharField(null=True)
    tags = ArrayField(models.CharField(), default=list)
    metadata = models.JSONField(default=dict)
    confirmations = models.IntegerField(default=0)
    confirmed_by = ArrayField(
        models.CharField(), null=True, help_text="Who confirmed it, other than its writer. Null if unknown."
    )
    trust = models.FloatField(default=0.5, help_text="Its writer's trust when it was written.")
    pending = models.BooleanField(default=False, help_text="Nobody has approved it yet.")
    reinforced_at = models.DateTimeField(
        default=timezone.now, help_text="When it was stored, confirmed or restored. Decay counts from here."
    )
    promoted_at = models.DateTimeField(null=True)
    promoted_from = models.ForeignKey(Session, models.SET_NULL, null=True, related_name="+", db_index=False)
    archived_at = models.DateTimeField(null=True)
    archive_reason = models.CharField(choices=ArchiveReason, null=True)
    folded_into = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+", db_index=False)
    overruled_by = models.ForeignKey(
        "self",
        models.SET_NULL,
        null=True,
        related_name="+",
        db_index=False,
        help_text="The memory that a reviewer preferred to it.",
    )
    corrects = ArrayField(
        models.UUIDField(), null=True, help_text="Episodes that say what it said before its text was edited."
    )

    normal_key = models.CharField(null=True, help_text="Derived: its key, as keys are compared.")

    # Derived from its timeline.
    ends_at = models.DateTimeField(null=True, help_text="Its stated end, or when another took its place.")
    superseded_by = models.UUIDField(null=True, help_text="The memory that took its place.")

    class Meta(Authored.Meta):
        verbose_name_plural = "memories"
        indexes = [
            *Authored.Meta.indexes,
            models.Index(fields=["space", "fingerprint"], name="memory_repeats"),
            models.Index(fields=["space"], name="memory_addressed", condition=Q(to__isnull=False)),
            GinIndex(fields=["entities"], name="memory_entities"),
            models.Index(fields=["space"], name="memory_pinned", condition=Q(pinned=True)),
            GinIndex(fields=["corrects"], name="memory_corrects", condition=Q(corrects__isnull=False)),
            models.Index(
                F("space"),
                F("normal_key"),
                _LAST_MOMENT,
                name="memory_key",
                condition=Q(normal_key__isnull=False),
            ),
            models.Index(
                fields=["space", "normal_key", "agent", "seq"],
                name="memory_key_writer",
                condition=Q(normal_key__isnull=False) & ~Q(kind="working"),
            ),
            models.Index(
                fields=["expires_at"],
                name="memory_temporary_value",
                condition=Q(key__isnull=False, expires_at__isnull=False)
                & (Q(archived_at__isnull=True) | Q(archive_reason="decayed")),
            ),
            *(
                models.Index(fields=[name], name=f"memory_{name}", condition=Q((f"{name}__isnull", False)))
                for name in ("expires_at", "supersedes", "promoted_from", "folded_into", "overruled_by")
            ),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["space", "external_id"],
                condition=Q(external_id__isnull=False, visibility="shared"),
                name="one_shared_memory_for_an_external_id",
            ),
            models.UniqueConstraint(
                fields=["space", "external_id", "agent"],
                condition=Q(external_id__isnull=False, visibility="private"),
                name="one_private_memory_for_an_external_id",
            ),
        ]

    def __str__(self) -> str:
        return shorten(self.text)

    @property
    def owner_id(self) -> UUID | None:
        return self.agent_id if self.visibility == self.Visibility.PRIVATE else None

    @property
    def waits_for(self) -> list[str]:
        return [name for name in self.to or () if name not in (self.acknowledged_by or ())]

    def status_at(self, now: datetime) -> Status:
        """A memory is pending while it waits for approval, or for its period to begin."""
        if self.archived_at or (self.expires_at and self.expires_at <= now):
            return self.Status.ARCHIVED
        if self.pending or self.valid_from > now:
            return self.Status.PENDING
        return self.Status.SUPERSEDED if self.ends_at and self.ends_at <= now else self.Status.ACTIVE

    @classmethod
    def in_status(cls, status: str, now: datetime) -> Q:
        """The condition that `status_at(now)` gives this status."""
        archived = Q(archived_at__isnull=False) | Q(expires_at__lte=now)
        pending = Q(pending=True) | Q(valid_from__gt=now)
        ended = Q(ends_at__lte=now)
        return {
            cls.Status.ARCHIVED: archived,
            cls.Status.PENDING: ~archived & pending,
            cls.Status.SUPERSEDED: ~archived & ~pending & ended,
            cls.Status.ACTIVE: ~archived & ~pending & ~ended,
        }[cls.Status(status)]

    @classmethod
    def active(cls, now: datetime) -> Q:
        return cls.in_status(cls.Status.ACTIVE, now)

    @staticmethod
    def lasting_until(moment: datetime) -> Q:
        """It did not end before that moment. With this, the index of keys skips their earlier values."""
        return Q(GreaterThanOrEqual(_LAST_MOMENT, moment))

    @classmethod
    def faded(cls, now: datetime) -> Q:
        """Decay archived it. It is still true, so a direct question finds it, and any use wakes it."""
        return Q(archive_reason=cls.ArchiveReason.DECAYED) & ~Q(expires_at__lte=now)

    @property
    def decayed(self) -> bool:
        return self.archive_reason == self.ArchiveReason.DECAYED

    @property
    def votes(self) -> int:
        """How many others have confirmed it. An archive from an earlier release does not say who did."""
        return self.confirmations if self.confirmed_by is None else len(self.confirmed_by)

    @property
    def status(self) -> Status:
        return self.status_at(timezone.now())

    def promotion(self, kind: str, now: datetime) -> dict[str, Any]:
        """The values that make this working memory a long-term one."""
        stamps = {"promoted_at": now, "promoted_from_id": self.session_id, "reinforced_at": now}
        return {"kind": kind, "expires_at": None, **stamps}

    @property
    def holds_until(self) -> datetime | None:
        return earliest(self.ends_at, self.expires_at)


class MemoryUse(models.Model):
    """How often a memory was recalled. Bookkeeping: written without the space's lock, never journalled."""

    # No constraint: checking one would make a recall wait for a writer that is deleting the memory.
    memory = models.OneToOneField(
        Memory, models.CASCADE, primary_key=True, related_name="use", db_constraint=False
    )
    space = models.ForeignKey(Space, models.CASCADE, related_name="+", db_constraint=False)
    count = models.BigIntegerField(default=0)
    last_used_at = models.DateTimeField()


class Wording(models.Model):
    """Hashes of a memory's outline. Bookkeeping: it holds no text, and can be rebuilt."""

    memory = models.OneToOneField(
        Memory, models.CASCADE, primary_key=True, related_name="wording", db_constraint=False
    )
    space = models.ForeignKey(Space, models.CASCADE, related_name="+", db_index=False, db_constraint=False)
    seq = models.BigIntegerField(help_text="The memory's order of arrival.")
    read_at = models.DateTimeField(help_text="The memory's `updated_at` when it was read.")
    rules = models.BigIntegerField(help_text="A hash of the rules and settings by which it was read.")
    fact = models.BigIntegerField()
    claim = models.BigIntegerField()
    slot = models.BigIntegerField(null=True)
    settled = models.BooleanField(help_text="It has been compared with all that shares a hash with it.")
    was_folded = models.BooleanField(db_default=False, help_text="If it is active, somebody restored it.")

    class Meta:
        indexes = [
            models.Index(fields=["space", "fact", "seq"], name="wording_fact"),
            models.Index(fields=["space", "claim", "seq"], name="wording_claim"),
            models.Index(
                fields=["space", "slot", "seq"], name="wording_slot", condition=Q(slot__isnull=False)
            ),
            models.Index(fields=["space", "seq"], name="wording_open", condition=Q(settled=False)),
            models.Index(fields=["space", "fact"], name="wording_open_fact", condition=Q(settled=False)),
        ]
