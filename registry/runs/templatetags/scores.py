"""What the pages that show scores say about them. A stored result holds only keys, so meanings are looked up."""

from django import template

from registry.core.learning import MODELS
from registry.core.scoring import METRICS
from registry.seal.rounds import current_round

register = template.Library()
register.simple_tag(current_round)


@register.filter
def metric_meaning(key: str) -> str:
    return METRICS[key].explanation


@register.filter
def baseline_meaning(key: str) -> str:
    return f"The baseline, a simple rule that a model has to beat. {MODELS[key].description}"
