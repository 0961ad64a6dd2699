from django import template

from registry.core.scoring import figure

register = template.Library()

# The same digits as the sentences that are stored with a result.
register.filter("score", figure)
