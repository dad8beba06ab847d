"""Storing skills and patterns."""

from collections.abc import Sequence
from typing import Any

from agents.experience import steps, track_records
from agents.experience.models import Attempt, Pattern, Skill
from core import kinds
from core.access.actors import Actor
from core.errors import Conflict, at_item
from core.models import Source, Space
from core.operations import Written, operation, provenance

Item = dict[str, Any]

_ORIGIN = "created_from_episode"


def create_skills(actor: Actor, space: Space, items: Sequence[Item]) -> list[Written[Skill]]:
    """Store skills, all or nothing. A known name gains the fields that it lacks."""
    with operation(actor, space, "create_skills") as op:
        evidence = provenance.Evidence(op, (item[_ORIGIN] for item in items if item.get(_ORIGIN)), "attempt")
        items = [dict(item) for item in items]
        for index, item in enumerate(items):
            if item.get(_ORIGIN):
                with at_item(index):
                    [(_, item[_ORIGIN])] = evidence.references([item[_ORIGIN]], _ORIGIN)
        stored = kinds.of(Skill).stored(space).filter(name__in=[item["name"] for item in items])
        known = {skill.name: skill for skill in stored}
        for item in items:  # figures that come with the code are that code's record
            skill, stated = known.get(item["name"]), item.keys() & Skill.STATISTICS
            if skill and not (skill.code or stated) and steps.is_revision(skill, {"code": item.get("code")}):
                item["revised_at"] = op.now
        return track_records.add(op, stored, items, lambda skill: skill.name)


def change_skill(actor: Actor, space: Space, id: object, fields: Item) -> Skill:
    """Edit a skill. Attempts that name it follow a new name. New steps start a new record."""
    kind = kinds.of(Skill)
    with operation(actor, space, "change_skill") as op:
        skill = kind.get(actor, space, id)
        old, new = skill.name, fields.get("name", skill.name)
        if new != old:
            if kind.stored(space).filter(name=new).exists():
                raise Conflict(f"There is already a skill named {new!r}.", code="name_taken", attr="name")
            op.update_each(
                (row, {"skills": list(dict.fromkeys(new if name == old else name for name in row.skills))})
                for row in Attempt.objects.filter(space=space, skills__contains=[old])
            )
        if steps.is_revision(skill, fields):
            fields = fields | {"revised_at": op.now}
        if op.update(skill, **fields) and Source.objects.filter(subject_id=skill.id).exists():
            # Once edited, a promoted skill no longer rests on attempts alone.
            provenance.add(op, [(skill, [])])
        op.flush()
        return kind.get(actor, space, id)


def create_patterns(actor: Actor, space: Space, items: Sequence[Item]) -> list[Written[Pattern]]:
    """Store patterns, all or nothing. A known approach to the same type of task creates nothing."""
    with operation(actor, space, "create_patterns") as op:
        stored = kinds.of(Pattern).stored(space)
        stored = stored.filter(
            task_type__in=[item["task_type"] for item in items],
            approach__in=[item["approach"] for item in items],
        )
        return track_records.add(op, stored, items, lambda pattern: (pattern.task_type, pattern.approach))


def change_pattern(actor: Actor, space: Space, id: object, fields: Item) -> Pattern:
    kind = kinds.of(Pattern)
    with operation(actor, space, "change_pattern") as op:
        pattern = kind.get(actor, space, id)
        wanted = {name: fields.get(name, getattr(pattern, name)) for name in ("task_type", "approach")}
        if twin := kind.stored(space).filter(**wanted).exclude(id=pattern.id).first():
            raise Conflict(f"The pattern {twin.id} already says this.", attr="approach")
        op.update(pattern, **fields)
    return pattern
