"""The `duplicates` job: compare what has changed with the rest, and bring the reviews up to date."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, TypeVar
from uuid import UUID

from rest_framework import serializers

from core import reviews
from core.fields import NumberField, Strict
from core.jobs.runs import Run
from core.models import Review
from graph.models import Entity
from search.duplicates import auto_merge, features, policy, store
from search.duplicates.calibration import Calibration
from search.duplicates.features import Record
from search.duplicates.index import Index
from search.duplicates.matcher import Matcher, Pair
from search.duplicates.models import Lesson
from search.duplicates.reviews import of_entities, rejected
from search.duplicates.scoring import Verdict

T = TypeVar("T")

_BATCH = 500
_MOST_PREVIEWED = 100
_READING = 0.25  # its share of the progress


class Options(Strict):
    threshold = NumberField(
        min_value=policy.LOWEST_THRESHOLD,
        max_value=1,
        required=False,
        help_text="In place of the space's `duplicate_threshold`.",
    )
    full = serializers.BooleanField(required=False, help_text="Compare every entity, changed or not.")


def find(run: Run) -> dict[str, Any]:
    return _Search(run).result()


def _batches(items: Sequence[T]) -> Iterator[tuple[float, Sequence[T]]]:
    """Each batch, with the share of the work that precedes it."""
    for start in range(0, len(items), _BATCH):
        yield start / len(items), items[start : start + _BATCH]


class _Search:
    """Entities are numbered by their position in `ids`. The space's lock is taken only to write a batch."""

    def __init__(self, run: Run) -> None:
        self.run, self.space = run, run.space
        self.threshold: float = run.options.get("threshold", policy.DUPLICATE_THRESHOLD.of(run.space))
        self.merge_from = policy.AUTO_MERGE_THRESHOLD.of(run.space)
        self.lowest = self.threshold if self.merge_from is None else min(self.threshold, self.merge_from)
        # With other thresholds, every entity counts as changed.
        self.salt = f"{features.VERSION} {self.threshold:g} {self.lowest:g}"
        self.stamps = store.stamps(self.space, self.salt)
        self.ids = list(self.stamps)
        self.position = {id: at for at, id in enumerate(self.ids)}
        known = {} if run.options.get("full") else store.compared(self.space)
        self.changed = [at for at, id in enumerate(self.ids) if known.get(id) != self.stamps[id]]
        self.records: dict[int, Record] = {}
        self.profiles: list[bytes] = []
        self.open: dict[int, dict[Pair, UUID]] = defaultdict(dict)  # the reviews of each entity
        self.previewed: dict[Pair, Verdict] = {}
        self.counts = dict.fromkeys(("proposed", "withdrawn", "merged"), 0) | run.state

    def result(self) -> dict[str, Any]:
        if self.changed:
            self._compare()
        outcome = {"entities": len(self.ids), "compared": len(self.changed)}
        if self.run.dry_run:
            return outcome | self._preview() | self.counts
        if self.merge_from is not None:
            self.counts["merged"] = auto_merge.merge_due(self.run, self.merge_from, self.salt)
        return outcome | self.counts

    def _load(self, positions: Collection[int]) -> Mapping[int, Record]:
        if missing := [self.ids[at] for at in positions if at not in self.records]:
            self.records |= {self.position[id]: record for id, record in store.records(missing).items()}
        return self.records

    def _index(self) -> Index:
        stored = store.stored_features(self.space) if len(self.changed) < len(self.ids) else {}
        self.profiles = [stored.get(id, b"") for id in self.ids]
        for done, batch in _batches(self.changed):
            self.run.progress(_READING * done)
            loaded = self._load(batch)
            for at in batch:
                if record := loaded.get(at):
                    self.profiles[at] = features.extract(record)
                    record.shed()
        return Index(self.profiles)

    def _compare(self) -> None:
        matcher = Matcher(self._index(), self._load)
        stored = store.stored_calibration(self.space, len(self.changed)) or store.new_calibration(
            self.space, len(self.ids), matcher.learn()
        )
        calibration = Calibration(**stored.habits)
        waiting = of_entities(self.space, Review.Status.OPEN)
        for id, subject_ids in waiting.values_list("id", "subject_ids"):
            if self.position.keys() >= set(subject_ids):
                a, b = sorted(self.position[subject] for subject in subject_ids)
                self.open[a][a, b] = self.open[b][a, b] = id
        apart = rejected(self.space)
        judged: set[Pair] = set()
        for done, batch in _batches(self.changed):
            self.run.progress(_READING + (0.99 - _READING) * done)
            pairs = matcher.pairs(batch)
            # A new entity may be a better match than an old one, so its neighbours' reviews are scored again.
            touched = {*batch, *(at for pair in pairs for at in pair)}
            neighbourhood = {pair: id for at in touched for pair, id in self.open.get(at, {}).items()}
            pairs |= matcher.measure(neighbourhood.keys() - pairs.keys() - judged)
            pairs = {pair: near for pair, near in pairs.items() if pair not in judged}
            judged.update(pairs)
            verdicts = {
                (a, b): verdict
                for (a, b), verdict in matcher.judge(pairs, calibration, self.lowest).items()
                if (verdict.score >= self.threshold or verdict.safe)
                and frozenset((self.ids[a], self.ids[b])) not in apart
            }
            lapsed = [id for pair, id in neighbourhood.items() if pair in pairs and pair not in verdicts]
            self.counts["withdrawn"] += len(lapsed)
            if self.run.dry_run:
                self.previewed |= verdicts
                self.counts["proposed"] += len(verdicts.keys() - neighbourhood.keys())
            else:
                self._write(batch, verdicts, lapsed, stored)

    def _write(
        self, batch: Sequence[int], verdicts: Mapping[Pair, Verdict], lapsed: list[UUID], stored: Lesson
    ) -> None:
        paired = {self.ids[at] for pair in verdicts for at in pair}
        with self.run.operation("find_duplicates") as op:
            # What has changed since it was read waits for the next run.
            now = store.stamps(self.space, self.salt, {*paired, *(self.ids[at] for at in batch)})
            same = {self.position[id] for id, stamp in now.items() if stamp == self.stamps[id]}
            rows = Entity.objects.in_bulk(paired)
            proposals = [
                reviews.Proposal(
                    [rows[self.ids[at]] for at in pair],
                    verdict.reasons,
                    verdict.score,
                    {"parts": verdict.parts, "automatic": verdict.safe},
                )
                for pair, verdict in sorted(verdicts.items())
                if same.issuperset(pair)
            ]
            reviews.withdraw(Review.objects.filter(id__in=lapsed))
            self.counts["proposed"] += len(reviews.propose(op, Review.Kind.DUPLICATE, proposals))
            done = {self.ids[at]: at for at in batch if at in same}
            store.save(self.space, {id: (now[id], self.profiles[at]) for id, at in done.items()})
            stored.save()
            self.run.state.update(self.counts)

    def _preview(self) -> dict[str, Any]:
        best = sorted(self.previewed.items(), key=lambda item: (-item[1].score, item[0]))
        found = {(self.ids[a], self.ids[b]): verdict for (a, b), verdict in best}
        merge_from = 2 if self.merge_from is None else self.merge_from
        due = [pair for pair, verdict in found.items() if verdict.safe and verdict.score >= merge_from]
        groups = auto_merge.plan(self.run, due)
        self.counts["merged"] = sum(len(group) - 1 for group in groups)
        group_of = {id: group for group in groups for id in group}
        shown = list(found)[:_MOST_PREVIEWED]
        entities = Entity.objects.filter(id__in={id for pair in shown for id in pair})
        named = dict(entities.values_list("id", "name"))
        return {
            "pairs": [
                {
                    "entities": [{"id": id, "name": named[id]} for id in (a, b)],
                    "score": found[a, b].score,
                    "reasons": found[a, b].reasons,
                    "merge": b in group_of.get(a, ()),
                }
                for a, b in shown
                if a in named and b in named
            ]
        }
