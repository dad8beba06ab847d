"""What erasure keeps for later."""

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.db import models
from django.utils import timezone

from core.ids import new_id
from core.models.access import Agent
from core.models.spaces import Space, Thing


class FormerName(models.Model):
    """A name or alias that a thing no longer has. It outlives a merge, since the merged id can be erased."""

    space = models.ForeignKey(Space, models.CASCADE, related_name="+")
    subject_id = models.UUIDField()
    name = models.CharField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["subject_id", "name"], name="one_former_name")]


class Erasure(models.Model):
    """One erasure, so that a restore can do it again. It outlives its space, and holds no text.

    A restore reads this table from the database that it replaces, whose version may be older.
    """

    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    # Together these tell a space from another with the same id. Its name could be a person's.
    space_number = models.IntegerField()
    space_created_at = models.DateTimeField()
    scope = models.JSONField(null=True, help_text="What went, was cut and was kept. Null for a whole space.")
    created_at = models.DateTimeField(default=timezone.now)


class ErasedSpace(models.Model):
    """The change feed's entry for the erasure of a whole space. It is kept as long as operations are."""

    id = models.UUIDField(primary_key=True, default=new_id, editable=False)
    sealed_name = models.BinaryField(help_text="Encrypted, since a space's name could be a person's.")
    agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="+", db_index=False)
    created_at = models.DateTimeField(default=timezone.now)
    position = models.BigIntegerField(null=True, db_index=True, help_text="Its place in the change feed.")


class Tombstone(Thing):
    """Stands for a thing that was forgotten or erased, and holds no text. See `core.tombstones`."""

    subject_id = models.UUIDField(db_index=True)
    digests = ArrayField(models.CharField(), default=list, help_text="Keyed, of the thing's signatures.")
    cut = models.BooleanField(default=False, help_text="An erasure only changed the thing.")

    class Meta(Thing.Meta):
        indexes = [*Thing.Meta.indexes, GinIndex(fields=["digests"], name="tombstone_digests")]

    def __str__(self) -> str:
        return "tombstone"
