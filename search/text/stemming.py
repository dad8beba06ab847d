"""Turns words into terms with Postgres's stemmers and stop words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from core.postgres import prepared
from search import sql
from search.text import analysis, compounds, languages
from search.text.english.irregular import ENGLISH_ROOTS

CACHED_WORDS = 50_000

_STEM = """
    SELECT (ts_lexize(%(dictionary)s::regdictionary, word))[1]
    FROM json_array_elements_text(%(words)s) WITH ORDINALITY AS given (word, at) ORDER BY at
"""

_known: dict[str, dict[str, tuple[str, ...]]] = defaultdict(dict)


def stems(words: Iterable[str], language: str) -> analysis.Stems:
    """Each word's terms: none for a stop word, and two where its accents change its stem."""
    language = "english" if language in languages.UNSPACED else language  # for their Latin words
    known = _known[language]
    found = {word: known.get(word) for word in set(words)}
    if new := [word for word, terms in found.items() if terms is None]:
        learnt = _ask(new, language)
        found.update(learnt)
        if len(known) + len(new) > CACHED_WORDS:
            known.clear()
        if len(new) <= CACHED_WORDS:
            known.update(learnt)
    return found  # type: ignore[return-value]  # no None is left


def _ask(words: Sequence[str], language: str) -> dict[str, tuple[str, ...]]:
    roots = ENGLISH_ROOTS if language == "english" else {}
    forms = {word: (roots.get(word, word), analysis.unaccent(roots.get(word, word))) for word in words}
    stem = {form: form for pair in forms.values() for form in pair}
    # Numbers, versions and identifiers stay as they are.
    asked = [form for form in stem if not any(mark in form for mark in "0123456789./:@&_+#")]
    if asked and language != "simple":
        answers = prepared.rows(
            _STEM, {"dictionary": f"pg_catalog.{language}_stem", "words": sql.json(asked)}
        )
        stem.update(zip(asked, (answer for (answer,) in answers), strict=True))
    return {
        word: tuple(filter(None, {analysis.unaccent(stem[form] or ""): 0 for form in pair}))
        if stem[pair[0]]
        else ()
        for word, pair in forms.items()
    }


def analyse(texts: Sequence[str], language: str) -> Iterator[tuple[str, int]]:
    """The tsvector literal of each text, and its number of terms. Reading them needs no database."""
    words = [found + compounds.parts_of(found, language) for found in map(analysis.words, texts)]
    known = stems((word for found in words for word in found), language)
    terms = (analysis.terms(found, known) for found in words)
    return ((analysis.tsvector(found), len(found)) for found in terms)
