"""How answers show experience, shared by REST, MCP and the admin."""

from typing import Any

from rest_framework import serializers

from agents.experience.models import SkillLink
from agents.experience.retrieval import Found
from core.web.serializers import AuthoredSerializer


class LabelledSerializer(AuthoredSerializer):
    tags = serializers.ListField(child=serializers.CharField())
    metadata = serializers.DictField()


class AttemptSerializer(LabelledSerializer):
    task = serializers.CharField()
    input = serializers.CharField(allow_null=True)
    output = serializers.CharField(allow_null=True)
    critique = serializers.CharField(allow_null=True)
    reward = serializers.FloatField()
    success = serializers.BooleanField()
    latency_ms = serializers.FloatField(allow_null=True)
    tokens_used = serializers.IntegerField(allow_null=True)
    session = serializers.CharField(source="session.name", allow_null=True)
    skills = serializers.ListField(child=serializers.CharField())
    recall = serializers.UUIDField(allow_null=True)
    experiment = serializers.CharField(allow_null=True)
    arm = serializers.CharField(allow_null=True)
    occurred_at = serializers.DateTimeField(source="time")
    external_id = serializers.CharField(allow_null=True)
    archived = serializers.BooleanField()


class PractisedSerializer(LabelledSerializer):
    uses = serializers.IntegerField()
    success_rate = serializers.FloatField()
    avg_reward = serializers.FloatField()
    avg_latency_ms = serializers.FloatField()
    archived = serializers.BooleanField()


class SkillSerializer(PractisedSerializer):
    name = serializers.CharField()
    description = serializers.CharField(source="summary")
    signature = serializers.DictField()
    code = serializers.CharField(source="steps", allow_null=True)
    created_from_episode = serializers.UUIDField(allow_null=True, help_text="The id of an attempt.")
    steps_from = serializers.UUIDField(
        source="steps_from_id",
        allow_null=True,
        help_text="If it has no code of its own, the attempt that lends it.",
    )
    revised_at = serializers.DateTimeField(allow_null=True, help_text="Its statistics count from then.")


class SkillLinkSerializer(AuthoredSerializer):
    source = serializers.CharField(source="source.name")  # type: ignore[assignment]
    type = serializers.ChoiceField(SkillLink.Type.values)
    target = serializers.CharField(source="target.name")
    weight = serializers.FloatField()
    metadata = serializers.DictField()


class PatternSerializer(PractisedSerializer):
    task_type = serializers.CharField()
    approach = serializers.CharField()


class TransitionSerializer(LabelledSerializer):
    state = serializers.JSONField()
    action = serializers.JSONField()
    reward = serializers.FloatField()
    next_state = serializers.JSONField(allow_null=True)
    done = serializers.BooleanField()
    session = serializers.CharField(source="session.name", allow_null=True)


class PlanSerializer(serializers.Serializer):
    skill = SkillSerializer()
    steps = serializers.ListField(
        child=serializers.CharField(), help_text="The names of the prerequisites, and last its own."
    )
    prerequisites = SkillSerializer(many=True, help_text="All of them, each after its own.")
    parts = SkillSerializer(many=True)
    alternatives = SkillSerializer(many=True)
    refinements = SkillSerializer(many=True)


class TaskStatisticsSerializer(serializers.Serializer):
    task = serializers.CharField()
    attempts = serializers.IntegerField()
    successes = serializers.IntegerField()
    failures = serializers.IntegerField()
    pruned = serializers.IntegerField(help_text="How many of the attempts are archived.")
    success_rate = serializers.FloatField()
    avg_reward = serializers.FloatField()
    best_reward = serializers.FloatField()
    trend = serializers.FloatField(
        allow_null=True, help_text="The later half's mean reward, less the earlier's."
    )
    avg_latency_ms = serializers.FloatField(allow_null=True)
    avg_tokens_used = serializers.FloatField(allow_null=True)
    first_at = serializers.DateTimeField()
    last_at = serializers.DateTimeField()


class ScoredAttemptSerializer(AttemptSerializer):
    score = serializers.FloatField(help_text="It only orders one answer.")


class ScoredSkillSerializer(SkillSerializer):
    score = serializers.FloatField(help_text="It only orders one answer.")


class ScoredPatternSerializer(PatternSerializer):
    score = serializers.FloatField(help_text="It only orders one answer.")


class DegradableSerializer(serializers.Serializer):
    degraded = serializers.ListField(child=serializers.CharField(), help_text="What could not take part.")


class FoundAttemptsSerializer(DegradableSerializer):
    results = ScoredAttemptSerializer(many=True)
    lessons = serializers.ListField(
        child=serializers.CharField(), help_text="Critiques of the nearest failures."
    )


class FoundSkillsSerializer(DegradableSerializer):
    results = ScoredSkillSerializer(many=True)


class FoundPatternsSerializer(DegradableSerializer):
    results = ScoredPatternSerializer(many=True)


class ActionSerializer(serializers.Serializer):
    action = serializers.JSONField(allow_null=True)
    expected_reward = serializers.FloatField(allow_null=True)
    uncertainty = serializers.FloatField(help_text="From 1, for no evidence, towards 0.")
    samples = serializers.IntegerField()


class ScoredActionSerializer(ActionSerializer):
    similarity = serializers.FloatField(help_text="The cosine of the nearest state in which it was taken.")
    score = serializers.FloatField(help_text="Its reward, drawn towards 0.5 as far as evidence is lacking.")


class SuggestionSerializer(ActionSerializer, DegradableSerializer):
    """The best action, which is null if no state is near enough."""

    results = ScoredActionSerializer(many=True)


def scored(serializer: type[serializers.Serializer], found: Found[Any]) -> dict[str, Any]:
    shown = serializer([match.row for match in found.results], many=True).data
    results = [data | {"score": match.score} for data, match in zip(shown, found.results, strict=True)]
    return {"results": results, "degraded": found.degraded}
