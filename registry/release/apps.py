from django.apps import AppConfig
from django.db.models.signals import post_save


class ReleaseConfig(AppConfig):
    name = "registry.release"

    def ready(self) -> None:
        from registry.release import queueing

        # Tables and audits come earlier in the order of imports, so they cannot call this app themselves.
        post_save.connect(queueing.after_table_version, sender="tables.TableVersion")
        post_save.connect(queueing.after_audit, sender="audit.Audit")
