from importlib import import_module

from django.apps import AppConfig


class AgentsConfig(AppConfig):
    name = "agents"
    label = "agents"

    def ready(self) -> None:
        from agents.conversations.kinds import EpisodeKind, SessionKind, forget_session_names
        from agents.conversations.tasks import RETENTION
        from agents.histories import sources
        from agents.memories import (
            actions,
            approval,
            conflicts,
            consistency,
            erased_words,
            erasers,
            expiry,
            timeline,
        )
        from agents.memories.agent_files import import_memories
        from agents.memories.consolidation.duplicates import DuplicateMemories
        from agents.memories.consolidation.sessions import consolidate_session
        from agents.memories.kinds import MemoryKind
        from agents.memories.policy import CONFLICT_STRATEGY, REQUIRE_APPROVAL
        from agents.memories.tasks import CONSOLIDATION, DECAY, EXPIRY, TEMPORARY_VALUES, UPGRADE
        from core import hooks, jobs, kinds, reviews
        from core.jobs import chores

        kinds.register(SessionKind, EpisodeKind, MemoryKind, order=50)
        reviews.register(approval.MemoryApproval, conflicts.MemoryConflict, DuplicateMemories)
        jobs.register(RETENTION, DECAY, CONSOLIDATION, EXPIRY, UPGRADE)
        chores.register(TEMPORARY_VALUES)
        hooks.setting_watchers[CONFLICT_STRATEGY.name] = lambda op, old, new: timeline.rebuild_all(op)
        hooks.setting_watchers[REQUIRE_APPROVAL.name] = approval.only_an_operator_turns_it_off
        hooks.read_preparers.add(expiry.before_reading)
        hooks.session_end_watchers.add(consolidate_session)
        hooks.session_handers.add(actions.hand_over_session)
        hooks.memory_importers.add(import_memories)
        hooks.history_readers.add(sources.read)
        hooks.session_deleters.add(actions.delete_working_memories)
        hooks.late_erasure_followers.add(erased_words.leaking)
        hooks.erasers.add(erasers.forget_names, erasers.reword_folded, erased_words.cut, order=50)
        hooks.erasers.add(forget_session_names, order=55)
        hooks.consistency_checks.add(consistency.CHECK, order=40)
        self.import_settings()
        hooks.admin_loaders.add(self.load_admin)

    def import_settings(self) -> None:
        """Options and space settings declare themselves when their modules are imported."""
        import_module("agents.memories.policy")
        import_module("agents.conversations.policy")
        import_module("agents.recall.policy")

    def load_admin(self) -> None:
        from agents.memories.admin import RELATED_LISTS, Approval, Conflict, Duplicate
        from agents.memories.models import Memory
        from core import hooks
        from core.models import Review

        hooks.related_lists.add(*RELATED_LISTS, order=40)
        hooks.review_presenters[Review.Kind.CONFLICT, Memory] = Conflict()
        hooks.review_presenters[Review.Kind.DUPLICATE, Memory] = Duplicate()
        hooks.review_presenters[Review.Kind.APPROVAL, Memory] = Approval()

        import_module("agents.conversations.admin")
