# Generated from the OpenAPI document by `python -m clients.python.generator`. Do not edit.
"""Types that several routes share."""

from __future__ import annotations

from typing import Any, Literal, NotRequired, TypedDict


class AskAnswer(TypedDict):
    results: list[AskResult]
    #: The results as text for a prompt.
    context: str
    sources: list[AskedSource]
    #: What could not take part.
    degraded: list[str]


class AskOrigin(TypedDict):
    #: `memory`, or the name of an outside source.
    source: str
    #: From outside: `issue`, `merge_request`, or a plug-in's own.
    kind: str
    id: str
    url: str | None


class AskResult(TypedDict):
    #: `memory`, or the name of an outside source.
    source: str
    #: From outside: `issue`, `merge_request`, or a plug-in's own.
    kind: str
    id: str
    url: str | None
    space: str | None
    #: All of a short thing; of a long one, the chunk that matched.
    text: str
    #: It only orders one answer.
    score: float
    time: str | None
    memory_kind: Literal["working", "episodic", "semantic", "procedural"] | None
    external_id: str | None
    session: str | None
    speaker: str | None
    #: Null for what is no turn.
    role: Literal["user", "assistant", "tool"] | None
    entity: str | None
    tags: list[str]
    metadata: dict[str, Any]
    #: Who wrote it. Null for an operator or a job.
    agent: str | None
    #: What contradicts it.
    disputed_by: list[str]
    #: With `explain`: the shares of the score.
    signals: NotRequired[dict[str, float]]
    #: Of a document, its path.
    title: str | None
    #: Results that say the same, and were left out.
    duplicates: list[AskOrigin]


class AskedSource(TypedDict):
    name: str
    type: str
    status: Literal["ok", "partial", "failed", "skipped"]
    #: What it found, before ranking.
    count: int
    took_ms: int
    #: Of a failure, such as `timeout`.
    code: str | None
    error: str | None
    #: Seconds until it is asked again.
    retry_after: int | None


class DayOfUse(TypedDict):
    #: By UTC.
    day: str
    purpose: str
    model: str
    calls: int
    input_tokens: int
    output_tokens: int


class Episode(TypedDict):
    id: str
    created_at: str
    updated_at: str
    #: Null for an operator or a job.
    agent: str | None
    text: str
    speaker: str | None
    #: Null for text that is no turn.
    role: Literal["user", "assistant", "tool"] | None
    session: str | None
    occurred_at: str
    name: str | None
    source: Literal["message", "text", "json", "markdown"]
    source_description: str | None
    external_id: str | None
    tags: list[str]
    metadata: dict[str, Any]
    extraction: Literal["pending", "done", "failed"]
    #: Why the last attempt failed, or why it waits.
    extraction_error: str | None


class ErasedCounts(TypedDict):
    """How many items went, by kind. A kind that lost none is left out."""

    entity: NotRequired[int]
    observation: NotRequired[int]
    relation: NotRequired[int]
    relation_type: NotRequired[int]
    community: NotRequired[int]
    session: NotRequired[int]
    episode: NotRequired[int]
    memory: NotRequired[int]
    document: NotRequired[int]
    attempt: NotRequired[int]
    skill: NotRequired[int]
    skill_link: NotRequired[int]
    pattern: NotRequired[int]
    transition: NotRequired[int]
    causal_edge: NotRequired[int]


class ErasedItem(TypedDict):
    kind: str
    id: str
    #: `erase` removes the item. `cut` removes only what names them.
    action: str
    reason: str
    #: How it starts. Null once it is erased or cut.
    text: str | None


class Erasure(TypedDict):
    #: What goes, by kind.
    counts: dict[str, int]
    #: What goes or is cut.
    items: list[ErasedItem]
    #: What stays and seems to tell of the subject, with what `include` would do.
    remaining: list[ErasedItem]


class Excluded(TypedDict):
    kind: Literal[
        "episode",
        "memory",
        "entity",
        "observation",
        "relation",
        "document",
        "attempt",
        "skill",
        "pattern",
        "community",
    ]
    id: str
    reason: Literal["budget", "unrelated", "duplicate"]
    #: The item that says the same.
    duplicate_of: NotRequired[str]


class Feed(TypedDict):
    results: list[FeedEntry]
    #: Send it as `after` to go on from here.
    cursor: str


class FeedEntry(TypedDict):
    #: The operation.
    id: str
    space: str
    #: `erase_space` means that all that the space held is gone.
    name: str
    #: Null for an operator or a job.
    agent: str | None
    time: str
    #: The things that it touched, at most 1,000.
    ids: list[str]
    #: It touched more. The operation's `/changes` has all.
    truncated: bool


class Forgetting(TypedDict):
    #: For `about`: what would have to go.
    items: NotRequired[list[Offer]]
    #: For `about`: the list was cut short. Forget these, and ask again.
    more: NotRequired[bool]
    #: For `about`: what could not take part.
    degraded: NotRequired[list[str]]
    #: For `items`: what went, by kind.
    counts: NotRequired[dict[str, int]]


class Hit(TypedDict):
    kind: Literal[
        "episode",
        "memory",
        "entity",
        "observation",
        "relation",
        "document",
        "attempt",
        "skill",
        "pattern",
        "community",
    ]
    id: str
    space: str
    #: All of a short thing; of a long one, the chunk that matched.
    text: str
    #: It only orders one answer.
    score: float
    time: str
    memory_kind: Literal["working", "episodic", "semantic", "procedural"] | None
    external_id: str | None
    session: str | None
    speaker: str | None
    #: Null for what is no turn.
    role: Literal["user", "assistant", "tool"] | None
    entity: str | None
    tags: list[str]
    metadata: dict[str, Any]
    #: Who wrote it. Null for an operator or a job.
    agent: str | None
    #: What contradicts it.
    disputed_by: list[str]
    #: With `explain`: the shares of the score.
    signals: NotRequired[dict[str, float]]


class ImportCounts(TypedDict):
    created: int
    updated: int
    #: Already there, and left as they were.
    skipped: int


class ImportResult(TypedDict):
    entities: ImportCounts
    relations: ImportCounts
    #: For a history.
    sessions: NotRequired[ImportCounts]
    #: For a history: its turns and notes.
    episodes: NotRequired[ImportCounts]
    #: For a history, or a graph that has any.
    memories: NotRequired[ImportCounts]
    #: How many secrets were replaced. Absent if none was.
    secrets_redacted: NotRequired[int]
    warnings: list[str]
    #: For an archive: the counts of every kind.
    kinds: NotRequired[dict[str, ImportCounts]]


class Job(TypedDict):
    id: str
    name: str
    options: dict[str, Any]
    dry_run: bool
    at: str | None
    requested_by: str
    status: Literal["queued", "running", "done", "failed", "cancelled"]
    #: From 0 to 1.
    progress: float
    result: dict[str, Any] | None
    error: str | None
    operations: list[str]
    created_at: str
    started_at: str | None
    finished_at: str | None


class Me(TypedDict):
    #: Of the key.
    id: str
    agent: str
    trust: float
    role: Literal["read", "write", "admin"]
    spaces: list[str]
    read_spaces: list[str]
    prefix: str
    created_at: str
    expires_at: str | None


class Offer(TypedDict):
    kind: Literal[
        "episode",
        "memory",
        "entity",
        "observation",
        "relation",
        "document",
        "attempt",
        "skill",
        "pattern",
        "community",
    ]
    id: str
    space: str
    #: All of a short thing; of a long one, the chunk that matched.
    text: str
    #: It only orders one answer.
    score: float
    time: str
    memory_kind: Literal["working", "episodic", "semantic", "procedural"] | None
    external_id: str | None
    session: str | None
    speaker: str | None
    #: Null for what is no turn.
    role: Literal["user", "assistant", "tool"] | None
    entity: str | None
    tags: list[str]
    metadata: dict[str, Any]
    #: Who wrote it. Null for an operator or a job.
    agent: str | None
    #: What contradicts it.
    disputed_by: list[str]
    #: With `explain`: the shares of the score.
    signals: NotRequired[dict[str, float]]
    #: Why it would have to go.
    reason: str


class OtherMemory(TypedDict):
    id: str
    text: str
    agent: str | None


class Profile(TypedDict):
    #: Text for a prompt.
    context: str
    #: What `context` holds, in its order.
    items: list[Hit]
    #: Of `context`, counted so as to err high.
    total_tokens: int


class Recalled(TypedDict):
    #: Text for a prompt.
    context: str
    #: What could not take part.
    degraded: list[str]
    #: With `explain`: how the query was read and run.
    plan: NotRequired[dict[str, Any]]
    id: str
    #: What `context` holds: what leads, then best first. Not with `brief`.
    items: NotRequired[list[RecalledItem]]
    #: Of `context`, counted so as to err high.
    total_tokens: int
    #: Not with `brief`.
    excluded: NotRequired[list[Excluded]]


class RecalledItem(TypedDict):
    kind: Literal[
        "episode",
        "memory",
        "entity",
        "observation",
        "relation",
        "document",
        "attempt",
        "skill",
        "pattern",
        "community",
    ]
    id: str
    space: str
    #: All of a short thing; of a long one, the chunk that matched.
    text: str
    #: It only orders one answer.
    score: float
    time: str
    memory_kind: Literal["working", "episodic", "semantic", "procedural"] | None
    external_id: str | None
    session: str | None
    speaker: str | None
    #: Null for what is no turn.
    role: Literal["user", "assistant", "tool"] | None
    entity: str | None
    tags: list[str]
    metadata: dict[str, Any]
    #: Who wrote it. Null for an operator or a job.
    agent: str | None
    #: What contradicts it.
    disputed_by: list[str]
    #: With `explain`: the shares of the score.
    signals: NotRequired[dict[str, float]]
    #: With `explain`: the shares of the score, with those of search summed as `relevance`.
    salience: NotRequired[dict[str, float]]


class Relation(TypedDict):
    id: str
    created_at: str
    updated_at: str
    #: Null for an operator or a job.
    agent: str | None
    source: str
    type: str
    target: str
    source_id: str
    target_id: str
    fact: str | None
    weight: float | None
    confidence: float | None
    method: Literal["observed", "told", "inferred"] | None
    valid_from: str
    #: As stated, or when the next value began.
    valid_to: str | None
    stated_valid_to: str | None
    expires_at: str | None
    episodes: list[str]
    metadata: dict[str, Any]


class Results(TypedDict):
    #: What could not take part.
    degraded: list[str]
    #: With `explain`: how the query was read and run.
    plan: NotRequired[dict[str, Any]]
    results: list[Hit]


class Retried(TypedDict):
    #: Episodes that will be read again.
    queued: int


class StoredMessages(TypedDict):
    #: Those that were created, in order.
    episodes: list[Episode]
    #: Messages that were known, or had nothing to store.
    skipped: int
    #: How many secrets were replaced. Absent if none was.
    secrets_redacted: NotRequired[int]


class TokenUse(TypedDict):
    #: Null if no language model serves this space.
    model: str | None
    daily_cap: int
    #: Why no call is made for now, and until when.
    paused: str | None
    days: list[DayOfUse]


class WrittenMemory(TypedDict):
    id: str
    created_at: str
    updated_at: str
    #: Null for an operator or a job.
    agent: str | None
    text: str
    kind: Literal["working", "episodic", "semantic", "procedural"]
    status: Literal["active", "pending", "superseded", "archived"]
    session: str | None
    key: str | None
    supersedes: str | None
    #: The memory that took, or will take, its place.
    superseded_by: str | None
    valid_from: str
    #: Its stated end, or when another took its place.
    valid_to: str | None
    stated_valid_to: str | None
    expires_at: str | None
    importance: float
    #: Its importance after decay.
    effective_importance: float
    confidence: float
    confirmations: int
    #: Its writer's trust when it was written.
    trust: float
    method: Literal["observed", "told", "inferred"] | None
    visibility: Literal["private", "shared"]
    #: The agents to which it is handed over.
    to: list[str]
    acknowledged_by: list[str]
    pinned: bool
    entities: list[str]
    episodes: list[str]
    external_id: str | None
    tags: list[str]
    metadata: dict[str, Any]
    promoted_at: str | None
    #: A session.
    promoted_from: str | None
    archived_at: str | None
    archive_reason: Literal["requested", "rejected", "decayed", "expired", "folded"] | None
    folded_into: str | None
    #: Open reviews of edits to it.
    pending_edits: list[str]
    #: From a write: the memories that it ended.
    replaced: NotRequired[list[OtherMemory]]
    #: From a write: the memory that holds in its place.
    lost_to: NotRequired[OtherMemory | None]
    #: From a write: what contradicts it.
    disputed_by: NotRequired[list[str]]
    created: bool
    #: How many secrets were replaced. Absent if none was.
    secrets_redacted: NotRequired[int]
