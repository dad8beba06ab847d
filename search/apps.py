from importlib import import_module

from django.apps import AppConfig


class SearchConfig(AppConfig):
    name = "search"
    label = "search"

    def ready(self) -> None:
        from core import hooks, jobs, policy
        from core.jobs import chores
        from search import embedding, tasks
        from search.embedding import choice
        from search.index import backlog, consistency, indexing, reindexing, space_models, statistics
        from search.index.mentions import linking, people
        from search.models import Statement, Vector, Waiting
        from search.query import cache

        jobs.register(tasks.EMBEDDINGS)
        chores.register(backlog.EMBEDDING, linking.LINKING, tasks.UPKEEP, tasks.LANGUAGES)
        hooks.indexers.add(indexing.index, order=30)
        hooks.setting_watchers[policy.LANGUAGE.name] = reindexing.restart
        hooks.setting_watchers[policy.TIME_ZONE.name] = reindexing.restart
        hooks.setting_watchers[choice.EMBEDDING_MODEL.name] = lambda *change: tasks.LANGUAGES.hint()
        hooks.person_readers.add(people.Reader())
        hooks.erasers.add(statistics.forget, order=90)
        hooks.word_erasers.add(statistics.forget)
        hooks.answer_erasers.add(lambda space, ids: cache.forget(space))
        hooks.space_erasers.add(linking.hold_off, statistics.hold_off, cache.forget)
        hooks.backlogs.add(
            backlog.waiting_things,
            linking.waiting_things,
            reindexing.waiting_things,
            space_models.waiting_things,
        )
        hooks.embedding_tables.add(Waiting, Vector, Statement, order=10)
        hooks.consistency_checks.add(consistency.CHECK, order=30)
        hooks.health_checks["model"] = embedding.state
        self.import_settings()
        hooks.admin_loaders.add(self.load_admin)

    def import_settings(self) -> None:
        """Options and space settings declare themselves when their modules are imported."""
        import_module("search.policy")
        import_module("search.entities.grammar")
        import_module("search.ranking.reranking")

    def load_admin(self) -> None:
        from core import hooks
        from search.admin import search_box

        hooks.word_finders.add(search_box.holding)

        import_module("search.admin.index")
        import_module("search.admin.links")
