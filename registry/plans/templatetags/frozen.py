from typing import Any

from django import template

from registry.experiments.models import Experiment
from registry.plans.gate import opened_rounds

register = template.Library()


@register.inclusion_tag("plans/draft_notice.html")
def draft_notice(experiment: Experiment) -> dict[str, Any]:
    """For a page that edits a part of the plan: what becomes of such an edit once a plan is frozen."""
    is_frozen = experiment.plans.exists()
    return {"experiment": experiment, "is_frozen": is_frozen, "spends": is_frozen and opened_rounds(experiment)}
