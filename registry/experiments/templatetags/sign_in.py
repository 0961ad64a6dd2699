"""Puts django-allauth's pages into the site's own words."""

from django import template
from django.conf import settings
from django.forms import BaseForm

register = template.Library()

_LABELS = {"login": "Username or email", "remember": "Keep me signed in"}
_PASSWORD_RULES = "At least 8 characters. Not only digits, not a common password, and not like your username or email."


@register.filter
def reworded(form: BaseForm) -> BaseForm:
    for name, field in form.fields.items():
        form[name].label = _LABELS.get(name, str(form[name].label).capitalize())
        field.widget.attrs.pop("placeholder", None)
    if "password1" in form.fields:
        form["password1"].help_text = _PASSWORD_RULES
    return form


@register.simple_tag
def sends_email() -> bool:
    return bool(settings.EMAIL_ENABLED)
