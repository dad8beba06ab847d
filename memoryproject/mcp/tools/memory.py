"""Memories, episodes and sessions: storing, recalling, handing over and forgetting."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from rest_framework import serializers

from agents.conversations import actions as conversations
from agents.conversations import external_ids, roles
from agents.conversations.serializers import SessionEnd, SessionNameField, SourceField
from agents.forgetting import actions as forgetting
from agents.forgetting import offers
from agents.forgetting.serializers import ForgetSerializer
from agents.memories import actions, succession
from agents.memories.serializers import LONG_TERM_KINDS, NewMemory, OtherMemorySerializer
from agents.recall import pipeline
from agents.recall.serializers import RecallSerializer
from core.access import limits
from core.errors import Conflict, Forbidden, as_single
from core.fields import ChoiceField, NameField, Strict, TextField, TimeField
from core.operations import operation
from core.text import shorten
from memoryproject.mcp import sizes
from memoryproject.mcp.arguments import ContentField
from memoryproject.mcp.tools import Call, Effect, Result, tool
from search.query.access import with_others
from search.query.types import Hit
from search.serializers import OPTIONAL

_OFFERED_TEXT = 300  # characters. The reason quotes the sentence that matters
_BYTES_PER_TOKEN = 4  # at most, as a recall counts tokens


@contextmanager
def _without_upsert(argument: str) -> Iterator[None]:
    """No tool can upsert, so a taken id needs other advice than the REST API gives."""
    try:
        with as_single():
            yield
    except Conflict as conflict:
        if conflict.detail.endswith(external_ids.ADVICE):
            cause = conflict.detail.removesuffix(external_ids.ADVICE)
            conflict.detail = f"{cause}Give another `{argument}`, or first `forget` what has this one."
            conflict.attr = argument
        raise


@tool(
    NewMemory,
    Effect.ADDS,
    offered="text kind key importance tags entities session valid_from valid_to visibility confidence to",
)
def remember(call: Call) -> Result:
    """Store one lasting fact, preference or decision, as a sentence that stands by itself
    ("Ines is allergic to peanuts"). Repeating one is harmless. For a fact that can change, give a `key`
    such as "ines-address": a later memory with that key replaces it.
    """
    with _without_upsert("external_id"):
        [written] = actions.create_memories(call.actor, call.space, [call.arguments])
    memory = written.row
    [effects] = succession.effects(call.actor, call.space, [memory], [memory.id] * written.created).values()
    answer = {"id": memory.id, "created": written.created, "status": memory.status, "text": memory.text}
    others = {
        "to": memory.to,
        "replaced": OtherMemorySerializer(effects.replaced, many=True).data,
        "lost_to": effects.lost_to and OtherMemorySerializer(effects.lost_to).data,
        "disputed_by": OtherMemorySerializer(effects.disputed_by, many=True).data,
    }
    return Result(answer | {name: value for name, value in others.items() if value})


class OfMemory(Strict):
    id = serializers.CharField()


@tool(OfMemory, Effect.ADDS)
def acknowledge(call: Call) -> Result:
    """Take up a hand-over, so that it stops leading your recalls."""
    memory = actions.acknowledge(call.actor, call.space, call.arguments["id"])
    return Result({"id": memory.id, "acknowledged_by": memory.acknowledged_by})


@tool(OfMemory, Effect.ADDS)
def confirm(call: Call) -> Result:
    """Vouch for a memory that you have checked."""
    memory = actions.confirm(call.actor, call.space, call.arguments["id"])
    return Result({"id": memory.id, "confirmations": memory.confirmations, "status": memory.status})


class Promote(OfMemory):
    kind = serializers.ChoiceField(LONG_TERM_KINDS, **OPTIONAL)


@tool(Promote, Effect.ADDS, offered="id")
def promote(call: Call) -> Result:
    """Keep a working memory for good."""
    memory = actions.promote(call.actor, call.space, call.arguments["id"], call.arguments.get("kind"))
    return Result({"id": memory.id, "kind": memory.kind, "status": memory.status})


class EndSession(SessionEnd):
    session = SessionNameField()
    goal = TextField(**OPTIONAL)


@tool(EndSession, Effect.ADDS)
def end_session(call: Call) -> Result:
    """End a task, and hand it over if there is more to do."""
    name, goal = call.arguments.pop("session"), call.arguments.pop("goal", None)
    with operation(call.actor, call.space, "end_session"):
        # No other tool opens a session or gives it a goal.
        conversations.create_sessions(call.actor, call.space, [{"name": name, "goal": goal}])
        session = conversations.end_session(call.actor, call.space, name, **call.arguments)
    return Result({"session": session.name, "status": session.status, "to": call.arguments.get("to") or []})


class Recall(RecallSerializer):
    with_ids = serializers.BooleanField(help_text="List the items with their ids.", **OPTIONAL)
    profile = serializers.BooleanField(
        help_text="Lead with what to know whatever is asked. Once is enough.", **OPTIONAL
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        wanted = attrs.get("profile")
        return super().validate(attrs | {"profile": not attrs.get("since") if wanted is None else wanted})


@tool(
    Recall,
    Effect.READS,
    offered="query max_tokens profile current_session kinds tags after before as_of history since with_ids",
)
def recall(call: Call) -> Result:
    """Get what is remembered that bears on a question, as dated text. It searches
    everything, so ask in plain words. Use it before answering anything that may depend on the past.
    """
    with_ids = call.arguments.pop("with_ids", False)
    spaces = with_others(call.key, call.space, call.arguments.get("also"))
    request, most = pipeline.RecallRequest.of(call.arguments), sizes.room() // _BYTES_PER_TOKEN
    found = pipeline.recall(call.actor, spaces, replace(request, max_tokens=min(request.max_tokens, most)))
    # Some clients show the model the structured result, so that has each text only once.
    shown = found.shown(brief=not call.arguments.get("explain"))
    text = found.context or "Nothing that is remembered bears on this."
    if request.max_tokens > most and any(out.reason == "budget" for out in found.excluded):
        shown["truncated"] = f"Cut for size at {most} tokens. Narrow the question to get the rest."
        text += f"\n\n{shown['truncated']}"
    if with_ids:
        items = [_briefly(hit) for hit in found.items]
        text = sizes.as_json(items)
        if not call.arguments.get("explain"):
            shown["items"] = items
            del shown["context"]
    return Result(shown, text)


def _briefly(hit: Hit) -> dict[str, Any]:
    """With what its line in the context says against taking it at its word."""
    shown = hit.shown()
    notes = {
        "agent": (hit.several_writers or hit.to) and hit.agent,
        "to": hit.to,
        "disputed_by": shown["disputed_by"],
        "ended": hit.ended and hit.ends_at,
        "from": hit.upcoming and hit.time,
    }
    return {name: shown[name] for name in ("kind", "id", "text")} | {
        name: note for name, note in notes.items() if note
    }


class Forget(ForgetSerializer):
    id = serializers.CharField(required=False, help_text="One id, in place of `items`.")

    def validate(self, asked: dict[str, Any]) -> dict[str, Any]:
        one = {"items": [*asked.get("items", ()), asked["id"]]} if "id" in asked else {}
        return super().validate(asked | one)


@tool(Forget, Effect.DESTROYS, offered="about items id")
def forget(call: Call) -> Result:
    """Forget what is wrong, or what the user wants forgotten. `about` changes nothing: it lists the turns,
    replies and memories that tell of a topic. Read them, then pass the right ids as `items`. An operator
    can undo it. If a fact has merely changed, `remember` the new one instead.
    """
    asked = call.arguments
    if "about" in asked:
        found = offers.find(call.actor, call.space, asked["about"]).shown()
        items = [{name: item[name] for name in ("kind", "id", "text", "reason")} for item in found["items"]]
        return Result(
            found | {"items": [item | {"text": shorten(item["text"], _OFFERED_TEXT)} for item in items]}
        )
    counts = forgetting.forget(call.actor, call.space, asked["items"], erase=asked["erase"])
    one = {"id": asked["id"], "kind": next(iter(counts))} if "id" in asked and len(counts) == 1 else {}
    return Result(one | {"counts": counts, "operation": next(reversed(call.actor.operations), None)})


class AddEpisode(Strict):
    episode_body = ContentField(limits.EPISODE_BYTES)
    name = NameField(allow_blank=True, **OPTIONAL)
    source = NameField(allow_blank=True, help_text="message, text, json or markdown.", **OPTIONAL)  # type: ignore[assignment]
    source_description = TextField(allow_blank=True, **OPTIONAL)
    reference_time = TimeField(help_text="When it happened, if not now.", **OPTIONAL)
    speaker = NameField(**OPTIONAL)
    role = ChoiceField(roles.ROLES, "role", **OPTIONAL)
    session = SessionNameField(help_text="The name of its conversation.", **OPTIONAL)
    group_id = NameField(allow_blank=True, help_text="This space.", **OPTIONAL)
    uuid = NameField(help_text="Your id for it, so a retry is safe.", **OPTIONAL)

    def validate(self, given: dict[str, Any]) -> dict[str, Any]:
        is_json = not isinstance(self.initial_data["episode_body"], str)
        return given | {"source": "json"} if is_json and not given.get("source") else given

    def validate_source(self, source: str | None) -> str | None:
        known = SourceField()
        return source and known.to_internal_value(
            source.lower() if source.lower() in known.choices else "text"
        )


_EPISODE_FIELDS = {"episode_body": "text", "reference_time": "occurred_at", "uuid": "external_id"}


@tool(AddEpisode, Effect.ADDS)
def add_episode(call: Call) -> Result:
    """Keep something that was said or seen, word for word: a turn of a conversation, a note, a document.
    For a single distilled fact, use `remember`.
    """
    if (group := call.arguments.pop("group_id", None)) and group != call.space.name:
        raise Forbidden(f"This connection serves only the space {call.space.name!r}.", attr="group_id")
    item = {_EPISODE_FIELDS.get(name, name): value for name, value in call.arguments.items() if value}
    with _without_upsert("uuid"):
        [written] = conversations.create_episodes(call.actor, call.space, [item])
    return Result({"id": written.row.id, "created": written.created, "occurred_at": written.row.occurred_at})
