"""The search index. All of it is derived, so none of it is journalled, and it is written in raw SQL."""

from collections.abc import Sequence

from django.contrib.postgres.fields import ArrayField
from django.contrib.postgres.indexes import GinIndex
from django.contrib.postgres.search import SearchVectorField
from django.db import models
from pgvector.django import HalfVectorField

from core.models import Space

# A thing's first passage has all its entities. With all in each, storage would grow as length times names.
ENTITIES_OF_LATER_CHUNKS = 16
# `SpaceIndex.among` for raw SQL, with each one's space.
SPACES_AMONG = """search_spaceindex i JOIN core_space s ON s.id = i.space_id
    AND (%(among)s::integer[] IS NULL OR s.id = ANY(%(among)s) AND i.space_id = ANY(%(among)s))"""


class InSpace(models.Model):
    # No constraint: checking one for each row slows an import, and the space's lock already guards it.
    space = models.ForeignKey(Space, models.CASCADE, related_name="+", db_index=False, db_constraint=False)

    class Meta:
        abstract = True


class DaysField(models.Field):
    """Ranges of days, which only raw SQL reads."""

    def db_type(self, connection: object) -> str:
        return "datemultirange"


class Passage(InSpace):
    """One chunk of a thing. Its heading and text never change, so its vectors are never stale."""

    id = models.BigAutoField(primary_key=True)
    kind = models.TextField()
    thing_id = models.UUIDField(db_index=True)
    seq = models.BigIntegerField(help_text="The thing's order of arrival.")
    chunk = models.IntegerField()
    chunks = models.IntegerField(db_default=1, help_text="How many passages its thing has.")
    heading = models.TextField()
    text = models.TextField()
    reading = models.TextField(null=True, help_text="What is analysed and embedded in place of the text.")
    terms = SearchVectorField()
    length = models.IntegerField(help_text="How many terms it has.")
    traits = models.SmallIntegerField(help_text="The bits of search.traits.Trait.")
    thread = models.BigIntegerField(null=True, help_text="Passages of one thread are each other's context.")
    position = models.IntegerField()

    owner_id = models.UUIDField(null=True, help_text="The only agent that may see it, if it is private.")
    readers = ArrayField(models.TextField(), null=True, help_text="Names of further agents that may see it.")
    agent_id = models.UUIDField(null=True, help_text="Who wrote it.")
    confidence = models.FloatField(null=True)
    archived = models.BooleanField()
    time = models.DateTimeField()
    told = DaysField(null=True, help_text="The days that its text tells of, reckoned from its time.")
    valid_from = models.DateTimeField(null=True)
    valid_to = models.DateTimeField(null=True)
    expires_at = models.DateTimeField(null=True)
    session = models.TextField(null=True)
    speaker = models.TextField(null=True)
    role = models.TextField(null=True)
    memory_kind = models.TextField(null=True)
    external_id = models.TextField(null=True)
    entity = models.TextField(null=True)
    entities = ArrayField(models.TextField(), null=True)
    tags = ArrayField(models.TextField(), null=True)
    importance = models.FloatField(null=True)
    metadata = models.JSONField(null=True, help_text="Only on a thing's first chunk.")

    class Meta:
        indexes = [
            models.Index(fields=["space", "time"], name="passage_time"),
            models.Index(
                fields=["thread", "position"], name="passage_thread", condition=models.Q(thread__isnull=False)
            ),
            models.Index(
                fields=["space", "time"], name="passage_told", condition=models.Q(told__isnull=False)
            ),
            models.Index(fields=["space", "owner_id", "agent_id"], name="passage_writers"),
            models.Index(
                fields=["space"], name="passage_addressed", condition=models.Q(readers__isnull=False)
            ),
            models.Index(
                fields=["space", "valid_to"], name="passage_end", condition=models.Q(valid_to__isnull=False)
            ),
            # Every search reads the pending list in full, so it is kept short.
            GinIndex(fields=["space", "terms"], name="passage_terms", gin_pending_list_limit=512),
            GinIndex(
                fields=["space", "tags"],
                name="passage_tags",
                condition=models.Q(tags__isnull=False),
                gin_pending_list_limit=512,
            ),
        ]


class EmbeddingModel(models.Model):
    """A model whose vectors are kept, with all but the key that a process needs to ask it."""

    id = models.AutoField(primary_key=True)
    name = models.TextField(unique=True, help_text="What its vectors are stored under.")
    model = models.TextField()
    url = models.TextField()
    text_prefix = models.TextField()
    pooling = models.TextField(db_default="", help_text="Empty for the one that its files name.")
    query_prefix = models.TextField()
    floor = models.FloatField(null=True, help_text="The operator's. Without one it is calibrated.")
    wanted_at = models.DateTimeField(help_text="When a process last said that it is configured for it.")
    wanted_since = models.DateTimeField(help_text="Since when processes have said so without a break.")
    ready_at = models.DateTimeField(
        null=True, help_text="When its vectors were complete, so that it answers."
    )
    failure = models.TextField(db_default="", help_text="Why a worker cannot fill it in.")

    def __str__(self) -> str:
        return self.name


def _to_passage(db_index: bool = True) -> "models.ForeignKey[Passage, Passage]":
    """A migration adds the constraint, where there is one, with ON DELETE CASCADE."""
    return models.ForeignKey(
        Passage, models.DO_NOTHING, related_name="+", db_index=db_index, db_constraint=False
    )


class Vector(InSpace):
    """A passage as one model sees it."""

    id = models.BigAutoField(primary_key=True)
    passage = _to_passage(db_index=False)
    model = models.TextField()
    embedding = HalfVectorField()
    indexed = models.BooleanField(db_default=False, help_text="Whether it is in its model's HNSW index.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["passage", "model"], name="one_vector_for_a_model")]
        indexes = [models.Index(fields=["space", "model", "indexed"], name="vector_space")]


class Statement(InSpace):
    """A sentence that a person said to an assistant, as one model sees it."""

    CHANCES = ("personal", "vital", "rule", "taste", "change")

    id = models.BigAutoField(primary_key=True)
    passage = _to_passage(db_index=False)
    model = models.TextField()
    start = models.IntegerField(help_text="Where it starts in the passage's text.")
    end = models.IntegerField()
    personal = models.FloatField(help_text="The chance that it tells of its speaker, or sets a rule.")
    vital = models.FloatField(help_text="The chance that it tells what matters whatever is asked.")
    rule = models.FloatField(help_text="The chance that it is a standing instruction.")
    taste = models.FloatField(help_text="The chance that it tells what they like or avoid.")
    change = models.FloatField(help_text="The chance that it tells of a change.")
    embedding = HalfVectorField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["passage", "model", "start"], name="one_statement_for_a_place")
        ]
        indexes = [models.Index(fields=["space", "model", "id"], name="statement_space")]


class Waiting(InSpace):
    """A passage that waits for one model's vector."""

    id = models.BigAutoField(primary_key=True)
    passage = _to_passage(db_index=False)
    model = models.TextField()
    bulk = models.BooleanField(help_text="It came with many others, so it yields to small writes.")
    due_at = models.DateTimeField(help_text="Until then it is leased, or resting after a refusal.")
    refusals = models.SmallIntegerField(db_default=0)

    class Meta:
        verbose_name = "waiting passage"
        constraints = [models.UniqueConstraint(fields=["passage", "model"], name="one_wait_for_a_model")]
        indexes = [models.Index(fields=["bulk", "model", "space", "passage"], name="waiting_turn")]


class Name(InSpace):
    """A name or alias of an entity, whose node is the first passage of the entity itself."""

    id = models.BigAutoField(primary_key=True)
    node = _to_passage()
    name = models.TextField()
    key = models.TextField(help_text="Its first two words, in lower case and without accents.")

    class Meta:
        indexes = [models.Index(fields=["space", "key"], name="name_key")]


class Role(models.IntegerChoices):
    """What a passage is to an entity, the closest first."""

    ITSELF = 0
    OWN = 1, "an observation of it"
    STATED = 2, "stated to be about it"
    SPOKEN = 3, "said by it"
    MENTIONED = 4, "mentions it"


class Mention(InSpace):
    """A passage's link to an entity."""

    id = models.BigAutoField(primary_key=True)
    passage = _to_passage()
    node = _to_passage(db_index=False)
    role = models.SmallIntegerField(choices=Role)

    class Meta:
        indexes = [models.Index(fields=["node", "role", "passage"], name="mention_node")]


class Unlinked(InSpace):
    """A passage that waits for its links. It may wait twice, or be gone."""

    id = models.BigAutoField(primary_key=True)
    passage = _to_passage()
    is_text = models.BooleanField(help_text="If not, it is an entity's, and goes first.")

    class Meta:
        verbose_name = "unlinked passage"
        indexes = [models.Index(fields=["space", "is_text", "id"], name="unlinked_turn")]


class Term(InSpace):
    """How many shared passages of a large space hold a common term, when they were last counted."""

    id = models.BigAutoField(primary_key=True)
    term = models.TextField()
    passages = models.IntegerField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space", "term"], name="one_count_for_a_term")]


class SpaceIndex(models.Model):
    """The state of one space's part of the index."""

    space = models.OneToOneField(Space, models.CASCADE, primary_key=True, related_name="+")
    passages = models.BigIntegerField()
    version = models.SmallIntegerField(
        db_default=1, help_text="Of the rules by which it was built. One that is behind is built again."
    )
    language = models.TextField()
    language_due = models.BooleanField(db_default=True, help_text="Its text may be in another language now.")
    stale_languages = ArrayField(
        models.TextField(), db_default=[], help_text="Languages in which some passages are still analysed."
    )
    reanalysed_to = models.BigIntegerField(
        db_default=0, help_text="The last passage that was analysed again."
    )
    time_zone = models.TextField(db_default="", help_text="The zone in which the dates in its text are read.")
    model_ids = ArrayField(
        models.IntegerField(),
        db_default=[],
        help_text="The server's models when its vectors were last brought in line with those that it keeps.",
    )
    kept_models = ArrayField(
        models.TextField(),
        db_default=[""],
        help_text="The model that answers and any that is being filled in. An empty name is the server's.",
    )
    failed_model = models.TextField(null=True, help_text="The model that it wants, if that cannot be had.")
    model_failure = models.TextField(db_default="", help_text="Why not.")
    clear_at = models.DateTimeField(null=True, help_text="When the vectors of its former model may go.")
    approximate_models = ArrayField(
        models.TextField(), db_default=[], help_text="The models that are searched through HNSW."
    )
    has_entities = models.BooleanField(db_default=False, help_text="Until it has, nothing is linked.")
    has_listed_entities = models.BooleanField(db_default=False, help_text="Not all of them were guessed.")

    has_assistant = models.BooleanField(
        db_default=False, help_text="An assistant or a tool has spoken in it."
    )

    # Statistics, for a large space only.
    changes = models.BigIntegerField(help_text="Passages added or removed since the terms were counted.")
    erasures = models.BigIntegerField(db_default=0, help_text="A count that began before one is thrown away.")
    average_length = models.FloatField(null=True)
    speakers = ArrayField(models.TextField(), db_default=[])

    class Meta:
        verbose_name_plural = "space indexes"
        indexes = [
            models.Index(
                fields=["kept_models"], name="index_own_models", condition=~models.Q(kept_models=[""])
            )
        ]

    @classmethod
    def among(cls, space_ids: Sequence[int] | None) -> "models.QuerySet[SpaceIndex]":
        """Those of these spaces, or of all."""
        return cls.objects.all() if space_ids is None else cls.objects.filter(pk__in=space_ids)
