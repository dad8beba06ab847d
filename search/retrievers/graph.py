"""The graph's part in a search: the entities that the query names, then those of the first hits."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from search.models import Role
from search.query.planning import Plan
from search.query.records import MOST_SCOPES, joined, places
from search.query.scopes import Scope
from search.ranking.candidates import NOTHING, Candidates
from search.ranking.scoring import Ranking
from search.retrievers import hubs, links
from search.retrievers.base import Retriever
from search.retrievers.links import Node
from search.text.english import traits
from search.text.english.traits import Trait

MOST_ROUNDS = 3
FIRST_HITS = 4  # whose entities a round follows
LEAST_CREDIT = 0.1  # under which a link is not worth following
CLEAR_LEAD = 0.85  # an answer is clear if it covers the question and the next scores under this share of it
FADING = 0.7  # of credit, in the third round

_CLOSENESS = np.zeros(len(Role))
_CLOSENESS[[Role.OWN, Role.STATED, Role.MENTIONED]] = 1.0, 0.8, 0.6
SAME_ENTITY = 0.5  # for going from an observation to the others of its entity


class GraphRetriever(Retriever):
    """Each round follows some entities to their passages, and credits those for the signals to read."""

    def __init__(self, scopes: Sequence[Scope], plan: Plan) -> None:
        super().__init__([scope for scope in scopes if scope.has_entities and plan.follows_graph], plan)
        self.rounds: list[dict[str, Any]] = []
        self._stopped = "no graph"
        self._named: list[Node] = []
        self._credits: dict[str, dict[int, float]] = {"entity": {}, "graph": {}}
        self._listed = {scope.number for scope in scopes if scope.has_listed_entities}
        self._followed: set[Node] = set()
        self._asked: set[int] = set()  # passages whose entities were looked up

    def retrieve(self, found: Candidates) -> Candidates:
        # Guessed entities are proper names. Where there are no others, text that shows none costs no lookup.
        may_name = traits.has_name(self.plan.vector.text)
        asked = [scope for scope in self.scopes if scope.has_listed_entities or may_name]
        self._named = [node for scope in asked for node in links.named(scope, self.plan.focus)]
        return self._follow(dict.fromkeys(self._named, 1.0), "entity", {})

    def expand(self, ranking: Ranking) -> Candidates | None:
        self.rounds[-1]["covered"] = round(ranking.coverage, 2)
        if not self.scopes:
            return None
        if self._is_clear(ranking):
            self._stopped = "clear answer"
        elif len(self.rounds) == MOST_ROUNDS:
            self._stopped = "most rounds"
        else:
            self._stopped = "nothing to follow"
            credits, sources = self._leads(ranking)
            if credits and len((more := self._follow(credits, "graph", sources)).passages):
                return more
        return None

    def explained(self) -> dict[str, Any]:
        entities = [node.name for node in self._named]
        return {"entities": entities, "rounds": self.rounds, "stopped": self._stopped}

    def _is_clear(self, ranking: Ranking) -> bool:
        if ranking.coverage < 1 or len(self.plan.parts) != 1:
            return False
        best = np.sort(ranking.scores)[::-1][:2]
        return len(best) < 2 or best[1] < CLEAR_LEAD * best[0]

    def _leads(self, ranking: Ranking) -> tuple[dict[Node, float], dict[Node, int]]:
        """The entities to follow, each with its credit, and with the passage that led to it."""
        hits = self._first_hits(ranking)
        credits: dict[Node, float] = {}
        sources = {}
        for scope in self.scopes:
            by_passage = defaultdict(list)
            own = [id for id, (number, _) in hits.items() if number == scope.number]
            for passage, role, node in links.mentioned(scope, own):
                if node not in self._followed and not node.speaks:
                    by_passage[passage].append((role, node))
            for passage, entities in by_passage.items():
                for role, node in entities:
                    share = SAME_ENTITY if role is Role.OWN else float(hubs.damping(len(entities)))
                    if (credit := hits[passage][1] * share) > credits.get(node, LEAST_CREDIT):
                        credits[node], sources[node] = credit, passage
        best = sorted(credits, key=credits.__getitem__, reverse=True)[: links.MOST_ENTITIES]
        return {node: credits[node] for node in best}, sources

    def _first_hits(self, ranking: Ranking) -> dict[int, tuple[int, float]]:
        """Their scopes and credits, by id. After the second round, only those that it brought."""
        order = (-ranking.scores).argsort(kind="stable")[: FIRST_HITS * len(self.rounds)]
        hits = {}
        for at in order[ranking.direct[order]].tolist():
            passage = ranking.passages[at]
            id, thing, flags = int(passage["id"]), int(passage["thing"]), int(passage["traits"])
            if thing % MOST_SCOPES not in self._listed and not flags & Trait.NAME.value:
                continue
            credit = float(ranking.scores[at] / (ranking.scores[order[0]] or 1)) ** 2
            if len(self.rounds) > 1:
                credit = FADING * self._credits["graph"].get(id, 0)
            if id not in self._asked and credit > LEAST_CREDIT:
                hits[id] = thing % MOST_SCOPES, credit
        self._asked.update(hits)
        return hits

    def _follow(self, credits: Mapping[Node, float], signal: str, sources: Mapping[Node, int]) -> Candidates:
        """Credit the passages of these entities, and offer those that are worth scoring."""
        self._followed.update(credits)
        self.rounds.append({"entities": [node.name for node in credits], "reached": 0})
        if not credits:
            return NOTHING
        parts = (links.linked(one, [n for n in credits if n.scope == one.number]) for one in self.scopes)
        found = joined(*parts)
        if not len(found):
            return NOTHING
        shares = _CLOSENESS[found["role"]] * hubs.damping(
            hubs.things_per_group(found["node"] * len(Role) + found["role"], found["thing"])
        )
        by_id, gained = {node.id: node for node in credits}, self._credits[signal]
        worth = np.zeros(len(found), dtype=bool)
        for at, (id, node_id, wanted) in enumerate(found[["id", "node", "wanted"]].tolist()):
            node = by_id[node_id]
            credit = credits[node] * float(shares[at])
            if wanted and sources.get(node) != id:
                gained[id] = max(credit, gained.get(id, 0))
                worth[at] = credit >= LEAST_CREDIT
        self.rounds[-1]["reached"] = int(worth.sum())
        return Candidates(places(found[worth]), credits={signal: gained})
