"""Works out the language of a space from its text.

A write only notes that it brought text in another language. A worker then looks at the space as a whole.
"""

from collections.abc import Sequence
from contextlib import suppress

from core import policy
from core.access.actors import Actor
from core.errors import Busy, NotFound
from core.models import Space
from core.operations import operation
from search import sql
from search.models import SpaceIndex
from search.text import languages

SPACES = 20  # in one turn
GLANCED = 8  # texts of one write
SAMPLE = 100  # passages from either end of a space's time
CHUNKS = 3  # of one thing, so that one pasted document is not a majority

_END = f"""(
    SELECT id, left(coalesce(reading, text), {languages.READ_CHARACTERS}) AS text FROM search_passage
    WHERE space_id = %(space)s AND chunk < {CHUNKS} AND kind <> 'entity' AND role IS DISTINCT FROM 'tool'
    ORDER BY time {{order}} LIMIT {SAMPLE})"""
_SAMPLE = f"SELECT text FROM ({_END.format(order='ASC')} UNION {_END.format(order='DESC')}) p"


def is_foreign(space: Space, texts: Sequence[str]) -> bool:
    """Whether new texts give cause to look at the space's language again."""
    known = (None, _detected(space))
    glanced = texts[:: max(1, len(texts) // GLANCED)]
    return any(languages.of_text(text, languages.SURE) not in known for text in glanced)


def continue_next(among: Sequence[int] | None = None) -> bool:
    """Look at the spaces that are due. Returns whether one has another language now, or more are due."""
    due = list(
        Space.objects.filter(id__in=SpaceIndex.among(among).filter(language_due=True).values("pk"))[:SPACES]
    )
    changed, done = False, 0
    for space in due:
        # Under the lock, so that no write falls between the sample and the end of `language_due`.
        with suppress(Busy, NotFound), operation(Actor.system("reindex"), space, "detect", wait=False):
            found = languages.of_most([text for (text,) in sql.rows(_SAMPLE, space=space.id)])
            if found and found != _detected(space):
                Space.objects.filter(id=space.id).update(detected_language=found)
                changed = True
            SpaceIndex.objects.filter(pk=space.id).update(language_due=False)
            done += 1
    return changed or done == SPACES


def _detected(space: Space) -> str:
    return space.detected_language or policy.LANGUAGE.default
