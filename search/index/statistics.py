"""Term statistics of large spaces, counted in the background. A small space is counted by each search."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import F

from core.kinds import IdsByKind
from core.models import Space
from core.operations import Writer
from core.options import Option
from search import sql
from search.models import SpaceIndex, Term

SMALL_SPACE = Option(
    "MEMORY_SEARCH_SMALL_SPACE", 3000, "the number of passages up to which keyword search is exact"
)

STALE_SHARE = 0.1
COMMON = 50  # rarer terms are quickly counted when they are asked for
MOST_SPEAKERS = 500  # the name of a rarer one does as well as an ordinary term

_SHARED = "FROM search_passage WHERE space_id = %(space)s AND owner_id IS NULL"
_TERMS = f"SELECT word, ndoc FROM ts_stat($$SELECT terms {_SHARED}$$) WHERE ndoc >= %(common)s"
_SURVEY = f"""
    SELECT (SELECT avg(length)::float8 {_SHARED}),
        ARRAY(SELECT speaker {_SHARED} AND speaker IS NOT NULL
            GROUP BY 1 ORDER BY count(*) DESC LIMIT %(most)s)
"""


def refresh_next(among: Sequence[int] | None = None) -> bool:
    """Count the terms of the large space that needs it most. Returns whether one was counted."""
    stale = SpaceIndex.among(among).filter(
        passages__gt=SMALL_SPACE.value, changes__gt=F("passages") * STALE_SHARE, stale_languages=[]
    )
    return any(refresh(index) for index in stale.order_by("-changes")[:3])


def refresh(index: SpaceIndex) -> bool:
    terms = sql.rows(_TERMS, space=index.pk, common=COMMON)
    [(average_length, speakers)] = sql.rows(_SURVEY, space=index.pk, most=MOST_SPEAKERS)
    with transaction.atomic():
        # What was counted before an erasure may hold its words; and another host may have been quicker.
        unchanged = SpaceIndex.objects.filter(
            pk=index.pk, erasures=index.erasures, language=index.language, changes__gte=index.changes
        )
        if not unchanged.select_for_update(skip_locked=True):
            return False
        Term.objects.filter(space_id=index.pk).delete()
        Term.objects.bulk_create([Term(space_id=index.pk, term=term, passages=n) for term, n in terms], 5000)
        unchanged.update(
            changes=F("changes") - index.changes, average_length=average_length, speakers=speakers
        )
    return True


def hold_off(space: Space) -> None:
    """Before a space is erased: wait for a count that is being stored, whose terms would stay behind."""
    list(SpaceIndex.objects.filter(pk=space.id).select_for_update().values("pk"))


def forget(op: Writer, to_erase: IdsByKind | None = None) -> None:
    """Drop a space's statistics, and with them any word that is being erased. They are counted anew."""
    index = SpaceIndex.objects.filter(pk=op.space.id)
    index.update(erasures=F("erasures") + 1, changes=F("passages"), speakers=[])
    Term.objects.filter(space=op.space).delete()
