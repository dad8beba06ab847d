"""The search box of a list page, answered from the keyword index."""

from typing import Any

from django.db.models import BooleanField, QuerySet
from django.db.models.expressions import RawSQL

from core import policy
from core.models import Space
from search.models import Passage, SpaceIndex
from search.text import analysis, stemming

_MOST_WORDS = 16
_SHORTEST_PREFIX = 3


def holding(kind: str, space: Space | None, text: str) -> QuerySet[Any, Any]:
    """Ids of the things that have all the words. The last may be cut short."""
    passages = Passage.objects.filter(kind=kind)
    if space:
        languages = [policy.LANGUAGE.of(space)]
        # The cast, because the index ignores a parameter of another type than its column's.
        passages = passages.filter(RawSQL("space_id = %s::integer", [space.id], BooleanField()))
    else:
        languages = list(SpaceIndex.objects.values_list("language", flat=True).distinct())
    words = [word for word, weight in analysis.query_words(text).items() if weight == 1][:_MOST_WORDS]
    either = " | ".join(f"({query})" for language in languages if (query := _query(words, language)))
    if not either:
        return passages.none().values("thing_id")
    return passages.filter(RawSQL("terms @@ %s::tsquery", [either], BooleanField())).values("thing_id")


def _query(words: list[str], language: str) -> str:
    stems, parts = stemming.stems(words, language), []
    for word in words:
        forms = [analysis.quote(term) for term in stems[word]]
        if forms and word == words[-1] and len(word) >= _SHORTEST_PREFIX:
            forms.append(f"{analysis.quote(analysis.unaccent(word))}:*")
        if forms:
            parts.append(f"({' | '.join(forms)})")
    return " & ".join(parts)
