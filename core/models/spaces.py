"""Spaces, and what all things in them share."""

from typing import Any

from django.db import models
from django.utils import timezone

from core.ids import new_id
from core.models.access import Agent

UNBORN = 0  # the id of a space that nobody has written to: it matches no row, so reads come back empty


class Space(models.Model):
    """One isolated memory."""

    id = models.AutoField(primary_key=True)
    name = models.CharField(max_length=128, unique=True)
    # A copy of its SpaceSetting rows, so that a request reads its whole policy with the space.
    settings: "models.JSONField[dict[str, Any]]" = models.JSONField(default=dict, editable=False)
    # Derived by search, under the space's lock, and kept here for the same reason.
    detected_language = models.TextField(default="", db_default="", editable=False)
    answering_model = models.TextField(default="", db_default="", editable=False)  # empty for the server's
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    changed_at = models.DateTimeField(default=timezone.now, editable=False)

    def __str__(self) -> str:
        return self.name

    @property
    def exists(self) -> bool:
        return self.id != UNBORN


class SpaceUsage(models.Model):
    """A running total of what a space holds, kept only while it has a quota."""

    space = models.OneToOneField(Space, models.CASCADE, primary_key=True, related_name="+")
    items = models.BigIntegerField()
    bytes = models.BigIntegerField()
    operation_seq = models.BigIntegerField(help_text="The last operation that the total includes.")


class Thing(models.Model):
    """Users' data, unlike an index or a queue. It is written only through `operation`, and has a `Kind`."""

    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    space = models.ForeignKey(Space, models.CASCADE, related_name="+", db_index=False)
    seq = models.BigIntegerField(editable=False, help_text="Order of arrival.")
    created_at = models.DateTimeField(default=timezone.now, editable=False)
    updated_at = models.DateTimeField(default=timezone.now, editable=False)

    class Meta:
        abstract = True
        indexes = [models.Index(fields=["space", "seq"], name="%(class)s_seq")]


class Authored(Thing):
    """A thing that records which agent wrote it. None stands for an operator or a job."""

    agent = models.ForeignKey(Agent, models.PROTECT, null=True, blank=True, related_name="+", db_index=False)

    class Meta(Thing.Meta):
        abstract = True


class SpaceSetting(Thing):
    """A setting in which a space departs from the server's defaults."""

    name = models.CharField(max_length=100)
    value = models.JSONField(null=True)

    class Meta(Thing.Meta):
        constraints = [models.UniqueConstraint(fields=["space", "name"], name="one_value_for_a_setting")]


class Source(Authored):
    """Records that an agent derived one thing from another or, with no source, simply stated it.

    The row outlives a deleted source, so that erasing that source later still finds what came from it.
    """

    subject_kind = models.CharField(max_length=32)
    subject_id = models.UUIDField(db_index=True)
    source_kind = models.CharField(max_length=32, null=True)
    source_id = models.UUIDField(null=True, db_index=True)
