"""Ask as an agent would, and see why each result ranked where it did and what the prompt would get."""

import time
from typing import Any

from django import forms
from django.db import transaction
from django.http import HttpRequest, HttpResponse

from agents.recall.pipeline import RecallRequest, recall
from agents.recall.serializers import RecallSerializer
from core import kinds
from core.access.actors import Actor
from core.admin import display, pages
from core.admin.forms import add_errors
from core.models import Agent, Role, Space
from core.validation import validate
from search.pipeline import search
from search.query.types import MODES, Hit, SearchRequest
from search.ranking import signals
from search.serializers import SearchSerializer

_MOST_AGENTS = 200
_MEANINGS = {signal.name: signal.help for signal in signals.SIGNALS}
# Hues a golden angle apart, in three lightnesses, so that any number of signals can be told apart.
_COLOURS = {
    name: f"oklch({(62, 78, 50)[at % 3]}% 0.15 {(275 + 137.5 * at) % 360:.0f})"
    for at, name in enumerate(_MEANINGS)
}


def agent_field() -> forms.Field:
    """To see what one agent sees. The page lists `agent_names()` as the datalist `agents`."""
    return forms.ModelChoiceField(
        Agent.objects.all(),
        to_field_name="name",
        required=False,
        label="As agent",
        widget=forms.TextInput(
            {"list": "agents", "placeholder": "operator: sees all", "autocomplete": "off"}
        ),
        error_messages={"invalid_choice": "There is no agent of that name."},
    )


def agent_names() -> list[str]:
    return list(Agent.objects.order_by("name").values_list("name", flat=True)[:_MOST_AGENTS])


class QuestionForm(forms.Form):
    query = forms.CharField(
        widget=forms.TextInput(
            {"placeholder": "Ask as an agent would", "autofocus": True, "autocomplete": "off"}
        )
    )
    agent = agent_field()
    mode = forms.ChoiceField(choices=[(mode, mode) for mode in MODES], required=False)
    kinds = forms.ChoiceField(
        choices=lambda: [("", "all"), *((k.name, k.name) for k in kinds.public() if k.searchable)],
        required=False,
        label="Kind",
    )
    as_of = forms.CharField(required=False, widget=forms.TextInput({"placeholder": "now, or 2031-03-09"}))
    since = forms.CharField(required=False)
    history = forms.ChoiceField(choices=[("", "no"), ("true", "yes")], required=False)
    current_session = forms.CharField(required=False)
    max_tokens = forms.IntegerField(required=False, widget=forms.NumberInput({"placeholder": 2000}))


def playground(request: HttpRequest) -> HttpResponse:
    pages.require(request, pages.SEARCH)
    space = pages.one_space(request)
    form = QuestionForm(request.GET if request.GET.get("query") else None, label_suffix="")
    answer = {}
    if form.is_valid():
        try:
            answer = _answer(request, space, form.cleaned_data)
        except pages.REFUSALS as error:
            add_errors(form, error)
    return pages.render(
        request, "playground", "Playground", picks_space="one", form=form, agents=agent_names(), **answer
    )


def _answer(request: HttpRequest, space: Space, asked: dict[str, Any]) -> dict[str, Any]:
    actor = Actor.for_agent(asked["agent"], Role.READ) if asked["agent"] else pages.operator(request)
    given = {name: value for name, value in asked.items() if value not in ("", None)} | {"explain": True}
    given.pop("agent", None)  # here it is who asks, and no filter
    if "kinds" in given:
        given["kinds"] = [given["kinds"]]

    def body(serializer: Any) -> Any:
        return validate(
            serializer, {name: given[name] for name in serializer.names() if name in given}, space
        )

    searching, recalling = SearchRequest.of(body(SearchSerializer)), RecallRequest.of(body(RecallSerializer))
    started = time.perf_counter()
    found = search(actor, [space], searching)
    took = time.perf_counter() - started
    with transaction.atomic():  # a try must not count as a use of what it recalls
        recalled = recall(actor, [space], recalling)
        transaction.set_rollback(True)

    fates = {out.hit.id: out.reason for out in recalled.excluded} | {hit.id: "in" for hit in recalled.items}
    used = {name for hit in found.results for name, share in hit.signals.items() if share > 0}
    explained = [(name, _COLOURS[name], meaning) for name, meaning in _MEANINGS.items()]
    best = max((hit.score for hit in found.results), default=0) or 1
    return {
        "results": [_result(hit, best, fates.get(hit.id)) for hit in found.results],
        "legend": [line for line in explained if line[0] in used],
        "unused": [line for line in explained if line[0] not in used],
        "recalled": recalled,
        "budget": recalling.max_tokens,
        "degraded": found.degraded,
        "plan": display.as_json(found.plan),
        "milliseconds": round(1000 * took),
    }


def _result(hit: Hit, best: float, fate: str | None) -> dict[str, Any]:
    shares = sorted(((share, name) for name, share in hit.signals.items() if share > 0), reverse=True)
    return {
        "hit": hit,
        "url": display.page_of(kinds.registry[hit.kind].model, hit.id),
        "fate": fate,
        "shares": [
            {"name": name, "share": share, "colour": _COLOURS[name], "width": round(100 * share / best, 1)}
            for share, name in shares
        ],
    }
