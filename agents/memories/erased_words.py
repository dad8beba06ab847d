"""Facts that cite an erased episode beside others must not keep words that only the erased one had."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from agents.conversations.models import Episode
from agents.memories.models import Memory
from agents.memories.rewordings import vocabulary
from core import erasure, kinds, policy, tombstones
from core.erasure.reach import all_ids, sources_naming
from core.kinds import IdsByKind
from core.kinds.deltas import Values
from core.models import Change, Space
from core.operations import Writer
from graph.models import Entity
from search.text import analysis, stemming

_KINDS = ("memory", "observation", "relation")
_ENDS = ("source_id", "target_id")


def _terms(value: Any, language: str) -> set[str]:
    """Of a text or a JSON value, without its keys. Verbs such as "like" and "use" tell nothing alone."""
    if isinstance(value, dict | list):
        items = value.values() if isinstance(value, dict) else value
        return {term for item in items for term in _terms(item, language)}
    if value is None or isinstance(value, bool):
        return set()
    words = {word for word in analysis.words(str(value)) if vocabulary.stem(word) not in vocabulary.VERBS}
    return set(analysis.terms(words, stemming.stems(words, language)))


@dataclass
class Fact:
    """A memory, observation or relation, live or deleted, that loses some of its episodes."""

    kind: str
    id: UUID
    values: Values
    statement: list[str | None]  # what it cannot do without
    language: str
    erased: list[set[str]]  # the terms of each erased episode. Empty if the journal no longer has its text
    surviving: list[set[str]]

    def leaks(self, value: Any) -> bool:
        unsupported = _terms(value, self.language).difference(*self.surviving)
        return bool(unsupported) and any(not said or unsupported & said for said in self.erased)

    def cuts(self) -> Values:
        """The fields that it can do without, for those that must change."""
        old = self.values
        left = {
            "fact": None if self.leaks(old.get("fact")) else old.get("fact"),
            "tags": [tag for tag in old.get("tags", ()) if not self.leaks(tag)],
            "metadata": {key: one for key, one in old.get("metadata", {}).items() if not self.leaks(one)},
        }
        return {name: value for name, value in left.items() if name in old and value != old[name]}


def facts(space: Space, to_erase: IdsByKind) -> list[Fact]:
    """Those that cite an erased episode and rest on other episodes alone. An agent's own word is enough."""
    episodes, erased = to_erase.get("episode", set()), set(all_ids(to_erase))
    shaken: dict[str, set[UUID]] = defaultdict(set)
    for row in sources_naming(space, list(episodes)):
        if row["subject_kind"] in _KINDS and row["subject_id"] not in erased:
            shaken[row["subject_kind"]].add(row["subject_id"])
    if not shaken:
        return []
    live = _live(space, shaken)
    cited: dict[UUID, set[Any]] = defaultdict(set)
    for row in sources_naming(space, all_ids(shaken)):
        if row["deleted_in"] is None or row["subject_id"] not in live:
            cited[row["subject_id"]].add(row["source_id"])
    cited = {id: ids for id, ids in cited.items() if None not in ids and ids & episodes}
    language = policy.LANGUAGE.of(space)
    said = _said(space, {id for ids in cited.values() for id in ids}, episodes, language)
    found = []
    for name, ids in shaken.items():
        rows = tombstones.values_of(space, kinds.registry[name], ids & cited.keys())
        ends = {row[end] for row in rows.values() for end in _ENDS if end in row}
        entities = tombstones.values_of(space, kinds.of(Entity), ends) if ends else {}
        for id, row in rows.items():
            statement = [row.get("text"), *row.get("entities", ())]
            statement += [entities.get(row[end], {}).get("name") for end in _ENDS if end in row]
            lost, kept = ([said[one] for one in some] for some in (cited[id] & episodes, cited[id] - erased))
            found.append(Fact(name, id, row, statement, language, lost, kept))
    return found


def _live(space: Space, ids: IdsByKind) -> set[UUID]:
    rows = (kinds.registry[name].stored(space).filter(id__in=of_kind) for name, of_kind in ids.items())
    return {id for some in rows for id in some.values_list("id", flat=True)}


def _said(space: Space, ids: set[UUID], erased: Collection[UUID], language: str) -> dict[UUID, set[str]]:
    """The terms of each episode and its speaker. Those of an erased one include its earlier texts."""
    said: dict[UUID, set[str]] = defaultdict(set)
    for id, row in tombstones.values_of(space, kinds.of(Episode), ids).items():
        said[id] = _terms([row.get("text"), row.get("speaker")], language)
    edits = Change.objects.filter(subject_id__in=ids.intersection(erased), before__has_key="text")
    for id, text in edits.values_list("subject_id", "before__text"):
        said[id] |= _terms(text, language)
    return said


def leaking(space: Space, to_erase: IdsByKind) -> Iterator[tuple[str, UUID]]:
    """Those that must go. A folded memory stays if it can take the text of an original instead."""
    found = facts(space, to_erase)
    live = _live(space, {name: {fact.id for fact in found if fact.kind == name} for name in _KINDS})
    going = [fact for fact in found if fact.leaks(fact.statement) or (fact.id not in live and fact.cuts())]
    originals = Memory.objects.filter(folded_into__in=[fact.id for fact in going])
    originals = originals.exclude(id__in=[*to_erase.get("memory", ()), *(fact.id for fact in found)])
    reworded = set(originals.values_list("folded_into", flat=True))
    return ((fact.kind, fact.id) for fact in going if fact.id not in reworded)


def cut(op: Writer, to_erase: IdsByKind) -> None:
    """Take the words out of the tags, metadata and sentences of the facts that stay."""
    # One whose statement has them is here because the caller chose to keep it as it is.
    staying = (fact for fact in facts(op.space, to_erase) if not fact.leaks(fact.statement))
    if not (cuts := {fact.id: left for fact in staying if (left := fact.cuts())}):
        return
    for name in _KINDS:
        rows = kinds.registry[name].stored(op.space).filter(id__in=cuts)
        op.update_each((row, cuts[row.id]) for row in rows)
    op.flush()
    erasure.forget_answers(op.space, list(cuts))
    earlier = Change.objects.filter(subject_id__in=cuts, action=Change.Action.UPDATE)
    erasure.blank(earlier.filter(before__has_any_keys=["fact", "tags", "metadata"]))
