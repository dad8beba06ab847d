from importlib import import_module

from django.apps import AppConfig


class CoreConfig(AppConfig):
    name = "core"
    label = "core"

    def ready(self) -> None:
        from django.core import checks

        from core import hooks, jobs, kinds, tasks, tombstones
        from core.checks import check_database, check_options
        from core.jobs import chores
        from core.kinds.sources import SourceKind
        from core.operations import consistency
        from core.redaction.job import REDACTION
        from core.redaction.policy import covers
        from core.reviews.kinds import ReviewKind
        from core.spaces import quotas
        from core.spaces.kinds import SettingKind
        from core.web import health

        kinds.register(SourceKind, SettingKind, ReviewKind, tombstones.TombstoneKind, order=10)
        hooks.erasers.add(tombstones.mark_erased, order=5)
        chores.register(tasks.SWEEP, tasks.PRUNING)
        jobs.register(REDACTION)
        hooks.redaction_policies.add(covers)
        hooks.operation_checks.add(quotas.check)
        checks.register(check_options)
        checks.register(check_database, checks.Tags.database)
        hooks.consistency_checks.add(consistency.CHECK, order=10)
        hooks.health_checks["broker"] = health.broker_state
        hooks.admin_loaders.add(self.load_admin)

    def load_admin(self) -> None:
        import_module("core.admin.access")
        import_module("core.admin.jobs")
        import_module("core.admin.operations")
        import_module("core.reviews.admin")
        import_module("core.spaces.admin")
