from django import template

from registry.core.scoring import figure

register = template.Library()

# A result's table rounds as its conclusion does.
register.filter("score_figure", figure)
