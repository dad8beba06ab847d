"""The index's background work. The chore that embeds is in `backlog`."""

from collections.abc import Sequence

from celery.signals import worker_process_init, worker_ready

from core.jobs import JobType
from core.jobs.chores import Chore
from search.embedding import registry
from search.index import detection, drift, hnsw, model_change, reindexing, space_models, statistics


@worker_ready.connect
@worker_process_init.connect  # threads do not survive the fork of a prefork pool
def _watch_models(**details: object) -> None:
    registry.watch()


def keep_up(among: Sequence[int] | None = None) -> bool:
    drift.check()
    # A list, so that every step has its turn.
    more = any([reindexing.continue_next(among), statistics.refresh_next(among), hnsw.fill(among)])
    # A change of the server's model concerns all spaces, and no write brings it on.
    return (among is None and model_change.advance()) or more


def follow_languages(among: Sequence[int] | None = None) -> bool:
    if changed := detection.continue_next(among):
        UPKEEP.hint()
    return space_models.advance(among) or changed


UPKEEP = Chore("index", keep_up, scans_spaces=True)
LANGUAGES = Chore("languages", follow_languages, scans_spaces=True)
EMBEDDINGS = JobType(
    "embeddings",
    model_change.fill_space,
    "Gives every passage its vector from the space's model, without waiting for the space's turn.",
)
