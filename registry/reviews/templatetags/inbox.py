from django import template

from registry.experiments.models import User
from registry.reviews.models import Proposal

register = template.Library()


@register.simple_tag
def inbox_size(user: User) -> int:
    return Proposal.objects.inbox_of(user).count()
