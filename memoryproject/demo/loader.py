"""Writes the story into a space, through the functions that the API calls."""

import random
import time
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from agents.conversations.actions import create_episodes, create_sessions, end_session
from agents.conversations.serializers import NewEpisode, NewSession
from agents.experience.actions import attempts, links, skills, transitions
from agents.experience.serializers.requests import (
    NewAttempt,
    NewPattern,
    NewSkill,
    NewSkillLink,
    NewTransition,
)
from agents.memories import actions
from agents.memories.actions import create_memories
from agents.memories.serializers import NewMemory
from agents.models import Memory, Session
from core import jobs, policy
from core.access.actors import Actor
from core.access.spaces import find_space
from core.errors import Conflict
from core.fields import Strict
from core.jobs import runner
from core.models import Agent, Job, Space
from core.operations import Written, operation
from core.operations.locking import lock_space
from core.spaces import contents
from core.validation import validate
from graph.entities.actions import create_entities
from graph.merging.actions import merge_entities
from graph.relations.actions import create_relation_types, create_relations
from graph.relations.serializers import NewRelation, NewRelationType
from memoryproject.demo import experience, story

_MARK = {"made_by": "memoryproject demo"}
_FIRST_STEPS = 10  # memories that a space may already hold, from trying out the server
_JOB_WAIT = 120  # seconds

Item = dict[str, Any]


def is_filled(space: Space) -> bool:
    return Session.objects.filter(space_id=space.id, metadata__contains=_MARK).exists()


def fill(space: Space) -> bool:
    """Fill a space, all or nothing, unless that was done before. Says whether it did."""
    operator = Actor.operator("demo")
    with transaction.atomic():
        lock_space(space.name)
        space = find_space(space.name)
        if is_filled(space):
            return False
        held = contents.counts(operator, space)
        if held.pop("memory") > _FIRST_STEPS or any(held.values()):
            raise Conflict(f"The space {space.name!r} holds data of its own. Name another with --space.")
        _Filler(operator, space).write()
    for name in ("duplicates", "decay", "skills"):
        _run(operator, space, name)
    return True


def _run(operator: Actor, space: Space, name: str) -> None:
    job = jobs.start(operator, space, name)
    deadline = time.monotonic() + _JOB_WAIT
    while Job.objects.filter(id=job.id, status__in=Job.OPEN).exists() and time.monotonic() < deadline:
        runner.run_job(job.id)  # unless a worker was quicker
        time.sleep(0.05)


class _Filler:
    def __init__(self, operator: Actor, space: Space) -> None:
        self.operator, self.space, self.now = operator, space, timezone.now()
        self.agents = {
            name: Actor.for_agent(Agent.objects.get_or_create(name=name, defaults={"trust": trust})[0])
            for name, trust in story.TRUST.items()
        }
        self.concierge, self.planner = self.agents[story.CONCIERGE], self.agents[story.PLANNER]

    def write(self) -> None:
        policy.change_settings(self.operator, self.space, {"conflict_strategy": "review"})
        self._graph()
        self._log_book()
        self._experience()
        for conversation in story.CONVERSATIONS:
            self._conversation(*conversation)
        for days, agent, item in story.MEMORIES:
            memory = self._remember(self.agents[agent], item, self._ago(days))
            if memory.importance > 8:
                actions.confirm(self.concierge, self.space, memory.id)
        self._remember(self.planner, story.CONTRADICTION, self._ago(1))
        policy.change_settings(self.operator, self.space, {"require_approval": True})
        self._remember(self.planner, story.UNAPPROVED, self.now)
        policy.change_settings(self.operator, self.space, {"require_approval": False})
        merge_entities(self.operator, self.space, story.MERGED)

    def _ago(self, days: int, minutes: int = 0) -> datetime:
        morning = self.now.replace(hour=9, minute=12, second=0, microsecond=0)
        return morning - timedelta(days=days) + timedelta(minutes=minutes)

    def _create(
        self,
        create: Callable[[Actor, Space, Any], Sequence[Written[Any]]],
        serializer: type[Strict],
        actor: Actor,
        dated: Sequence[tuple[datetime, Item]],
    ) -> list[Any]:
        """Create things as if each had arrived at its time."""
        items = validate(serializer, [item for _, item in dated], self.space, many=True)
        with operation(actor, self.space) as op:
            rows = [written.row for written in create(actor, self.space, items)]
            for row, (when, _) in zip(rows, dated, strict=True):
                decay = {"reinforced_at": when} if isinstance(row, Memory) else {}
                op.update(row, created_at=when, updated_at=when, **decay)
        return rows

    def _remember(self, actor: Actor, item: Item, when: datetime) -> Memory:
        dated = [(when, item | {"valid_from": when})]
        return self._create(create_memories, NewMemory, actor, dated)[0]

    def _graph(self) -> None:
        declared = [(self._ago(54), {"name": name, "single_valued": True}) for name in story.SINGLE_VALUED]
        self._create(create_relation_types, NewRelationType, self.planner, declared)
        things = [
            {"name": name, "type": type, "parent": parent, "tags": tags.split(), "observations": observations}
            | {"created_at": self._ago(days)}
            for days, name, type, parent, tags, observations in story.ENTITIES
        ]
        create_entities(self.concierge, self.space, things)
        known = {name: days for days, name, *_ in story.ENTITIES}
        facts = [
            (
                self._ago(min(days, known[source], known[target])),
                {"source": source, "type": type, "target": target, "valid_from": self._ago(days)},
            )
            for days, source, type, target in story.RELATIONS
        ]
        self._create(create_relations, NewRelation, self.planner, facts)

    def _log_book(self) -> None:
        chance, entries = random.Random(1), []
        for days in range(54, 0, -1):
            for vessel in story.VESSELS[: 1 + (days < 43) + (days < 22)]:
                passengers, weather = chance.randint(40, 400), chance.choice(story.WEATHER)
                text = f"The {vessel} carried {passengers} passengers; {weather}."
                when = self._ago(days, 600)
                entries.append(
                    (when, {"text": text, "source": "text", "name": "Log book", "occurred_at": when})
                )
        self._create(create_episodes, NewEpisode, self.planner, entries)

    def _experience(self) -> None:
        tried = [
            (self._ago(days), {"task": task, "reward": reward, "critique": critique, "skills": used})
            for days, task, reward, critique, used in experience.ATTEMPTS
        ]
        steps = [
            dict(zip(("state", "action", "reward"), step, strict=True)) for step in experience.TRANSITIONS
        ]

        def earlier(items: Sequence[Item]) -> list[tuple[datetime, Item]]:
            return [(self._ago(14), item) for item in items]

        self._create(skills.create_skills, NewSkill, self.planner, earlier(experience.SKILLS))
        self._create(links.create_links, NewSkillLink, self.planner, earlier(experience.LINKS))
        self._create(skills.create_patterns, NewPattern, self.planner, earlier(experience.PATTERNS))
        self._create(transitions.create_transitions, NewTransition, self.planner, earlier(steps))
        self._create(attempts.create_attempts, NewAttempt, self.planner, tried)

    def _conversation(self, days: int, name: str, goal: str, turns: list[story.Turn]) -> None:
        opened = [(self._ago(days), {"name": name, "goal": goal, "metadata": _MARK})]
        self._create(create_sessions, NewSession, self.concierge, opened)
        said = [
            (when, {"text": text, "speaker": speaker, "session": name, "occurred_at": when})
            for minute, (speaker, text, _) in enumerate(turns)
            for when in [self._ago(days, minute)]
        ]
        stored = self._create(create_episodes, NewEpisode, self.concierge, said)
        for episode, (_, _, learnt) in zip(stored, turns, strict=True):
            if learnt:
                item = learnt | {"session": name, "episodes": [str(episode.id)]}
                self._remember(self.concierge, item, episode.occurred_at)
        if days > 7:
            end_session(self.concierge, self.space, name)
