"""Small pieces of presentation that every page uses. They are built in, so no template loads them."""

import html
from datetime import UTC, datetime
from typing import Any

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from registry.core import scoring
from registry.experiments.versions import is_blank

register = template.Library()
_markdown = MarkdownIt("commonmark", {"html": False, "breaks": True}).enable("table").disable("image")


@register.filter
def when(moment: datetime | str | None) -> str:
    """A time in UTC, which the page's script moves into the reader's zone."""
    if not moment:
        return ""
    utc = (datetime.fromisoformat(moment) if isinstance(moment, str) else moment).astimezone(UTC)
    return format_html('<time datetime="{}">{}</time>', utc.isoformat(timespec="seconds"), f"{utc:%d %b %Y, %H:%M} UTC")


@register.filter
def stated(value: Any) -> Any:
    """A stored answer as a reader would say it."""
    if is_blank(value):
        return mark_safe('<span class="muted">not stated</span>')
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, dict):
        return "; ".join(f"{key}: {'not stated' if is_blank(item) else stated(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(str(stated(item)) for item in value if not is_blank(item))
    return f"{value:.12g}" if isinstance(value, float) else value


@register.filter
def figure(value: float | None, metric: str = "") -> str:
    """A score, to the digits of the sentences stored with it. A metric that has no unit needs only four decimals."""
    has_no_unit = metric in scoring.METRICS and not scoring.METRICS[metric].in_target_unit
    return scoring.figure(round(value, 4) if value and has_no_unit else value)


@register.filter
def markdown(text: str) -> SafeString:
    return mark_safe(_markdown.render(text))


@register.filter
def short(checksum: str) -> str:
    return format_html('<code title="{}">{}</code>', checksum, checksum[:12])


@register.filter
def lookup(mapping: Any, key: Any) -> Any:
    return mapping.get(key)


@register.filter
def options(groups: list[tuple[str | None, list[dict[str, Any]], int]]) -> str:
    """The inside of a `<select>`, from its widget's `optgroups`."""

    # Plain escaping, since a table can offer thousands of columns, and `format_html` is slow.
    def option(choice: dict[str, Any]) -> str:
        value, label = (html.escape(str(choice[part])) for part in ("value", "label"))
        return f'<option value="{value}"{" selected" if choice["selected"] else ""}>{label}</option>'

    def group(name: str | None, choices: list[dict[str, Any]]) -> str:
        listed = "".join(map(option, choices))
        return f'<optgroup label="{html.escape(name)}">{listed}</optgroup>' if name else listed

    return mark_safe("".join(group(name, choices) for name, choices, _ in groups))


@register.inclusion_tag("partials/nav_link.html", takes_context=True)
def nav_link(context: template.Context, label: str, url_name: str, *sections: str) -> dict[str, Any]:
    """A link in the experiment's menu, marked as current within its own page or any of these URL namespaces."""
    match = context["request"].resolver_match
    current = match.view_name == url_name or match.namespace in sections
    return {"label": label, "url_name": url_name, "experiment": context["experiment"], "current": current}
