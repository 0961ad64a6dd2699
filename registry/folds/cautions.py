"""What someone should know before they reserve a test, since that cannot be undone."""

from django.urls import reverse

from registry.core.claims import Claim
from registry.experiments.steps import Blocker
from registry.folds.proposing import Declared
from registry.seal.rounds import current_round
from registry.tables.layout import Layout
from registry.tables.models import Source
from registry.tables.steps import open_decisions


def before_reserving(declared: Declared) -> list[Blocker]:
    experiment = declared.experiment

    def caution(text: str, page: str, query: str = "") -> Blocker:
        return Blocker(text, reverse(page, args=[experiment.id]) + query)

    found = [
        Blocker(f"{waiting.text} Repairs can change which rows are drawn.", waiting.url)
        for waiting in open_decisions(experiment)
    ]
    if current_round(experiment).is_arranged and not declared.version.reconciliation["unassigned"]:
        text = "Every row has a side already, so upload new rows first, or declare that the test will come later."
        found.append(caution(text, "tables:upload", "?purpose=rows"))
    elif _is_in_use_elsewhere(declared):
        text = (
            "Another experiment that shares a member has divided this same file. Test rows that were seen there "
            "will be on record in both as not independent. For a clean test, upload rows that nobody has used."
        )
        found.append(caution(text, "tables:upload"))
    if declared.claim is Claim.FUTURE and declared.card.horizon is None:
        text = "The task card gives no horizon, so no gap will be left between development and the test."
        found.append(caution(text, "experiments:task-card"))
    return found


def _is_in_use_elsewhere(declared: Declared) -> bool:
    files = [part.sha256 for part in Layout.from_json(declared.version.recipe["layout"]).parts]
    twins = Source.objects.filter(sha256__in=files, setup__isnull=False).exclude(experiment=declared.experiment)
    related = twins.filter(experiment__memberships__user__memberships__experiment=declared.experiment)
    return related.filter(experiment__placements__isnull=False).exists()
